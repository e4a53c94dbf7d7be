"""Which mentions of a trace an experiment edits, and where it cuts the trace."""

from collections.abc import Collection, Sequence
from typing import Literal

from frr.base import Concept, Record, WordTokens, added
from frr.representations.sampling import Clock, Origin
from frr.traces.mentions import Mention
from frr.traces.outline import Outline

Window = tuple[int, int]


class Placement(Record):
    """How an experiment's window is counted, and which of a word's tokens are edited."""

    origin: Origin
    window_unit: Literal["tokens", "mentions"] = added("tokens")
    word_tokens: WordTokens = added("mean")

    def clock(self, trace: Outline, concepts: Sequence[Concept]) -> Clock:
        return Clock.of(trace, self.window_unit, self.origin, concepts)

    def edited_tokens(self, mention: Mention) -> range:
        """Return the positions of a mention that are edited, which its vector stands for."""
        return range(mention.end - 1 if self.word_tokens == "last" else mention.start, mention.end)


def edited_mentions(
    trace: Outline, clock: Clock, concepts: Collection[str], window: Window
) -> list[Mention]:
    """Return the mentions of these concepts that lie wholly in an experiment's window."""
    start, end = map(clock.position, window)
    mentions = [one for one in trace.mentions if one.concept in concepts and one.end <= end]
    if clock.uses is not None:
        return [one for one in mentions if clock.uses.is_among(one.start, *window)]
    return [one for one in mentions if start <= one.start]
