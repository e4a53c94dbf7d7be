"""Stopping a study whose results from an earlier release only new model work would replace.

Each error names the step to take. CHANGELOG.md gives the reasons.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from frr.errors import DamagedFileError, InputError
from frr.families.pddl import Pddl
from frr.models.fetching import (
    FetchedModel,
    cannot_be_batched,
    passed_over_an_adapter,
    read_model,
    text_config,
)
from frr.storage.fingerprints import read_stamp
from frr.study.layout import Layout, existing_files, fill
from frr.study.study import Study


def check_stored_results(study: Study) -> None:
    """Raise an InputError that names the step to take, if the stored results need one."""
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
    for problem, files in _wrong_results(study):
        raise InputError(f"{problem} To go on, delete {files}, and the model's work is done again.")


def _wrong_results(study: Study) -> Iterator[tuple[str, str]]:
    """Yield each fault that an earlier release left in the results, and the files that hold it."""
    layout = study.layout
    for name, family in study.config.families.items():
        for path, stamp in _stamps(fill(layout.puzzles, family=name)):
            if isinstance(family, Pddl) and stamp["about"].get("linked", True):
                wording = 'its stored prompts say "move a from b" for (move a b)'
                yield f"families.{name}: {wording}, which may be backwards.", str(path)
    for use in study.config.models:
        for path, stamp in _stamps(fill(layout.model, model=use.name)):
            if _is_from_first_release(stamp) and _was_batched_wrongly(read_model(path)):
                fault = "frr 0.1.0 ran its chunked attention or LongRoPE wrongly on transformers"
                yield f"models.{use.name}: {fault}.", str(path)
            if stamp["version"] == 1 and passed_over_an_adapter(read_model(path)):
                fault = "an earlier release passed over its adapter, and ran the base model"
                yield f"models.{use.name}: {fault}.", str(path)
        if use not in study.config.readers:
            traces, journal = (
                fill(pattern, stage="ask", author=use.name).partition("/{")[0]
                for pattern in (layout.traces, layout.journal)
            )
            stamps = _stamps(fill(layout.traces, author=use.name))
            if any(_is_from_first_release(stamp) for _, stamp in stamps):
                fault = "frr 0.1.0 stored an endpoint's failed replies as if they were answers"
                yield f"models.{use.name}: {fault}.", f"{traces} and {journal}"


def _is_from_first_release(stamp: dict[str, Any]) -> bool:
    return bool(stamp["provenance"]["frr"] == "0.1.0")


def _was_batched_wrongly(model: FetchedModel) -> bool:
    may_be = model.architecture in ("gpt_neo", "llama4_text", "phi3", "phimoe")
    return may_be and cannot_be_batched(text_config(model, model.folder()))


def _was_run_in_one_order(study: Study, family: str) -> bool:
    """Whether a model has begun on prompts of one order, or the archive holds such traces."""
    layout, config = study.layout, study.config
    authors = [a for a, f in config.writings() if f == family and a not in config.imports]
    places = [{"author": author, "family": family} for author in authors]
    begun = [fill(one, **where) for one in (layout.traces, layout.journal) for where in places]
    if any(existing_files(pattern) for pattern in begun):
        return any("order" not in one for one in _settings(fill(layout.prompts, family=family)))
    if config.archive is None:
        return False
    archived = Layout(Path(config.archive)).archived_traces
    stamps = (stamp for where in places for _, stamp in _stamps(fill(archived, **where)))
    return any(stamp["provenance"]["order"] == "fixed" for stamp in stamps)


def _shares_traces(study: Study, author: str) -> bool:
    patterns = (fill(study.layout.traces, author=author, naming=n) for n in study.rewritten(author))
    return any(one.get("skipped") == 0 for pattern in patterns for one in _settings(pattern))


def _stamps(pattern: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield each whole result that matches a pattern of the layout, with its stamp."""
    for path in existing_files(pattern):
        with suppress(DamagedFileError, FileNotFoundError):
            yield path, read_stamp(path)


def _settings(pattern: str) -> Iterator[dict[str, Any]]:
    return (stamp["provenance"]["arguments"]["settings"] for _, stamp in _stamps(pattern))
