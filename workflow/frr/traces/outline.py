"""The outline of a trace: the positions that timestamps, windows and edits are placed by."""

from typing import NamedTuple

from frr.namings.naming import Naming
from frr.traces.mentions import Mention, find_mentions
from frr.traces.records import Trace
from frr.traces.uses import sentence_ends


class Outline(NamedTuple):
    """A trace without its tokens, which in a large study would fill the memory."""

    puzzle: int
    prompt_length: int
    thinking_end: int
    cut_off: bool
    """Whether a token limit ended its thinking."""
    mentions: list[Mention]
    sentence_ends: list[int]

    @classmethod
    def of(cls, trace: Trace, naming: Naming, cut_off: bool = False) -> "Outline":
        places = (find_mentions(trace, naming), sentence_ends(trace))
        return cls(trace.puzzle, trace.prompt_length, trace.thinking_end, cut_off, *places)

    @property
    def thinking_tokens(self) -> int:
        return self.thinking_end - self.prompt_length
