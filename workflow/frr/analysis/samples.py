"""Each trace's sums of spans, and the ways in which the controls select from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # Loads scipy.sparse only on use.
from numpy.typing import NDArray

from frr.analysis.cross_puzzle import Folds
from frr.analysis.geometry import Array

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Sample:
    """One naming's traces, for one kind of concept at one layer."""

    puzzles: Integers
    thinking_ends: Integers
    counts: Array
    """[trace, timestamp, concept]. A span whose count is set to zero is left out."""
    sums: Array
    """[trace, timestamp, concept, width]"""

    def keeping(self, mask: NDArray[np.bool_]) -> "Sample":
        """Keep only the spans under a mask, which is [trace] or [trace, timestamp, concept]."""
        return replace(self, counts=self.counts * (mask if mask.ndim == 3 else mask[:, None, None]))

    def traces(self, time: int) -> int:
        """Count the puzzles that have a span. A puzzle's samples are correlated and count once."""
        return len(np.unique(self.puzzles[self.counts[:, time].any(axis=1)]))

    def sparsest_cell(self, times: Sequence[int]) -> int:
        """Return the fewest puzzles with a span, over all concepts and these timestamp indices."""
        counts = self.counts[:, list(times)]
        cells = (counts[:, time, one] for time, one in np.ndindex(counts.shape[1:]))
        return min(int(np.count_nonzero(np.bincount(self.puzzles[cell > 0]))) for cell in cells)

    def at(self, time: int) -> "Sample":
        """Return the sample at one timestamp alone, with its sums in memory."""
        return replace(self, counts=self.counts[:, [time]], sums=self.sums[:, time][:, None])

    def folds(self, times: Sequence[int], fold_of: Integers) -> Folds:
        """Sum the spans at these timestamp indices by fold. `fold_of` gives each puzzle's fold."""
        shape = (fold_of.max() + 1, *self.sums.shape[2:])
        sums, counts = np.zeros(shape, np.float32), np.zeros(shape[:2], np.float32)
        cell_of = (shape[1] * fold_of[self.puzzles, None] + np.arange(shape[1])).ravel()
        for time in times:
            spans = self.counts[:, time].ravel()
            # A 1 in row r and column c adds the c-th (trace, concept) to the r-th (fold, concept).
            ones = np.ones(np.count_nonzero(spans), np.float32)
            column_starts = np.append(0, (spans > 0).cumsum())
            adder = scipy.sparse.csc_array(
                (ones, cell_of[spans > 0], column_starts), shape=(counts.size, spans.size)
            )
            counts += (adder @ spans).reshape(counts.shape)
            sums += (adder @ self.sums[:, time].reshape(-1, shape[2])).reshape(shape)
        return Folds(sums[None], counts[None])


def fixed_cohort(samples: Sequence[Sample], last_timestamp: int) -> list[Sample]:
    """Keep only the traces that are still thinking at the last timestamp."""
    return [sample.keeping(sample.thinking_ends >= last_timestamp) for sample in samples]


def equal_counts(samples: Sequence[Sample], rng: np.random.Generator) -> list[Sample]:
    """Subsample to the same number of spans for every naming, timestamp and concept.

    The samples must have at most one span for each trace, timestamp and concept.
    """
    totals = [sample.counts.sum(axis=0).min(axis=-1) for sample in samples]
    fewest = min((total for each in totals for total in each if total), default=0)
    return [sample.keeping(_random_ranks(sample, rng) <= fewest) for sample in samples]


def _random_ranks(sample: Sample, rng: np.random.Generator) -> Array:
    """Number each cell's spans in random order, with one of every puzzle before a second of any."""
    shuffle = rng.permutation(len(sample.puzzles))
    puzzles, counts = sample.puzzles[shuffle], sample.counts[shuffle]
    turns = np.empty_like(counts)
    for puzzle in np.unique(puzzles):
        turns[puzzles == puzzle] = (counts[puzzles == puzzle] > 0).cumsum(axis=0)
    order = turns.argsort(axis=0, kind="stable")
    ranks = np.take_along_axis(counts, order, 0).cumsum(axis=0)
    return np.asarray(np.take_along_axis(ranks, order.argsort(axis=0), 0)[shuffle.argsort()])
