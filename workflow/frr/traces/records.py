"""A trace: the token ids that a model was given and wrote."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from frr.base import Record
from frr.inputs.traces.thinking import opening_at_end, split_response
from frr.namings.naming import Naming
from frr.prompts.problems import AnyProblem
from frr.storage.records import read_about, read_records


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
    def opening(self) -> str:
        """The mark with which the chat template opened the thinking, or "" if it did not."""
        return opening_at_end("".join(self.pieces[: self.prompt_length]), self.thinking_tag)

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
        offset = len(thinking_of(self))
        if offset < len(self.response):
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


def thinking_of(trace: Trace | TextTrace) -> str:
    """Return a response up to the tag that ends its thinking, or all of it if it has no tag."""
    return split_response(trace.response, trace.thinking_tag, trace.truncated).thinking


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
