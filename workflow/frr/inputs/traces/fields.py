"""Recognising which tool saved a record, and converting it to frr's own fields."""

from collections.abc import Mapping
from typing import Any, Literal

from frr.inputs.records import field, first_field
from frr.inputs.traces.chat import fields_of_message, fields_of_reply, was_cut_off
from frr.inputs.traces.inspect import fields_of_inspect
from frr.inputs.traces.lm_eval import fields_of_lm_eval
from frr.inputs.traces.messages import as_prompt, last_reply

PROMPT_NAMES = ("prompt", "input", "question")
"""The names under which a record may hold its prompt as text."""

_RESPONSES = ("response", "completion", "output", "generation")
_REPLIES = ("response.body", "result.message", *_RESPONSES)
_REQUESTS = tuple(
    holder + turns
    for turns in ("messages", "contents", "input")
    for holder in ("", "request.", "request.body.", "body.", "params.")
)

FieldName = Literal[
    "id", "prompt", "thinking", "answer", "truncated", "response_tokens", "correct", "expected"
]
Sources = Mapping[FieldName, str | None]
"""The user's `fields`: the file's name for each of frr's fields, or None to ignore one."""


def fields_of(record: Mapping[str, Any], sources: Sources) -> dict[str, Any]:
    """Return a record as the fields of frr's format, leaving out those that it lacks."""
    found = {key: value for key, value in record.items() if key != "answer"}
    if isinstance(record.get("problem"), str):  # Data sets use this name for the question.
        del found["problem"]
    found["expected"] = first_field(record, ("expected", "target"))
    found["prompt"] = first_field(record, ("prompt", *_REQUESTS, *PROMPT_NAMES))
    if not isinstance(record.get("thinking"), str | list):  # A request's switch has this name.
        found["thinking"] = None
    found["thinking"] = found["thinking"] or record.get("reasoning_content")
    found |= _present(_written(record, sources))
    found |= _present({"truncated": record.get("truncated")})
    for name, source in sources.items():
        if name != "answer":
            found[name] = source and field(record, source)
    if isinstance(found["thinking"], str | list | Mapping):
        found |= fields_of_message({"thinking": found["thinking"]}) | {
            "answer": found.get("answer")
        }
    found["prompt"] = as_prompt(found["prompt"])
    return _present(found)


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _written(record: Mapping[str, Any], sources: Sources) -> dict[str, Any]:
    """Return the fields that describe what the model wrote."""
    if "resps" in record:
        chosen = sources.get("answer")
        return fields_of_lm_eval(record, sources) | (_at(record, chosen) if chosen else {})
    if "answer" in sources:
        return _at(record, sources["answer"]) if sources["answer"] else {}
    if "answer" not in sources.values() and _is_in_own_format(record):
        return _at(record, "answer")
    if response := _response(record):
        # Beside a response, an `answer` is the right answer.
        return response | {"expected": first_field(record, ("expected", "target", "answer"))}
    # A record whose response is null may still have the right answer in `answer`.
    if "answer" in sources.values() or record.keys() & _RESPONSES:
        return {"expected": first_field(record, ("expected", "target", "answer"))}
    return _at(record, "answer")


def _is_in_own_format(record: Mapping[str, Any]) -> bool:
    """Whether `answer` is what the model wrote. Raise a ValueError if that is unclear."""
    if not {"prompt", "answer"} <= record.keys():
        return False
    other = first_field(record, ("choices.0.message", "candidates.0.content", *_RESPONSES))
    other = other or last_reply(record.get("messages"))
    if not (other or record.keys() & _RESPONSES) or isinstance(record.get("problem"), Mapping):
        return True
    thinking = record.get("thinking")
    if isinstance(thinking, str) and ("expected" in record or thinking in str(other)):
        return True
    raise ValueError(
        "the record has both an `answer` and a response. Say which the model wrote, as in "
        "`fields: {answer: response, expected: answer}`."
    )


def _response(record: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return the fields of a response that is anywhere but in `answer`, or None if none is."""
    has_inspect_keys = {"epoch", "input"} <= record.keys()
    if has_inspect_keys and (isinstance(record.get("output"), Mapping) or record.get("error")):
        return fields_of_inspect(record)
    for body in (record, *(field(record, name) for name in _REPLIES)):
        if reply := fields_of_reply(body):
            return reply
    chat = first_field(record, ("messages", "contents"))
    if turns := last_reply(chat):
        return _of_value(turns) | {"prompt": chat, "truncated": was_cut_off(record)}
    name = next((name for name in _RESPONSES if record.get(name) is not None), None)
    return _at(record, name) if name else None


def _at(record: Mapping[str, Any], source: str) -> dict[str, Any]:
    """Return the response at a dotted name, with the thinking and the ending beside it."""
    value = field(record, source)
    found: dict[str, Any] = {}
    steps = source.split(".")
    for depth in range(len(steps)):
        holder = field(record, ".".join(steps[:depth])) if depth else record
        if isinstance(holder, Mapping):
            found |= _present({"truncated": was_cut_off(holder)})
            # A record's own `reasoning` may be a grader's, so only a reply's is read.
            is_reply = depth or steps[0] in ("content", "output")
            beside = fields_of_reply(holder) if is_reply else None
            if depth and not beside:
                beside = fields_of_message(holder)
            found |= _present(beside or {})
    return found | {"answer": None} | _present(_of_value(value))


def _of_value(value: Any) -> dict[str, Any]:
    """Return the fields of a response that is text, a reply, a message, or a list of parts."""
    if not isinstance(value, list | Mapping):
        return {"answer": value}
    if isinstance(value, Mapping):
        return fields_of_reply(value) or fields_of_message(value)
    if len(value) > 1 and all(isinstance(one, str) for one in value):
        raise ValueError(
            "the response is a list of several texts. Choose one, as in `fields: {answer: NAME.0}`."
        )
    turns = last_reply(value) if field(value, "-1.role") else []
    return fields_of_message(turns[0] if len(turns) == 1 else turns or value)
