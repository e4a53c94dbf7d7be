"""Stopping a study whose stored traces a changed default would replace, until its file chooses."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from frr.errors import DamagedFileError, InputError
from frr.storage.fingerprints import read_stamp
from frr.study.layout import Layout, as_glob, fill
from frr.study.study import Study


def check_stored_traces(study: Study) -> None:
    for name, family in study.config.families.items():
        if family.order is None and study.has_lists(name) and _was_run_in_one_order(study, name):
            raise InputError(
                f"families.{name}: the stored traces were written with the rules or meanings in "
                "one order. frr now balances that order, which would write every trace again. To "
                f"keep the traces, add this line under `families.{name}`:\n"
                "    order: fixed\n"
                "To write new traces, add `order: balanced`. CHANGELOG.md gives the reasons."
            )
    for name, imported in study.config.imports.items():
        if imported.separate_traces is None and _shares_traces(study, name):
            raise InputError(
                f"imports.{name}: the stored namings were all rewritten from the same traces. frr "
                "now gives each its own, which models would have to read anew. To keep them, add "
                f"this line under `imports.{name}`:\n"
                "    separate_traces: false\n"
                "To read new traces, add `separate_traces: true`."
            )


def _was_run_in_one_order(study: Study, family: str) -> bool:
    """Whether a model has begun on prompts of one order, or the archive holds such traces."""
    layout, config = study.layout, study.config
    authors = [a for a, f in config.writings() if f == family and a not in config.imports]
    places = [{"author": author, "family": family} for author in authors]
    begun = [fill(one, **where) for one in (layout.traces, layout.journal) for where in places]
    if any(_files(pattern) for pattern in begun):
        return any("order" not in one for one in _settings(fill(layout.prompts, family=family)))
    if config.archive is None:
        return False
    archived = Layout(Path(config.archive)).archived_traces
    files = (path for where in places for path in _files(fill(archived, **where)))
    return any(read_stamp(path)["provenance"].get("order", "fixed") == "fixed" for path in files)


def _shares_traces(study: Study, author: str) -> bool:
    patterns = (fill(study.layout.traces, author=author, naming=n) for n in study.rewritten(author))
    return any(one.get("skipped") == 0 for pattern in patterns for one in _settings(pattern))


def _files(pattern: str) -> list[Path]:
    path = Path(as_glob(pattern))
    return sorted(Path(path.anchor).glob(str(path.relative_to(path.anchor))))


def _settings(pattern: str) -> Iterator[dict[str, Any]]:
    """Yield the settings that each stored result of this pattern was made with."""
    for path in _files(pattern):
        with suppress(DamagedFileError, FileNotFoundError):
            yield read_stamp(path)["provenance"]["arguments"]["settings"]
