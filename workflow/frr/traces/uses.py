"""Time in uses: how often each word has been used by each point of a trace."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from frr.traces.mentions import Mention
from frr.traces.records import Trace

_FULL_STOPS = (".", "!", "?", "。", "\uff01", "\uff1f", "।")


def ends_sentence(piece: str) -> bool:
    """Whether a token with this text ends a sentence or a line."""
    return "\n" in piece or piece.rstrip().endswith(_FULL_STOPS)


def sentence_ends(trace: Trace) -> list[int]:
    """Return the position after each sentence or line of a trace."""
    return [end for end, piece in enumerate(trace.pieces, 1) if ends_sentence(piece)]


class Uses(NamedTuple):
    """The uses of the words in one trace. A round is over when every word has had one more use."""

    number_at: Mapping[int, int]
    """Which use of its word each mention is, counted from 1, by the mention's first token."""
    round_ends: Sequence[int]
    """The position at which each round is over. Round 0 is over where the counting starts."""
    end: int

    @classmethod
    def of(
        cls,
        mentions: Sequence[Mention],
        concepts: Collection[str],
        ends_of_sentences: Sequence[int],
        start: int,
        end: int,
    ) -> "Uses":
        """Number the mentions in the positions [start, end), and find the rounds of `concepts`.

        A round ends with the sentence of its last use, since what follows a word tells of it too.
        If another mention comes first, it ends before that one.
        """
        counted = [one for one in mentions if one.start >= start]
        next_starts = [*(one.start for one in counted[1:]), end]
        used: Counter[str] = Counter()
        number_at, round_ends = {}, [start]
        for mention, next_start in zip(counted, next_starts, strict=False):
            used[mention.concept] += 1
            number_at[mention.start] = used[mention.concept]
            if concepts and all(used[concept] >= len(round_ends) for concept in concepts):
                after = bisect_left(ends_of_sentences, mention.end)
                closed = min([next_start, *ends_of_sentences[after : after + 1]])
                round_ends.append(max(closed, mention.end))
        return cls(number_at, round_ends, end)

    @property
    def rounds(self) -> int:
        """How often the least used word is used."""
        return len(self.round_ends) - 1

    def position(self, uses: int) -> int:
        """Return where every word has had this many uses, or the end if one never has.

        All words are cut at one place. Cut after its own sentence, each would take on that
        sentence's topic, and the namings would align with no word learnt.
        """
        return self.round_ends[uses] if uses <= self.rounds else self.end

    def is_among(self, mention_start: int, first: int, last: int) -> bool:
        """Whether a mention is one of its word's uses after the `first`, up to the `last`."""
        return first < self.number_at.get(mention_start, first) <= last
