"""The placebo of a trace: the same text, with the words' uses shuffled among the words.

A use is the text around one mention. The words keep their order and their counts, so a model that
encodes a word's place, frequency or recency does so in the placebo too. Only the roles are gone.
"""

import random
from collections.abc import Collection, Sequence
from itertools import pairwise

from frr.base import derive_seed
from frr.traces.mentions import Mention
from frr.traces.records import Trace
from frr.traces.uses import ends_sentence


def placebo_tokens(trace: Trace, mentions: Sequence[Mention], cuts: Collection[int]) -> list[int]:
    """Return the placebo up to the last cut. The first token stays, and none crosses a cut."""
    tokens = trace.tokens[: max(cuts)]
    rng = random.Random(derive_seed(tokens))
    for start, end in pairwise(sorted({1, *cuts})):
        inside = [one for one in mentions if start <= one.start and one.end <= end]
        if len(inside) < 2 or any(a.end > b.start for a, b in pairwise(inside)):
            continue
        gaps = [(a.end, b.start) for a, b in pairwise(inside)] + [(inside[-1].end, end)]
        edges = [_sentence_end(trace, start, inside[0].start, near=inside[0].start)]
        edges += [_sentence_end(trace, low, high, (low + high + 1) // 2) for low, high in gaps]
        uses = [
            (tokens[low : mention.start], tokens[mention.end : high])
            for mention, (low, high) in zip(inside, pairwise(edges), strict=True)
        ]
        rng.shuffle(uses)
        tokens[edges[0] : edges[-1]] = [
            token
            for mention, (before, after) in zip(inside, uses, strict=True)
            for token in (*before, *tokens[mention.start : mention.end], *after)
        ]
    return tokens


def _sentence_end(trace: Trace, low: int, high: int, near: int) -> int:
    """Return the end of a sentence or line in [low, high] that is closest to `near`, or `near`."""
    ends = [
        position + 1
        for position, piece in enumerate(trace.pieces[low:high], low)
        if ends_sentence(piece)
    ]
    return min(ends, key=lambda end: abs(end - near), default=near)
