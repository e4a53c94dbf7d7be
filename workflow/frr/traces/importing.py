"""Reading a user's file of traces: JSON Lines, JSON, CSV or an Inspect log."""

import sys
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError, field_validator

from frr import limits
from frr.base import Record, added, describe_invalid
from frr.errors import InputError
from frr.inputs.files import parse_json, parse_json_object, read_text
from frr.inputs.records import Placed, entries_of, field, read_user_records
from frr.inputs.traces.fields import as_prompt, fields_of
from frr.planning.strips import Problem
from frr.prompts.templates import AnyProblem
from frr.scoring.judge import Task
from frr.scoring.numbers import ExpectedNumber
from frr.scoring.questions import expecting_number
from frr.traces.records import THINKING_END, TextTrace, join_reply

# Inspect packs its logs with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

FieldName = Literal[
    "id", "prompt", "thinking", "answer", "truncated", "response_tokens", "correct", "expected"
]
# One prompt has a record for each value of these, and the records are not independent puzzles.
_REPEATED_BY = {"resps": "filter", "scores": "epoch"}
_VERDICTS = {"c": True, "correct": True, "i": False, "incorrect": False, "n": False}


class FieldMap(Record):
    """Where a file holds what."""

    fields: dict[FieldName, str | None] = added({})
    """What the file calls each of frr's fields. `a.b` reaches into an object. Null ignores one."""
    where: dict[str, str | int | bool] = added({})
    """Only the records that have these values are read."""


class _Line(BaseModel):
    """Other keys are the user's own, and are passed over."""

    id: str | int | None = None
    prompt: str
    thinking: str | None = None
    answer: str
    truncated: bool = False
    response_tokens: NonNegativeInt | None = None
    problem: Problem | ExpectedNumber | None = None
    expected: Any = None
    correct: bool | None = None

    @field_validator("correct", mode="before")
    @classmethod
    def _read_verdict(cls, given: Any) -> Any:
        if isinstance(given, dict):
            raise ValueError(f"choose one of {', '.join(given)} with `fields: {{correct: ...}}`")
        word = given.strip().lower().removesuffix(".0") if isinstance(given, str) else given
        return _VERDICTS.get(word, word) if isinstance(word, str) else given

    @field_validator("problem", mode="before")
    @classmethod
    def _read_problem(cls, given: Any) -> Problem | ExpectedNumber | None:
        if not isinstance(given, dict):
            if given is not None:
                raise ValueError("it needs either `answer`, or `objects`, `init` and `goal`")
            return None
        if "answer" in given:
            return expecting_number(given["answer"])
        if isinstance(objects := given.get("objects"), list):
            given = given | {"objects": {str(name): name for name in objects}}
        return Problem.model_validate(given)


def read_trace_records(path: Path, suffix: str, layout: FieldMap) -> list[Placed] | None:
    """None for a PlanBench result file."""
    if suffix == ".eval":
        return _of_archive(path)
    if suffix != ".json":
        return read_user_records(path, suffix, [layout.fields.get("prompt") or "prompt"])
    content = parse_json(read_text(path, limits.DATA_BYTES), str(path))
    if isinstance(content, dict) and "samples" not in content:
        return None
    return entries_of(content["samples"] if isinstance(content, dict) else content, path)


def _of_archive(path: Path) -> list[Placed]:
    try:
        with zipfile.ZipFile(path) as archive:
            # A sample that was run again is written again, and the last one counts.
            members = {one.filename: one for one in archive.infolist()}
            names = sorted(name for name in members if name.startswith("samples/"))
            size = sum(members[name].file_size for name in names)
            limits.check(f"the unpacked size of {path}", size, limits.DATA_BYTES)
            texts = {name: archive.read(name).decode() for name in names}
    except (zipfile.BadZipFile, NotImplementedError, ZstdError, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is no Inspect log: {error}") from error
    records = [(name, parse_json_object(text, f"{path}, {name}")) for name, text in texts.items()]
    return sorted(records, key=lambda placed: str(placed[1].get("id")).zfill(20))


def traces_of(
    records: Sequence[Placed], where: str, layout: FieldMap, task: Task
) -> list[TextTrace]:
    """`where` names their file."""
    traces: list[TextTrace] = []
    for place, record in _chosen(records, where, layout):
        try:
            trace = _trace(len(traces), place, record, layout, task)
        except ValueError as error:
            cause = _with_cure(error, record) if isinstance(error, ValidationError) else error
            raise InputError(f"{where}, {place}: {cause}") from error
        if traces and trace.is_judged != traces[0].is_judged:
            raise InputError(
                f"{where}, {place}: give a `problem` on every line, or on none. So too `correct`."
            )
        traces.append(trace)
    return traces


def _chosen(records: Sequence[Placed], where: str, layout: FieldMap) -> list[Placed]:
    wanted = layout.where.items()
    chosen = [
        (place, record)
        for place, record in records
        if all(str(field(record, k)).casefold() == str(v).casefold() for k, v in wanted)
    ]
    for name, source in layout.fields.items():
        if source and chosen and all(field(record, source) is None for _, record in chosen):
            raise InputError(f"{where} has no `{source}`, which `fields.{name}` names")
    for sign, key in _REPEATED_BY.items():
        if len(values := sorted({str(one.get(key)) for _, one in chosen if sign in one})) > 1:
            raise InputError(
                f"{where} has each prompt once for each {key} ({', '.join(values)}). Choose one, "
                f"as in `where: {{{key}: {values[0]}}}`."
            )
    return chosen


def _trace(
    number: int, place: str, record: dict[str, Any], layout: FieldMap, task: Task
) -> TextTrace:
    found = fields_of(record, layout.fields)
    found |= {name: source and field(record, source) for name, source in layout.fields.items()}
    found["prompt"] = as_prompt(found.get("prompt"))
    if place.startswith("row") and found.get("answer") is None and found.get("thinking"):
        found["answer"] = ""  # A table leaves the answer of a trace that was cut off empty.
    by_column = task.scoring is not None and task.scoring.method == "column"
    # frr judges a trace whose problem is given in its own form, unless the study says otherwise.
    if found.get("problem") is not None and not (by_column or "correct" in layout.fields):
        found["correct"] = None
    line = _Line.model_validate({key: value for key, value in found.items() if value is not None})
    if by_column and line.correct is None:
        raise ValueError("it has no `correct`, which `scoring: column` needs")
    judged = line.correct is not None
    problem = None if judged else line.problem or _problem(line.expected, record, task)
    tag = THINKING_END if THINKING_END in line.answer or "<think>" in line.answer else None
    return TextTrace(
        puzzle=number,
        id=place.rpartition(" ")[2] if line.id is None else str(line.id),
        prompt=line.prompt,
        **join_reply(line.thinking, line.answer, line.truncated, tag),
        response_tokens=line.response_tokens,
        problem=problem,
        correct=line.correct,
    )


def _problem(expected: Any, record: dict[str, Any], task: Task) -> AnyProblem | None:
    if task.scoring and (expected is not None or task.scoring.method == "function"):
        return task.scoring.expecting(expected, row=record)
    return None if expected is None or task.domain else expecting_number(expected)


def _with_cure(error: ValidationError, record: Mapping[str, Any]) -> str:
    missing = any(fault["type"] == "missing" for fault in error.errors())
    cure = f". It has {', '.join(record)}, and `fields` says which to read." if missing else ""
    return describe_invalid(error) + cure
