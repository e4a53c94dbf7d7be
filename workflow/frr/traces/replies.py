"""Turning one author's replies into responses whose thinking frr can find."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from frr.inputs.traces.thinking import (
    THINKING_END,
    is_closing_tag,
    opening_at_end,
    openings_of,
    split_response,
    thinking_ends,
    with_harmony_tokens,
    without_marks,
)


class Written(NamedTuple):
    """A reply as an endpoint or a file gives it."""

    prompt: str
    thinking: str | None
    """The thinking, if it is given apart from the answer. It is "" if the provider hid it."""
    answer: str
    """The answer, which may hold the thinking and its marks."""
    truncated: bool | None
    """Whether the reply was cut off, or None if its source does not say."""


class Joined(TypedDict):
    """The fields of a `TextTrace` that hold a reply."""

    response: str
    truncated: bool
    thinking_tag: str | None


class _Habits(NamedTuple):
    """How an author thinks, as all its replies together show."""

    end: str | None
    """The mark that most often ends its thinking, or None if it never thinks."""
    separates: bool
    """Whether some reply gives both its thinking and its answer, apart from each other."""
    unopened: float
    """The fraction of the replies that end thinking which they did not open themselves."""


def join_replies(replies: Sequence[Written], end: str | None) -> list[Joined]:
    """Join the thinking and the answer of each of one author's replies.

    A reply whose thinking never ended is marked as truncated, whatever its source says.

    Args:
        replies: The replies. They are read together, since a chat template that opens the thinking
            leaves no mark in a reply that never ends it.
        end: The mark that ends thinking, if the user states one. Otherwise it is found in the text.
    """
    marked = [_with_mark(reply, end) for reply in replies]
    inline = [(reply.answer, mark) for reply, mark in marked if mark and reply.thinking is None]
    unopened = [text for text, mark in inline if not any(one in text for one in openings_of(mark))]
    separates = any(reply.thinking is not None and reply.answer.strip() for reply in replies)
    commonest = [mark for mark, _ in Counter(mark for _, mark in inline).most_common(1)]
    habits = _Habits(
        end=end or next(iter(commonest), THINKING_END if separates else None),
        separates=separates,
        unopened=len(unopened) / max(len(replies), 1),
    )
    return [_join(reply, mark, habits) for reply, mark in marked]


def _with_mark(reply: Written, end: str | None) -> tuple[Written, str | None]:
    """Return a reply, and the mark that ends the thinking inside its answer if there is any."""
    text = reply.answer if end and end in reply.answer else with_harmony_tokens(reply.answer)
    if reply.thinking and reply.thinking.strip() in text and thinking_ends(text):
        reply = reply._replace(thinking=None)  # The source gives the thinking twice.
    if end and any(mark in text for mark in (end, *openings_of(end))):
        return reply._replace(answer=text), end
    return reply._replace(answer=text), next(iter(thinking_ends(text)), None)


def _join(reply: Written, mark: str | None, habits: _Habits) -> Joined:
    if reply.thinking is None and mark:
        return _marked(reply.answer, bool(reply.truncated), mark)
    if reply.thinking is None:
        return _unmarked(reply, habits)
    if reply.answer.strip():
        return _separate(reply.thinking, reply.answer, bool(reply.truncated))
    # A server that finds no end of thinking leaves the whole reply in its reasoning field.
    whole, mark = _with_mark(reply._replace(thinking=None, answer=reply.thinking), habits.end)
    if mark:
        return _marked(whole.answer, bool(reply.truncated), mark)
    if reply.truncated is False and not (habits.separates or habits.end):
        return Joined(response=reply.thinking, truncated=False, thinking_tag=None)
    return _separate(reply.thinking, None, truncated=True)


def _marked(response: str, truncated: bool, end: str) -> Joined:
    thinking, answer = split_response(response, end, truncated)
    if is_closing_tag(end):
        return Joined(response=response, truncated=truncated or answer is None, thinking_tag=end)
    # Another model's channels would mean nothing to a reader, and rewriting could alter a phrase.
    return _separate(without_marks(thinking, end), answer, truncated)


def _separate(thinking: str, answer: str | None, truncated: bool) -> Joined:
    """Join thinking to its answer, which is None if the thinking never ended."""
    response = thinking.replace(THINKING_END, "")
    if answer is not None:
        response += THINKING_END + answer
    unfinished = split_response(response, THINKING_END, truncated or answer is None).answer is None
    return Joined(response=response, truncated=truncated or unfinished, thinking_tag=THINKING_END)


def _unmarked(reply: Written, habits: _Habits) -> Joined:
    """Join a reply with no mark, which is an answer or else thinking that a template opened."""
    if opening_at_end(reply.prompt, habits.end or THINKING_END):
        unfinished = True
    elif reply.truncated is None:
        unfinished = habits.unopened > 0
    elif reply.truncated:
        unfinished = habits.end is not None
    else:  # One stray mark must not turn all the finished answers beside it into thinking.
        unfinished = habits.unopened >= 0.5
    if unfinished:
        return _separate(reply.answer, None, truncated=True)
    return Joined(response=reply.answer, truncated=bool(reply.truncated), thinking_tag=None)
