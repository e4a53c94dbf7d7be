"""What the windows contain, computed from the traces alone before any activation is captured."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from frr.base import Concept
from frr.representations.sampling import Counts, Sampling
from frr.traces.outline import Outline


@dataclass(frozen=True)
class Coverage:
    """What the windows of one naming's traces contain, at the reported timestamps."""

    puzzles: NDArray[np.int64]
    """The puzzle of each trace."""
    spans: Counts
    """The counts of spans that a dump would have, as [trace, timestamp, concept]."""
    thinking: NDArray[np.bool_]
    """[trace, timestamp]: whether the trace is still thinking."""
    prompt_share: NDArray[np.float64]
    """For each timestamp, the share of its windows' tokens that are the prompt's."""

    def count_puzzles(self, traces: NDArray[np.bool_]) -> int:
        """Count the distinct puzzles among the traces that a mask selects."""
        return len(np.unique(self.puzzles[traces]))

    def puzzles_with_span(self, cohort_only: bool = False) -> NDArray[np.int64]:
        """Count the puzzles that have a span, as [timestamp, concept].

        Args:
            cohort_only: Count only the traces that are still thinking at the last timestamp.
        """
        found = self.spans > 0
        if cohort_only:
            found &= self.thinking[:, -1, None, None]
        by_puzzle = np.zeros((self.puzzles.max(initial=0) + 1, *found.shape[1:]), bool)
        np.logical_or.at(by_puzzle, self.puzzles, found)
        return np.asarray(by_puzzle.sum(axis=0))


def cover(traces: Sequence[Outline], sampling: Sampling, concepts: Sequence[Concept]) -> Coverage:
    """Return what the windows of these traces contain at the reported timestamps."""
    view = sampling.views()["depth"]
    spans = np.zeros((len(traces), len(view.timestamps), len(concepts)), np.int32)
    thinking = np.zeros(spans.shape[:2], bool)
    in_prompt, in_all = np.zeros((2, len(view.timestamps)))
    for row, trace in enumerate(traces):
        clock = sampling.clock(trace, concepts)
        spans[row] = sampling.plan(view, trace.mentions, clock, concepts)[0]
        thinking[row] = clock.thinking_end >= np.array(view.timestamps)
        for column, timestamp in enumerate(view.timestamps):
            windows = sampling.windows(timestamp, clock)
            in_prompt[column] += _tokens_before(trace.prompt_length, windows)
            in_all[column] += _tokens_before(trace.thinking_end, windows)
    puzzles = np.array([trace.puzzle for trace in traces], np.int64)
    return Coverage(puzzles, spans, thinking, in_prompt / np.where(in_all, in_all, np.nan))


def order_agreement(traces: Iterable[Outline], concepts: Collection[str]) -> float:
    """Return how far the prompts agree on the order in which they first name these concepts.

    It is Kendall's tau between two prompts: 1 for one order, and 0 for balanced or random orders.
    """
    earlier: Counter[tuple[str, str]] = Counter()
    for trace in traces:
        named = (one.concept for one in trace.mentions if one.end <= trace.prompt_length)
        earlier.update(combinations([name for name in dict.fromkeys(named) if name in concepts], 2))
    votes = [(earlier[a, b], earlier[b, a]) for a, b in combinations(concepts, 2)]
    agreeing = sum((one - other) ** 2 - (one + other) for one, other in votes)
    compared = sum((one + other) * (one + other - 1) for one, other in votes)
    return agreeing / compared if compared else np.nan


def _tokens_before(limit: int, windows: Sequence[range]) -> int:
    """Count the windows' tokens before `limit`. Windows may overlap, and a token counts once."""
    tokens = 0
    for window in sorted(windows, key=lambda one: -one.start):
        tokens += len(range(window.start, min(window.stop, limit)))
        limit = min(limit, window.start)
    return tokens
