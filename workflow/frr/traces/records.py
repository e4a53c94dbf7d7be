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
"""Joins thinking and answer where a source gives them apart."""


class Trace(Record):
    puzzle: int
    sample: int = 0
    """Which of the puzzle's traces it is."""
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
        """The tokens that hold characters [start, end) of the text."""
        first = bisect_right(self._piece_ends, start)
        while first and not self.pieces[first - 1]:
            first -= 1
        return first, bisect_right(self._piece_ends, end - 1) + 1

    @cached_property
    def thinking_end(self) -> int:
        """The position of the tag that ends thinking, or else of the token that ends the trace."""
        if self.thinking_tag and (offset := self.response.find(self.thinking_tag)) >= 0:
            start = len(self.text) - len(self.response) + offset
            return self.token_span(start, start + 1)[0]
        return len(self.tokens) - (not self.truncated)


class TextTrace(Record):
    """A trace whose token ids are unknown: it was imported, or came from an endpoint."""

    puzzle: int
    sample: int = 0
    id: str | None = None
    """Its name in the file that it was imported from."""
    prompt: str
    """With no chat template."""
    response: str
    truncated: bool
    thinking_tag: str | None
    response_tokens: int | None = None
    problem: AnyProblem | None = None
    """What frr judges it against."""
    correct: bool | None = None
    """The verdict of the file that it came from, which then stands for frr's own."""
    original_response: str | None = None
    """What the model wrote, if `response` has been rewritten."""


def join_reply(
    thinking: str | None, answer: str, truncated: bool, tag: str | None
) -> dict[str, Any]:
    """The fields of a text trace. `tag` ends any thinking that was left in the answer."""
    if thinking and not (answer.strip() or truncated):
        # A server that finds no end of thinking leaves the whole reply in its reasoning field.
        answer, tag = thinking, THINKING_END if THINKING_END in thinking else None
    elif thinking:
        # An answer is what follows the first tag, so the thinking must not hold one.
        ending = "" if truncated and not answer else THINKING_END
        answer, tag = thinking.replace(THINKING_END, "") + ending + answer, THINKING_END
    return {"response": answer, "truncated": truncated, "thinking_tag": tag}


def thinking_of(trace: Trace | TextTrace) -> str:
    tag = trace.thinking_tag
    return trace.response.partition(tag)[0] if tag else trace.response


class Authorship(Record):
    """What the traces in one file share."""

    tokenizer: str | None = None
    """A hash of the vocabulary that the token ids belong to. Text traces have none."""
    rewritten_from: Naming | None = None


def read_traces(path: Path) -> tuple[Authorship, list[Trace] | list[TextTrace]]:
    about = read_about(path, "traces", Authorship)
    if about.tokenizer is None:
        return about, read_records(path, "traces", TextTrace)
    return about, read_records(path, "traces", Trace)
