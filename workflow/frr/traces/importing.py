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
            return expected_number(given["answer"])
        if isinstance(objects := given.get("objects"), list):
            given = given | {"objects": {str(name): name for name in objects}}
        return Problem.model_validate(given)


def read_trace_records(path: Path, suffix: str, layout: FieldMap) -> list[Placed] | None:
    """None for a PlanBench result file."""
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
    """`where` names their file."""
    traces: list[TextTrace] = []
    places = []
    for place, record in _chosen(records, where, layout):
        try:
            trace = _trace(len(traces), place, record, layout, task)
        except ValueError as error:
            cause = _with_cure(error, record) if isinstance(error, ValidationError) else error
            raise InputError(f"{where}, {place}: {cause}") from error
        traces.append(trace)
        places.append(place)
    answered = [_has_right_answer(trace) for trace in traces]
    for index, trace in enumerate(traces if any(answered) else ()):
        if answered[index]:
            continue
        if not isinstance(trace.problem, ExpectedAnswer):
            raise InputError(
                f"{where}, {places[index]}: it has no `problem`, `expected` or `correct`, and "
                "other traces do. Give one on every line, or on none."
            )
        # An empty answer, which only a user's own function can judge. No answer means no score.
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


def _with_cure(error: ValidationError, record: Mapping[str, Any]) -> str:
    missing = any(fault["type"] == "missing" for fault in error.errors())
    cure = f". It has {', '.join(record)}, and `fields` says which to read." if missing else ""
    return describe_invalid(error) + cure
