"""Reading a chat completion, whether an endpoint just sent it or a user saved it."""

from collections.abc import Mapping
from typing import Any, TypedDict

from frr.inputs.records import field

_CUT_OFF = ("length", "max_tokens", "model_length", "content_filter")
_FAILED = ("error", "abort", "insufficient_system_resource", "cancelled", "unknown")
_THINKING_PARTS = ("thinking", "reasoning")


class Reply(TypedDict):
    """The parts of a chat completion that frr uses."""

    thinking: str | None
    answer: str
    truncated: bool
    tokens: int | None
    model: str


class FailedReplyError(ValueError):
    """The server did not finish, so the reply says nothing about the model."""


def read_completion(body: Any) -> Reply:
    """Read the first choice of a chat completion in OpenAI's format.

    Raise a `FailedReplyError` if the body is not a completion, or the server did not finish it.
    """
    if not isinstance(body, Mapping):
        raise FailedReplyError("the reply is not a chat completion")
    choices = body.get("choices")
    choice = choices[0] if choices and isinstance(choices, list) else None
    if error := body.get("error") or (isinstance(choice, Mapping) and choice.get("error")):
        raise FailedReplyError(f"the server reports an error: {error}")
    if not isinstance(choice, Mapping) or not isinstance(choice.get("message"), Mapping):
        raise FailedReplyError("the reply is not a chat completion")
    # Inspect calls it `stop_reason`, which vLLM uses for something else.
    ending = choice.get("finish_reason", choice.get("stop_reason"))
    if ending in _FAILED:
        raise FailedReplyError(f"the server ended the reply with `{ending}`")
    thinking, answer = read_message(choice["message"])
    if ending is None and not answer:
        raise FailedReplyError("the reply has no answer and no reason for ending")
    usage = body.get("usage") or {}
    return Reply(
        thinking=thinking,
        answer=answer,
        truncated=ending in _CUT_OFF,
        tokens=usage.get("completion_tokens", usage.get("output_tokens")),
        model=str(body.get("model")),
    )


def read_message(message: Mapping[str, Any]) -> tuple[str | None, str]:
    """Return a message's thinking and its answer. Its content may be text or a list of parts."""
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    thoughts: list[Any] = [part for part in parts if _is_thinking(part)]
    thinking = (
        text_of(message.get("reasoning_content") or message.get("reasoning"))
        or text_of([part.get(part["type"]) or part.get("text") for part in thoughts])
        or text_of(message.get("reasoning_details"))
    )
    return thinking or None, text_of([part for part in parts if not _is_thinking(part)])


def text_of(content: Any) -> str:
    """Return the text of a message's content, skipping parts that have none, such as images."""
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if isinstance(content, Mapping):
        return text_of(content.get("text"))
    return "" if content is None else str(content)


def _is_thinking(part: Any) -> bool:
    return isinstance(part, Mapping) and part.get("type") in _THINKING_PARTS


def as_prompt(given: Any) -> Any:
    """Join a list of chat turns into one prompt, without the final answer.

    Any value other than a list is returned unchanged.
    """
    if not isinstance(given, list):
        return given
    turns = given[:-1] if field(given, "-1.role") == "assistant" else given
    texts = [text_of(field(turn, "content")) for turn in turns]
    if not any(texts):
        raise ValueError(
            "the prompt is a list in which no turn has `content`. Name the text, as in "
            "`fields: {prompt: conversations.0.value}`."
        )
    return "\n\n".join(filter(None, texts))


def fields_of_completion(body: Mapping[str, Any]) -> dict[str, Any]:
    """Return a chat completion as the fields of frr's format for imported traces."""
    reply = read_completion(body)
    return {
        "thinking": reply["thinking"],
        "answer": reply["answer"],
        "truncated": reply["truncated"],
        "response_tokens": reply["tokens"],
    }
