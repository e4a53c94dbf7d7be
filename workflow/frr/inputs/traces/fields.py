"""The shapes in which other tools save a trace, each turned into the fields of frr's own."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from frr.inputs.records import field
from frr.inputs.traces.chat import read_completion, read_message, text_of

Fields = dict[str, Any]
_RESPONSES = ("response", "completion", "output", "generation")
_REPLIES = ("response.body", "response", "completion", "output")
_REQUESTS = ("messages", "request.messages", "request.body.messages", "body.messages")
_TEMPLATE_MARK = re.compile(r"<[|\uff5c][^<>]+[|\uff5c]>|\[INST]|<start_of_turn>")


def fields_of(record: Mapping[str, Any], mapped: Collection[str]) -> Fields:
    """As far as its shape tells. A field that it lacks is None, or left out.

    `mapped` are the fields whose place the user names. The prompt may still be a list of turns.
    """
    own = {key: value for key, value in record.items() if key != "problem"}
    if not isinstance(record.get("problem"), str):  # Data sets have that name for the question.
        own["problem"] = record.get("problem")
    own["expected"] = _first(record, ("expected", "target"))
    if "resps" in record:
        return own | _of_lm_eval(record, mapped)
    if "answer" in mapped:
        return own | {"prompt": _prompt(record)}
    if "answer" in record and "prompt" in record:
        others = _first(record, ("choices.0.message", "messages", *_RESPONSES))
        if others and not {"thinking", "problem"} & record.keys():
            raise ValueError(
                "it has an `answer` and also a response. Say which the model wrote, as in "
                "`fields: {answer: response, expected: answer}`."
            )
        return own
    own["expected"] = _first(record, ("expected", "target", "answer"))
    if "epoch" in record and "input" in record:
        return own | _of_inspect(record)
    for body in (record, *(field(record, name) for name in _REPLIES)):
        if isinstance(body, Mapping) and (field(body, "choices.0.message") or body.get("error")):
            return own | {"prompt": _prompt(record), **_of_completion(body)}
    if isinstance(turns := record.get("messages"), list) and field(turns, "-1.role") == "assistant":
        thinking, answer = read_message(turns[-1])
        return own | {"prompt": turns, "thinking": thinking, "answer": answer}
    response = _first(record, (*_RESPONSES, "answer"))
    return own | {"prompt": _prompt(record), "answer": response}


def _first(record: Mapping[str, Any], names: Sequence[str]) -> Any:
    return next((found for name in names if (found := field(record, name)) is not None), None)


def _prompt(record: Mapping[str, Any]) -> Any:
    return _first(record, ("prompt", *_REQUESTS, "input", "question"))


def as_prompt(given: Any) -> Any:
    return _joined(given) if isinstance(given, list) else given


def _joined(turns: list[Any]) -> str:
    """All the turns before the last answer, as one text."""
    before = turns[:-1] if field(turns, "-1.role") == "assistant" else turns
    if not (texts := [text for turn in before if (text := text_of(field(turn, "content")))]):
        raise ValueError(
            "its prompt is a list in which no turn has `content`. Name the text, as in "
            "`fields: {prompt: conversations.0.value}`."
        )
    return "\n\n".join(texts)


def _of_completion(body: Mapping[str, Any]) -> Fields:
    reply = read_completion(body)
    return {
        "thinking": reply["thinking"],
        "answer": reply["answer"],
        "truncated": reply["truncated"],
        "response_tokens": reply["tokens"],
    }


def _of_lm_eval(sample: Mapping[str, Any], mapped: Collection[str]) -> Fields:
    """A line that lm-evaluation-harness writes with `--log_samples`."""
    answer = field(sample, "resps.0.0")
    several = field(sample, "resps.0.1") or field(sample, "resps.1")
    if "answer" not in mapped and (several or not isinstance(answer, str)):
        raise ValueError("it needs one generated text in `resps`, from a `generate_until` task")
    metrics = sample.get("metrics") or [one for one in ("exact_match", "acc") if one in sample]
    return {
        "id": sample.get("doc_id"),
        "prompt": None if "prompt" in mapped else _lm_eval_prompt(sample),
        "answer": answer,
        # The metric may be that of another response than the one that the user chose.
        "correct": None if "answer" in mapped else _sole({one: sample.get(one) for one in metrics}),
    }


def _lm_eval_prompt(sample: Mapping[str, Any]) -> Any:
    sent = _first(sample, ("arguments.gen_args_0.arg_0", "arguments.0.0"))
    if isinstance(sent, list) and len(sent) == 1 and isinstance(sent[0], str):
        return json.loads(sent[0])  # For a chat endpoint: the turns, as JSON.
    if isinstance(sent, str) and (mark := _TEMPLATE_MARK.search(sent)):
        raise ValueError(
            f"its prompt is in a chat template ({mark[0]}), and the reader would add its own. "
            "Name the bare question, as in `fields: {prompt: doc.question}`."
        )
    return sent


def _of_inspect(sample: Mapping[str, Any]) -> Fields:
    """A sample of an Inspect log. Long texts are kept apart, as attachments."""
    if sample.get("error"):
        raise ValueError(f"the sample failed: {field(sample, 'error.message')}")
    scores = sample.get("scores") or {}
    found = {
        "prompt": as_prompt(sample.get("messages") or sample["input"]),
        "correct": _sole({f"scores.{name}.value": one["value"] for name, one in scores.items()}),
        **_of_completion(sample.get("output") or {}),
    }
    for key, text in (sample.get("attachments") or {}).items():
        for name in (name for name in ("prompt", "thinking", "answer") if found[name]):
            found[name] = found[name].replace(f"attachment://{key}", text)
    return found


def _sole(scores: Mapping[str, Any]) -> Any:
    """Several stay a mapping, for the user to choose from."""
    return dict(scores) if len(scores) > 1 else next(iter(scores.values()), None)
