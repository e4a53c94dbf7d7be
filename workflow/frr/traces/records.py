"""A trace: the token ids that a model was given and wrote."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from frr.base import Record
from frr.namings.naming import Naming
from frr.prompts.problems import AnyProblem
from frr.storage.records import read_about, read_records

THINKING_END = "</think>"
"""The tag that joins the thinking and the answer when a source gives them separately."""


class Trace(Record):
    """A prompt and a model's response to it, as token ids."""

    puzzle: int
    sample: int = 0
    """The trace's index among the traces of its puzzle."""
    tokens: list[int]
    """The templated prompt, then the response."""
    pieces: list[str]
    """The text of each token. A token that holds part of a character has none."""
    prompt_length: int
    truncated: bool
    thinking_tag: str | None
    """The text that ends thinking. Without one, the whole response is both thinking and answer."""

    @cached_property
    def text(self) -> str:
        return "".join(self.pieces)

    @cached_property
    def response(self) -> str:
        return "".join(self.pieces[self.prompt_length :])

    @cached_property
    def _piece_ends(self) -> list[int]:
        return list(accumulate(map(len, self.pieces)))

    def token_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of tokens that holds the characters [start, end) of the text."""
        first = bisect_right(self._piece_ends, start)
        while first and not self.pieces[first - 1]:
            first -= 1
        return first, bisect_right(self._piece_ends, end - 1) + 1

    @cached_property
    def thinking_end(self) -> int:
        """The position of the tag that ends thinking, or else of the token that ends the trace."""
        if self.thinking_tag and self.thinking_tag in self.response:
            offset = self.response.index(self.thinking_tag)
            start = len(self.text) - len(self.response) + offset
            return self.token_span(start, start + 1)[0]
        return len(self.tokens) if self.truncated else len(self.tokens) - 1


class TextTrace(Record):
    """A trace whose token ids are unknown: it was imported, or came from an endpoint."""

    puzzle: int
    sample: int = 0
    id: str | None = None
    """The trace's name in the file that it was imported from."""
    prompt: str
    """The prompt, with no chat template."""
    response: str
    truncated: bool
    thinking_tag: str | None
    response_tokens: int | None = None
    problem: AnyProblem | None = None
    """The problem that frr judges the answer against."""
    correct: bool | None = None
    """The imported file's judgement of the answer, which then takes the place of frr's own."""
    original_response: str | None = None
    """What the model wrote, if `response` has been rewritten."""


def join_reply(
    thinking: str | None, answer: str, truncated: bool, tag: str | None
) -> dict[str, Any]:
    """Join a reply's thinking and answer into the fields of a `TextTrace`.

    `tag` is the text that ends any thinking left inside `answer`. It is used only if `thinking` is
    empty.
    """
    if thinking and not (answer.strip() or truncated):
        # A server that finds no end of thinking leaves the whole reply in its reasoning field.
        answer, tag = thinking, THINKING_END if THINKING_END in thinking else None
    elif thinking:
        # An answer is what follows the first tag, so the thinking must not hold one.
        ending = "" if truncated and not answer else THINKING_END
        answer, tag = thinking.replace(THINKING_END, "") + ending + answer, THINKING_END
    return {"response": answer, "truncated": truncated, "thinking_tag": tag}


def thinking_of(trace: Trace | TextTrace) -> str:
    """Return a response up to the tag that ends its thinking, or all of it if it has no tag."""
    tag = trace.thinking_tag
    return trace.response.partition(tag)[0] if tag else trace.response


class Authorship(Record):
    """What the traces in one file share."""

    tokenizer: str | None = None
    """A hash of the vocabulary that the token ids belong to. Text traces have none."""
    rewritten_from: Naming | None = None


def read_traces(path: Path) -> tuple[Authorship, list[Trace] | list[TextTrace]]:
    """Return a file's authorship and its traces, which are text traces if it has no tokenizer."""
    about = read_about(path, "traces", Authorship)
    if about.tokenizer is None:
        return about, read_records(path, "traces", TextTrace)
    return about, read_records(path, "traces", Trace)
