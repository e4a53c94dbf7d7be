"""Reading a user's file of traces: JSON Lines, JSON, CSV or an Inspect log."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints, ValidationError

from frr import limits
from frr.base import Record, added, describe_invalid
from frr.errors import InputError
from frr.inputs.files import parse_json, read_text
from frr.inputs.records import Placed, entries_of, field, read_user_records
from frr.inputs.traces.fields import PROMPT_NAMES, FieldName, fields_of
from frr.inputs.traces.inspect import read_eval_archive
from frr.inputs.traces.planbench import PlanBenchResults
from frr.inputs.traces.thinking import split_response
from frr.planning.strips import Problem, as_pddl
from frr.prompts.problems import AnyProblem, ExpectedAnswer, accepted_answers
from frr.prompts.records import Task
from frr.scoring.numbers import expected_number
from frr.traces.lines import (
    Line,
    check_answer,
    check_no_thinking_is_lost,
    check_thinking_is_found,
    which_to_read,
)
from frr.traces.records import TextTrace
from frr.traces.repeats import Repeats, check_one_run, one_for_each_prompt
from frr.traces.replies import Joined, Written, join_replies


class FieldMap(Record):
    """The settings that say which records of a file to read, and where their fields are."""

    fields: dict[FieldName, str | None] = added({})
    """The file's name for each of frr's fields. `a.b` reaches into an object. Null ignores one."""
    where: dict[str, str | int | bool] = added({})
    """Only the records that have these values are read."""
    thinking_end: Annotated[str, StringConstraints(min_length=1)] | None = added(None)
    """The text that ends thinking in the answers, if it is not a mark that frr knows."""
    repeats: Repeats | None = added(None)
    """Whether to read a prompt's `first` trace alone, or its traces as `separate` puzzles."""


def read_trace_records(path: Path, suffix: str, layout: FieldMap) -> list[Placed] | None:
    """Read the records of a file of traces, or return None if it is a PlanBench result file."""
    if suffix == ".eval":
        return read_eval_archive(path)
    if suffix != ".json":
        named = layout.fields.get("prompt")
        return read_user_records(path, suffix, [named] if named else PROMPT_NAMES)
    content = parse_json(read_text(path, limits.DATA_BYTES), str(path))
    if not isinstance(content, dict):
        return entries_of(content, path)
    return None if "instances" in content else entries_of(content.get("samples", [content]), path)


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
    chosen = _chosen(records, where, layout)
    lines = []
    for place, record in chosen:
        with _naming(where, place, record):
            lines.append(Line.model_validate(fields_of(record, layout.fields)))
    has_answers = any(line.answer is not None for line in lines)
    responses = join_replies([_written(line, layout) for line in lines], layout.thinking_end)
    check_thinking_is_found(lines, where, layout.fields, layout.thinking_end)
    traces: list[TextTrace] = []
    for (place, record), line, response in zip(chosen, lines, responses, strict=True):
        with _naming(where, place, record):
            check_answer(line, record, layout.fields, has_answers)
            if response["thinking_tag"] is None:
                check_no_thinking_is_lost(line, record, layout.fields)
            problem, correct = _scoring(line, response, record, layout, task)
        trace = TextTrace(
            puzzle=len(traces),
            id=place.rpartition(" ")[2] if line.id is None else str(line.id),
            prompt=line.prompt,
            **response,
            response_tokens=line.response_tokens,
            problem=problem,
            correct=correct,
        )
        traces.append(trace)
    traces = _with_right_answers(traces, chosen, where)
    return one_for_each_prompt(traces, chosen, where, layout.repeats)


@contextmanager
def _naming(where: str, place: str, record: Mapping[str, Any]) -> Iterator[None]:
    """Turn a ValueError into an InputError that names the record."""
    try:
        yield
    except ValueError as error:
        cause = _with_advice(error, record) if isinstance(error, ValidationError) else error
        raise InputError(f"{where}, {place}: {cause}") from error


def _with_right_answers(
    traces: list[TextTrace], chosen: Sequence[Placed], where: str
) -> list[TextTrace]:
    """Return the traces, after checking that all of them can be scored or that none can."""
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
    if records and not chosen:
        name = next(iter(layout.where))
        values = sorted({str(field(record, name)) for _, record in records})
        raise InputError(
            f"no record of {where} matches `where`. The file has {_columns(records)}, and the "
            f"values of `{name}` include {', '.join(values[:10])}."
        )
    for name, source in layout.fields.items():
        if source and chosen and all(field(record, source) is None for _, record in chosen):
            raise InputError(
                f"{where} has no `{source}`, which `fields.{name}` names. It has "
                f"{_columns(chosen)}."
            )
    if layout.repeats is None:
        check_one_run(chosen, where)
    return chosen


def _columns(records: Sequence[Placed]) -> str:
    return ", ".join(dict.fromkeys(name for _, record in records for name in record))


def _written(line: Line, layout: FieldMap) -> Written:
    hidden = "" if line.hides_thinking and "thinking" not in layout.fields else None
    # With `fields: {truncated: null}`, the user says that no trace was cut off.
    truncated = line.truncated if layout.fields.get("truncated", True) else False
    return Written(line.prompt, line.thinking or hidden, line.answer or "", truncated)


def _scoring(
    line: Line, response: Joined, record: dict[str, Any], layout: FieldMap, task: Task
) -> tuple[AnyProblem | None, bool | None]:
    """Return the problem that frr judges a trace against, and the file's own score of it."""
    if line.correct is None:
        return line.problem or _problem(line.expected, record, task), None
    # frr judges a trace whose problem is given in its own form, unless `fields` names `correct`.
    problem: AnyProblem | None = None if "correct" in layout.fields else line.problem
    split = split_response(response["response"], response["thinking_tag"], response["truncated"])
    if split.answer is not None:
        return problem, line.correct
    # The thinking never ended, so the file's score is that of a draft.
    if line.correct and problem is None and line.expected is not None:
        problem = _problem(line.expected, record, task)
    return problem, False


def _problem(expected: Any, record: dict[str, Any], task: Task) -> AnyProblem | None:
    if task.text_answers:
        return ExpectedAnswer(accepted=accepted_answers(expected), row=record)
    return None if expected is None or task.domain else expected_number(expected)


def planbench_traces(results: PlanBenchResults, where: str, task: Task) -> list[TextTrace]:
    """Turn the instances of a PlanBench result file into traces. `where` names the file."""
    records = [(f"entry {number}", fields) for number, fields in enumerate(results.traces, 1)]
    return traces_of(records, where, FieldMap(repeats="separate"), task)


def _with_advice(error: ValidationError, record: Mapping[str, Any]) -> str:
    missing = any(fault["type"] == "missing" for fault in error.errors())
    advice = f". {which_to_read(record, 'prompt')}" if missing else ""
    return describe_invalid(error) + advice
