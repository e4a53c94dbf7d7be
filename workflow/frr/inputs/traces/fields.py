"""Recognising which tool saved a record, and converting it to frr's own fields."""

from collections.abc import Collection, Mapping
from typing import Any

from frr.inputs.records import field, first_field
from frr.inputs.traces.chat import fields_of_completion, read_message
from frr.inputs.traces.inspect import fields_of_inspect
from frr.inputs.traces.lm_eval import fields_of_lm_eval

_RESPONSES = ("response", "completion", "output", "generation")
_REPLIES = ("response.body", "response", "completion", "output")
_REQUESTS = ("messages", "request.messages", "request.body.messages", "body.messages")


def fields_of(record: Mapping[str, Any], mapped: Collection[str]) -> dict[str, Any]:
    """Return the fields of frr's format that can be inferred from a record's structure.

    A field that the record lacks is None or left out. The prompt may still be a list of turns.

    Args:
        record: One record of the user's file.
        mapped: The fields whose source the user names in `fields`.
    """
    own = {key: value for key, value in record.items() if key != "problem"}
    if not isinstance(record.get("problem"), str):  # Data sets use this name for the question.
        own["problem"] = record.get("problem")
    own["expected"] = first_field(record, ("expected", "target"))
    if "resps" in record:
        return own | fields_of_lm_eval(record, mapped)
    if "answer" in mapped:
        return own | {"prompt": _prompt(record)}
    if "answer" in record and "prompt" in record:
        others = first_field(record, ("choices.0.message", "messages", *_RESPONSES))
        if others and not {"thinking", "problem"} & record.keys():
            raise ValueError(
                "the record has both an `answer` and a response. Say which the model wrote, as in "
                "`fields: {answer: response, expected: answer}`."
            )
        return own
    own["expected"] = first_field(record, ("expected", "target", "answer"))
    if "epoch" in record and "input" in record:
        return own | fields_of_inspect(record)
    for body in (record, *(field(record, name) for name in _REPLIES)):
        if isinstance(body, Mapping) and (field(body, "choices.0.message") or body.get("error")):
            return own | {"prompt": _prompt(record), **fields_of_completion(body)}
    turns = record.get("messages")
    if isinstance(turns, list) and field(turns, "-1.role") == "assistant":
        thinking, answer = read_message(turns[-1])
        return own | {"prompt": turns, "thinking": thinking, "answer": answer}
    response = first_field(record, (*_RESPONSES, "answer"))
    return own | {"prompt": _prompt(record), "answer": response}


def _prompt(record: Mapping[str, Any]) -> Any:
    return first_field(record, ("prompt", *_REQUESTS, "input", "question"))
