"""One record of an imported file in frr's own fields, and checks that no part of it is lost."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, NonNegativeInt, field_validator

from frr.errors import InputError
from frr.inputs.traces.fields import Sources
from frr.inputs.traces.messages import NAMES_THINKING
from frr.inputs.traces.thinking import unknown_end
from frr.planning.strips import Problem
from frr.prompts.problems import ExpectedNumber
from frr.scoring.numbers import expected_number

_VERDICTS = {"c": True, "correct": True, "i": False, "incorrect": False, "n": False}


class Line(BaseModel):
    """The fields of one imported trace. Any other keys are the user's own, and are ignored."""

    id: str | int | None = None
    prompt: str
    thinking: str | None = None
    hides_thinking: bool = False
    answer: str | None = None
    truncated: bool | None = None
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


def which_to_read(record: Mapping[str, Any], name: str) -> str:
    """Return the advice for a record in which frr cannot find its field `name`."""
    return (
        f"It has {', '.join(record)}, and `fields` says which to read, as in "
        f"`fields: {{{name}: NAME}}`."
    )


def check_answer(
    line: Line, record: Mapping[str, Any], sources: Sources, file_has_answers: bool
) -> None:
    """Raise a ValueError if a record has no answer, unless it plainly is not meant to have one."""
    if line.answer is not None or sources.get("answer", "") is None:
        return
    if file_has_answers:
        is_meant = bool(line.thinking)  # The trace was cut off.
    else:
        has_right_answer = line.problem or line.expected is not None or line.correct is not None
        prompts_alone = "prompt" in sources and not has_right_answer
        is_meant = bool(line.thinking or prompts_alone) and not _unread(line, record, sources)
    if not is_meant:
        raise ValueError(
            f"answer: the record has none. {which_to_read(record, 'answer')} If the file has no "
            "answers, set `fields: {answer: null}`."
        )


def check_no_thinking_is_lost(line: Line, record: Mapping[str, Any], sources: Sources) -> None:
    """Raise a ValueError if a record in which frr found no thinking seems to hold some."""
    if "thinking" in sources:
        return
    for name, text in _unread(line, record, sources).items():
        # A setting, such as `reasoning_effort: high`, is one short word.
        if NAMES_THINKING.search(name) and (len(text.split()) > 1 or not text.isascii()):
            raise ValueError(
                f"the record has `{name}`. If that is the model's thinking, set "
                f"`fields: {{thinking: {name}}}`, and otherwise `fields: {{thinking: null}}`."
            )
    if mark := unknown_end(line.answer or ""):
        raise ValueError(
            f"the response has {mark}. If that ends the thinking, set `thinking_end: '{mark}'`, "
            "and otherwise `fields: {thinking: null}`."
        )
    if (line.answer or "").lstrip().startswith("thought\n"):
        raise ValueError(
            "the response opens Gemma's thought channel, and the token that ends the thinking was "
            "dropped. Save it with `skip_special_tokens=False`, or set `fields: {thinking: null}` "
            "to read it as both thinking and answer."
        )


def check_thinking_is_found(
    lines: Sequence[Line], where: str, sources: Sources, end: str | None
) -> None:
    """Raise an InputError if a file has no thinking where its records or the user say it has."""
    texts = (text for line in lines for text in (line.answer, line.thinking) if text)
    if end and not any(end in text for text in texts):
        raise InputError(f"no trace in {where} has {end!r}, which `thinking_end` names")
    hidden = any(line.hides_thinking for line in lines) and "thinking" not in sources
    if hidden and not any(line.thinking for line in lines):
        raise InputError(
            f"the provider redacted or encrypted all the thinking in {where}, and gave no summary. "
            "To analyse the answers in its place, set `fields: {thinking: null}`."
        )


def _unread(line: Line, record: Mapping[str, Any], sources: Sources) -> dict[str, str]:
    """Return the record's texts that none of frr's fields was read from."""
    read = (line.prompt, line.thinking, line.answer, line.expected)
    names = {*Line.model_fields, *sources.values()}
    return {
        name: text
        for name, text in record.items()
        if isinstance(text, str) and text.strip() and name not in names and text not in read
    }
