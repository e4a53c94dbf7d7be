"""Reading a user's file of traces: JSON Lines, JSON, CSV or an Inspect log."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt, ValidationError, field_validator

from frr import limits
from frr.base import Record, added, describe_invalid
from frr.errors import InputError
from frr.inputs.files import parse_json, read_text
from frr.inputs.records import Placed, entries_of, field, read_user_records
from frr.inputs.traces.chat import as_prompt
from frr.inputs.traces.fields import fields_of
from frr.inputs.traces.inspect import read_eval_archive
from frr.inputs.traces.planbench import PlanBenchResults
from frr.planning.strips import Problem, as_pddl
from frr.prompts.problems import AnyProblem, ExpectedAnswer, ExpectedNumber, accepted_answers
from frr.prompts.records import Task
from frr.scoring.numbers import expected_number
from frr.traces.records import THINKING_END, TextTrace, join_reply

FieldName = Literal[
    "id", "prompt", "thinking", "answer", "truncated", "response_tokens", "correct", "expected"
]
# A file with the first field repeats each prompt for every value of the second. Such records are
# not independent puzzles.
_REPEATED_BY = {"resps": "filter", "scores": "epoch"}
_VERDICTS = {"c": True, "correct": True, "i": False, "incorrect": False, "n": False}


class FieldMap(Record):
    """The settings that say which records of a file to read, and where their fields are."""

    fields: dict[FieldName, str | None] = added({})
    """The file's name for each of frr's fields. `a.b` reaches into an object. Null ignores one."""
    where: dict[str, str | int | bool] = added({})
    """Only the records that have these values are read."""


class _Line(BaseModel):
    """The fields of one imported trace. Any other keys are the user's own, and are ignored."""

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
        if not isinstance(given, str):
            return given
        word = given.strip().lower().removesuffix(".0")
        return _VERDICTS.get(word, word)

    @field_validator("problem", mode="before")
    @classmethod
    def _read_problem(cls, given: Any) -> Problem | ExpectedNumber | None:
        if not isinstance(given, dict):
            raise ValueError("it needs either `answer`, or `objects`, `init` and `goal`")
        if "answer" in given:
            return expected_number(given["answer"])
        objects = given.get("objects")
        if isinstance(objects, list):
            given = given | {"objects": {str(name): name for name in objects}}
        return Problem.model_validate(given)


def read_trace_records(path: Path, suffix: str, layout: FieldMap) -> list[Placed] | None:
    """Read the records of a file of traces, or return None if it is a PlanBench result file."""
    if suffix == ".eval":
        return read_eval_archive(path)
    if suffix != ".json":
        return read_user_records(path, suffix, [layout.fields.get("prompt") or "prompt"])
    content = parse_json(read_text(path, limits.DATA_BYTES), str(path))
    if isinstance(content, dict) and "samples" not in content:
        return None
    return entries_of(content["samples"] if isinstance(content, dict) else content, path)


def traces_of(
    records: Sequence[Placed], where: str, layout: FieldMap, task: Task
) -> list[TextTrace]:
    """Convert the records that `layout.where` selects into traces, numbered from 0.

    Args:
        records: The records of a user's file, each with its place.
        where: The name of that file, for error messages.
        layout: Which records to read, and where their fields are.
        task: The family's task, which decides how an expected answer is read.
    """
    traces: list[TextTrace] = []
    chosen = _chosen(records, where, layout)
    for place, record in chosen:
        try:
            traces.append(_trace(len(traces), place, record, layout, task))
        except ValueError as error:
            cause = _with_advice(error, record) if isinstance(error, ValidationError) else error
            raise InputError(f"{where}, {place}: {cause}") from error
    if not any(map(_has_right_answer, traces)):
        return traces
    for index, trace in enumerate(traces):
        if _has_right_answer(trace):
            continue
        if not isinstance(trace.problem, ExpectedAnswer):
            place, _ = chosen[index]
            raise InputError(
                f"{where}, {place}: the record has no `problem`, `expected` or `correct`, and "
                "other traces do. Give one on every line, or on none."
            )
        # Without an answer there is no score, so accept "", which only a user's function can judge.
        problem = trace.problem.model_copy(update={"accepted": ("",)})
        traces[index] = trace.model_copy(update={"problem": problem})
    return traces


def _has_right_answer(trace: TextTrace) -> bool:
    if isinstance(trace.problem, ExpectedAnswer):
        return bool(trace.problem.accepted)
    return trace.problem is not None or trace.correct is not None


def misfit(task: Task, problem: AnyProblem) -> str | None:
    """Say why an imported problem does not belong to this family, or return None if it does."""
    if not isinstance(problem, Problem):
        return "its problem needs `objects`, `init` and `goal`" if task.domain else None
    if task.domain is None:
        return "its problem needs an `answer`"
    for fact in (*problem.init, *problem.goal):
        known = fact and task.domain.predicates.get(fact[0]) == len(fact) - 1
        if not known or not problem.objects.keys() >= set(fact[1:]):
            return f"{as_pddl([fact])} is not a predicate of the domain with its objects"
    if any(action.types for action in task.domain.actions.values()) and not problem.types:
        return "its problem needs the `types` of its objects"
    return None if problem.goal else "its problem has no goal"


def _chosen(records: Sequence[Placed], where: str, layout: FieldMap) -> list[Placed]:
    """Return the records that `layout.where` selects, after checking them against `layout`."""
    wanted = layout.where.items()
    chosen = [
        (place, record)
        for place, record in records
        if all(str(field(record, k)).casefold() == str(v).casefold() for k, v in wanted)
    ]
    for name, source in layout.fields.items():
        if source and chosen and all(field(record, source) is None for _, record in chosen):
            raise InputError(f"{where} has no `{source}`, which `fields.{name}` names")
    for marker, key in _REPEATED_BY.items():
        values = sorted({str(record.get(key)) for _, record in chosen if marker in record})
        if len(values) > 1:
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
    line = _Line.model_validate({key: value for key, value in found.items() if value is not None})
    # frr judges a trace whose problem is given in its own form, unless `fields` names `correct`.
    problem: AnyProblem | None = line.problem
    if line.correct is not None and "correct" in layout.fields:
        problem = None
    elif problem is None and line.correct is None:
        problem = _problem(line.expected, record, task)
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
    if task.text_answers:
        return ExpectedAnswer(accepted=accepted_answers(expected), row=record)
    return None if expected is None or task.domain else expected_number(expected)


def planbench_traces(results: PlanBenchResults, where: str, task: Task) -> list[TextTrace]:
    """Turn the instances of a PlanBench result file into traces. `where` names the file."""
    records = [(f"entry {number}", fields) for number, fields in enumerate(results.traces, 1)]
    return traces_of(records, where, FieldMap(), task)


def _with_advice(error: ValidationError, record: Mapping[str, Any]) -> str:
    missing = any(fault["type"] == "missing" for fault in error.errors())
    advice = f". It has {', '.join(record)}, and `fields` says which to read." if missing else ""
    return describe_invalid(error) + advice
