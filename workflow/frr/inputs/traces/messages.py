"""Reading the text and the thinking of chat messages, in the formats of any provider."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any, NamedTuple

from frr.inputs.records import field, first_field

NAMES_THINKING = re.compile(r"think|thought|reasoning|(?<![a-z])cot(?![a-z])", re.IGNORECASE)
"""A pattern that matches the name of a field, or the type of a part, that holds thinking."""

_THINKING_KEYS = (
    *("reasoning_content", "reasoning", "thinking", "reasoning_details", "thinking_blocks"),
    *("reasoning_text", "thinking_content", "thought", "thoughts"),
    "additional_kwargs.reasoning_content",  # LangChain
)
_PART_TEXTS = ("thinking", "reasoning", "text", "content", "reasoningContent.reasoningText")
_SIGNATURES = ("thoughtSignature", "thought_signature")
_SIGNS_OF_HIDING = (
    *("redacted", "encrypted_content", "signature", "data", "reasoningContent.redactedContent"),
    *_SIGNATURES,
)
# No thinking is one word of this length, and base64 is.
_CIPHERTEXT = re.compile(r"[A-Za-z0-9+/_=-]{40,}|\[REDACTED]")


class Message(NamedTuple):
    """What a model thought and said in one turn."""

    thinking: str | None
    """None if the message shows no thinking, and "" if the provider hid all of it."""
    answer: str


def read_message(message: Any) -> Message:
    """Read a message, or its content alone, which may be text or a list of parts.

    A provider's summary stands in for thinking that the provider hid. Ciphertext is never read.
    """
    parts = _parts(message)
    # As in marked text, what a model says between two blocks of thinking is not its answer.
    runs = [text_of(list(run)) for thinks, run in groupby(parts, is_thinking) if not thinks]
    answer = next((run for run in reversed(runs) if run.strip()), "")
    sources = [_as_list(field(message, key)) for key in _THINKING_KEYS]
    sources.append([part for part in parts if is_thinking(part)])
    # Providers repeat the thinking under several keys, so only one source is read.
    for read in (_full_text, _summary):
        for source in sources:
            texts = [text for text in map(read, source) if text and not _CIPHERTEXT.fullmatch(text)]
            if texts:
                return Message("\n\n".join(texts), answer)
    if any(_CIPHERTEXT.fullmatch(_full_text(part)) for source in sources for part in source):
        return Message("", answer)
    hidden = any(_hides_thinking(part) for source in (*sources, parts) for part in source)
    return Message("" if hidden else None, answer)


def is_thinking(part: Any) -> bool:
    """Whether a part of a message, or a whole turn, is thinking."""
    if not isinstance(part, Mapping):
        return False
    flagged = part.get("thought") is True or part.get("channel") == "analysis"
    return bool(flagged or part.get("reasoningContent") or NAMES_THINKING.search(_kind(part)))


def text_of(content: Any) -> str:
    """Return the text of a message's content, skipping parts that have none, such as images."""
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if isinstance(content, Mapping):
        return text_of(first_field(content, ("text", "content")))
    return "" if content is None else str(content)


def last_reply(turns: Any) -> list[Any]:
    """Return the turns of the model's reply that ends a chat: its answer, after any thinking."""
    if not isinstance(turns, list) or not turns:
        return []
    if field(turns, "-1.role") not in ("assistant", "model") and not is_thinking(turns[-1]):
        return []
    start = len(turns) - 1
    while start and is_thinking(turns[start - 1]):
        start -= 1
    return turns[start:]


def as_prompt(given: Any) -> Any:
    """Join a list of chat turns into one prompt, without the final reply or any thinking.

    Any value other than a list is returned unchanged.
    """
    if not isinstance(given, list):
        return given
    turns = given[: len(given) - len(last_reply(given))]
    said = [turn for turn in turns if isinstance(turn, Mapping) and not is_thinking(turn)]
    texts = [read_message(turn).answer for turn in said]
    if not any(texts):
        raise ValueError(
            "the prompt is a list in which no turn has `content`. Name the text, as in "
            "`fields: {prompt: conversations.0.value}`."
        )
    return "\n\n".join(filter(None, texts))


def _parts(message: Any) -> list[Any]:
    if isinstance(message, Mapping) and not is_thinking(message):
        return _as_list(first_field(message, ("content", "parts")))
    return _as_list(message)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _kind(part: Mapping[str, Any]) -> str:
    return str(part.get("type") or part.get("role"))


def _full_text(part: Any) -> str:
    if not isinstance(part, Mapping):
        return part if isinstance(part, str) else ""
    # Inspect keeps the ciphertext of redacted reasoning where the text would be.
    if part.get("redacted") or re.search("redacted|encrypted", _kind(part)):
        return ""
    return next(filter(None, (text_of(field(part, key)) for key in _PART_TEXTS)), "")


def _summary(part: Any) -> str:
    # A request's settings, such as {"effort": "low", "summary": "auto"}, are no part of a message.
    paragraphs = _as_list(part.get("summary")) if is_thinking(part) else []
    return "\n\n".join(map(text_of, paragraphs))


def _hides_thinking(part: Any) -> bool:
    if not is_thinking(part):
        return any(field(part, key) for key in _SIGNATURES)
    # The Responses API lists no summaries for thinking of which it shows nothing.
    return part.get("summary") == [] or any(field(part, key) for key in _SIGNS_OF_HIDING)
