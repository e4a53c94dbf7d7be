"""Reading a provider's reply, whether an endpoint just sent it or a user saved it."""

from collections.abc import Mapping
from typing import Any, TypedDict

from frr.inputs.records import field, first_field
from frr.inputs.traces.messages import read_message

_CUT_OFF = (
    *("length", "max_tokens", "max_output_tokens", "model_length", "incomplete"),
    *("model_context_window_exceeded", "content_filter", "refusal", "safety", "recitation"),
)
_FAILED = (
    *("error", "abort", "insufficient_system_resource", "cancelled"),
    *("failed", "in_progress", "queued"),  # The Responses API
)
_UNKNOWN = "unknown"
"""The ending that Inspect gives every reply of a local Hugging Face model."""
_MESSAGES = (
    *("choices.0.message", "choices.0.text"),  # OpenAI
    "candidates.0.content",  # Gemini
    "output.message",  # Bedrock
    "outputs.0.text",  # vLLM, offline
)
# vLLM's `stop_reason` is something else, so `finish_reason` comes first.
_ENDINGS = (
    *("choices.0.finish_reason", "choices.0.stop_reason", "outputs.0.finish_reason"),
    *("candidates.0.finishReason", "candidates.0.finish_reason"),
    *("finish_reason", "stop_reason", "stopReason", "done_reason"),
    *("response_metadata.finish_reason", "incomplete_details.reason"),
)
_TOKEN_COUNTS = ("usage.completion_tokens", "usage.output_tokens", "eval_count")


class Reply(TypedDict):
    """The parts of a chat completion that frr uses."""

    thinking: str | None
    """None if the reply shows no separate thinking, and "" if the provider hid all of it."""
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
    _check_no_error(body)
    message = field(body, "choices.0.message")
    if not isinstance(message, Mapping):
        raise FailedReplyError("the reply is not a chat completion")
    if field(body, "choices.0.finish_reason") == _UNKNOWN:
        raise FailedReplyError(f"the server ended the reply with `{_UNKNOWN}`")
    truncated = was_cut_off(body)
    thinking, answer = read_message(message)
    if truncated is None and not answer:
        raise FailedReplyError("the reply has no answer and no reason for ending")
    return Reply(
        thinking=thinking,
        answer=answer,
        truncated=bool(truncated),
        tokens=first_field(body, _TOKEN_COUNTS),
        model=str(body.get("model")),
    )


def fields_of_reply(body: Any) -> dict[str, Any] | None:
    """Return a saved reply as the fields of frr's format, or None if `body` is no reply.

    Raise a `FailedReplyError` if the server did not finish the reply.
    """
    if not isinstance(body, Mapping):
        return None
    _check_no_error(body)
    message = _message_of(body)
    if message is None:
        return None
    found = fields_of_message(message)
    truncated = was_cut_off(body)
    if truncated is None and not found["answer"] and found["thinking"] is None:
        raise FailedReplyError("the reply has no answer and no reason for ending")
    return found | {"truncated": truncated, "response_tokens": first_field(body, _TOKEN_COUNTS)}


def fields_of_message(message: Any) -> dict[str, Any]:
    """Return a message, or its content alone, as the fields of frr's format."""
    thinking, answer = read_message(message)
    hiding = {"hides_thinking": True} if thinking == "" else {}
    return {"thinking": thinking, "answer": answer, **hiding}


def was_cut_off(body: Any) -> bool | None:
    """Whether a reply was cut off, or None if it does not say how it ended.

    Raise a `FailedReplyError` if the server did not finish the reply.
    """
    ending = first_field(body, _ENDINGS)
    if ending is None and _is_from_responses_api(body):
        ending = body.get("status")
    if not isinstance(ending, str) or ending == _UNKNOWN:
        return None
    ending = ending.lower().removeprefix("finishreason.")
    if ending in _FAILED:
        raise FailedReplyError(f"the server ended the reply with `{ending}`")
    return ending in _CUT_OFF


def _check_no_error(body: Any) -> None:
    if error := field(body, "error") or field(body, "choices.0.error"):
        raise FailedReplyError(f"the server reports an error: {error}")


def _is_from_responses_api(body: Any) -> bool:
    return bool(field(body, "output.0.type")) or field(body, "object") == "response"


def _message_of(body: Mapping[str, Any]) -> Any:
    if (message := first_field(body, _MESSAGES)) is not None:
        return message
    if _is_from_responses_api(body):
        return body.get("output")
    if isinstance(body.get("message"), Mapping):  # Ollama's chat, and Cohere.
        return body["message"]
    if "done" in body and isinstance(body.get("response"), str):  # Ollama's generate.
        return {"thinking": body.get("thinking"), "content": body["response"]}
    # A reply of Anthropic or LangChain is itself a message.
    is_message = body.get("role") in ("assistant", "model") or body.get("type") in ("message", "ai")
    return body if is_message and body.keys() & {"content", "parts"} else None
