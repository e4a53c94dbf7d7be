"""Render the report as one self-contained HTML file."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from frr.base import Record
from frr.reporting import caveats, findings
from frr.reporting.attachments import LARGEST_FILE, packed, picture
from frr.reporting.excerpts import Excerpt
from frr.reporting.explorer import explorer_data
from frr.reporting.printed import contrasts_in_words, models_side_by_side, printed
from frr.storage.tables import as_csv, read_table

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("common.js", "saving.js", "chart.js", "explorer.js", "viewer.js")
_SAVED_AS = (".png", ".pdf", ".csv")


class Heading(Record):
    """The title and caption that the report puts above a figure or a table."""

    title: str
    caption: str
    shows: str = ""
    """The name of what is shown, if the file is named after one of the paper's numbers."""


class Headings(Record):
    """The headings of a report, by file name. A table without a heading is not printed."""

    figures: dict[str, Heading] = {}
    tables: dict[str, Heading] = {}


def render(
    tables: Mapping[str, pd.DataFrame],
    figures: Sequence[Path],
    excerpts: Sequence[Sequence[Excerpt]],
    reported: Mapping[str, Sequence[int]],
    headings: Headings,
    about: Mapping[str, Any],
    max_bytes: float,
) -> str:
    """Return the report's HTML.

    Args:
        figures: The PNG files. Each has a PDF and a CSV beside it.
        excerpts: A list of traces for each reading. The readings take turns at the room left.
        reported: The reported timestamps of each `AUTHOR/FAMILY`.
        about: The `study` name, its `settings`, frr's `version`, and how the `models` were run.
        max_bytes: The page's size limit, which only its text and tables can exceed.
    """
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["settings"] = _with_settings_marked
    template = environment.from_string(_asset("report.html"))
    script = "".join(map(_asset, _SCRIPTS))
    shown = [_figure(path, headings.figures[path.stem]) for path in figures]
    readings = explorer_data(tables.get("alignment_by_concept"))
    values = {
        **about,
        "style": _asset("report.css"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "headlines": list(findings.headlines(tables)),
        "verdicts": findings.verdicts(tables.get("criteria")),
        "run": list(caveats.what_was_run(tables)),
        "caveats": list(caveats.caveats(tables, about["models"])),
        "missing": list(caveats.missing_data(tables, reported)),
        "figures": shown,
        "measures": list(models_side_by_side(tables)),
        "tables": list(_tables(tables, headings)),
        "all_tables": list(tables),
        "all_traces": sum(map(len, excerpts)),
        "all_readings": len(readings),
    }
    in_turns = [one for turn in zip_longest(*excerpts) for one in turn if one is not None]
    traces = [("traces", n, _json(one.model_dump(mode="json"))) for n, one in enumerate(in_turns)]
    # These optional parts are added in this order, each if it still fits.
    offers = [
        *(("pictures", one["name"], one["picture"]) for one in shown),
        *traces[: len(excerpts)],
        *(("readings", number, _json(reading)) for number, reading in enumerate(readings)),
        *_files(tables, figures, max_bytes / 2),
        *traces[len(excerpts) :],
    ]
    parts: dict[str, dict[Any, str]] = {"pictures": {}, "traces": {}, "readings": {}, "files": {}}
    room = max_bytes - len(template.render(values, **parts).encode())
    for part, key, text in offers:
        size = len(text) + len(str(key)) + 200  # The 200 bytes are for the markup around it.
        if size < room:
            parts[part][key] = text
            room -= size
    return template.render(values, **parts)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _json(value: Any) -> str:
    """Return ASCII JSON without angle brackets, so that no text can end its script element."""
    return htmlsafe_json_dumps(value, separators=(",", ":"), allow_nan=False)


def _with_settings_marked(text: str) -> Markup:
    """Escape `text`, and put whatever is between backticks in a code element."""
    parts = enumerate(map(escape, text.split("`")))
    return Markup().join(Markup("<code>{}</code>").format(t) if n % 2 else t for n, t in parts)


def _figure(path: Path, heading: Heading) -> dict[str, Any]:
    data, width = picture(path)
    rows = read_table(path.with_suffix(".csv"))
    numbers = contrasts_in_words(rows) if {"p_holm", "control"} <= set(rows) else None
    names = {"name": path.stem, "shows": heading.shows or path.stem}
    return dict(heading) | names | {"picture": data, "width": width, "numbers": numbers}


def _tables(tables: Mapping[str, pd.DataFrame], headings: Headings) -> Iterator[dict[str, Any]]:
    for name, table in tables.items():
        if "df" in table and "probe" in table:
            # The paper's test is one-sided, so a drop in accuracy would look like no effect.
            table = table[table["probe"] == "positive"]
        if name in headings.tables and len(table):
            yield {"name": name, **dict(headings.tables[name]), "printed": printed(table)}


def _files(
    tables: Mapping[str, pd.DataFrame], figures: Sequence[Path], room: float
) -> Iterator[tuple[str, str, str]]:
    """Yield the smallest files that fit in `room`, by their paths from the report's folder."""
    contents = {f"tables/{name}.csv": as_csv(table).encode() for name, table in tables.items()}
    for figure in figures:
        for path in map(figure.with_suffix, _SAVED_AS):
            contents[f"figures/{path.name}"] = path.read_bytes()
    texts = {name: packed(data) for name, data in contents.items() if len(data) <= LARGEST_FILE}
    for name in sorted(texts, key=lambda name: len(texts[name])):
        room -= len(texts[name])
        if room > 0:
            yield "files", name, texts[name]
