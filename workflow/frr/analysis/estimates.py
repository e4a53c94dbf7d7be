"""Estimates that generalise over both namings and puzzles, and the size that a study needs.

Every naming has the same puzzles, so the two are crossed. A mean then varies through the namings
that were drawn, through the puzzles, and through a residual for each pair. Resampling both would
count that residual three times. Here it counts once, as in a two-way analysis of variance.
"""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy  # Loads scipy.stats, which is slow, only on use.

from frr.analysis.geometry import Array
from frr.analysis.inference import MIN_PUZZLES

ALPHA, POWER = 0.05, 0.8
MIN_NAMINGS = 3
PUZZLE_GROUPS = 20
"""A jackknife leaves out puzzles in so many groups. No puzzle term gets more degrees of freedom."""
_LARGEST_SIZE = 100_000


class Estimate(NamedTuple):
    value: float
    se_namings: float
    """The standard error that the spread between namings shows. It includes the residual."""
    se_puzzles: float
    """What the spread between puzzles adds."""
    se_residual: float
    namings: int
    puzzles: int

    @classmethod
    def from_row(cls, row: Any, value: str) -> "Estimate":
        return cls(row[value], *(row[field] for field in cls._fields[1:]))

    def half_width(self, alpha: float = ALPHA) -> float:
        """Each term takes the t quantile of its own degrees of freedom (Banerjee's interval)."""
        degrees = [max(self.namings - 1, 1), max(min(self.puzzles, PUZZLE_GROUPS) - 1, 1)]
        quantiles = scipy.special.stdtrit(degrees, 1 - alpha / 2)
        return float(np.hypot(*(quantiles * [self.se_namings, self.se_puzzles])))

    def columns(self, value: str, limit: float = np.inf, alpha: float = ALPHA) -> dict[str, float]:
        """Its cells in a table. The interval stops at ±`limit`, which the quantity cannot pass."""
        cells, reach = self._asdict(), self.half_width(alpha)
        return {
            value: cells.pop("value"),
            "low": max(self.value - reach, -limit),
            "high": min(self.value + reach, limit),
            **cells,
        }

    def spread(self) -> "Spread":
        between_namings = (self.se_namings**2 - self.se_residual**2) * self.namings
        residual = self.se_residual * (self.namings * self.puzzles) ** 0.5
        return Spread(max(between_namings, 0) ** 0.5, self.se_puzzles * self.puzzles**0.5, residual)


def unknown(namings: int = 0, puzzles: int = 0, value: float = np.nan) -> Estimate:
    """For too little data to give an interval."""
    return Estimate(value, np.nan, np.nan, np.nan, namings, puzzles)


def crossed_mean(values: Array) -> Estimate:
    """The mean of [naming, puzzle], with NaN where missing. One naming is taken as fixed."""
    namings, puzzles = values.shape
    if not (present := np.isfinite(values)).any() or puzzles < 2:
        return unknown(namings, puzzles, values[present].mean() if present.any() else np.nan)
    mean = float(values[present].mean())
    # Each cell's influence on the mean, so that a missing one has none.
    cells = np.where(present, values - mean, 0) / present.mean()
    if namings == 1:
        return Estimate(mean, 0, float(scipy.stats.sem(cells[0])), 0, namings, puzzles)
    return Estimate(mean, *_standard_errors(cells), namings, puzzles)


def crossed_jackknife(values: Array, puzzles: int) -> Estimate:
    """For any statistic, from its values as [1 + naming left out, 1 + group of puzzles left out].

    Row 0 leaves out no naming, and column 0 no puzzle. With no other column, puzzles are fixed.
    """
    whole, namings, groups = float(values[0, 0]), len(values) - 1, values.shape[1] - 1
    if not groups:
        se = float(scipy.stats.sem((namings - 1) * values[1:, 0]))
        return Estimate(whole, se, 0, 0, namings, puzzles)
    pseudo_values = (
        (namings - 1) * (groups - 1) * values[1:, 1:]
        - (namings - 1) * groups * values[1:, :1]
        - namings * (groups - 1) * values[:1, 1:]
    )
    return Estimate(whole, *_standard_errors(pseudo_values), namings, puzzles)


def within_one(cosines: Array) -> Array:
    """Return a jackknife's cosines, moved together so that the first, the estimate, is within ±1.

    Clipping each would hide their spread, and make a cosine of pure noise look certain.
    """
    estimate = cosines.flat[0]
    return np.asarray(cosines - estimate + np.clip(estimate, -1, 1))


def _standard_errors(cells: Array) -> tuple[float, float, float]:
    """From the mean squares of a [naming, puzzle] table."""
    namings, puzzles = cells.shape
    by_naming, by_puzzle = cells.mean(axis=1), cells.mean(axis=0)
    left = cells - by_naming[:, None] - by_puzzle + cells.mean()
    residual = (left**2).sum() / ((namings - 1) * (puzzles - 1)) / cells.size
    of_namings = by_naming.var(ddof=1) / namings
    of_puzzles = np.maximum(by_puzzle.var(ddof=1) / puzzles - residual, 0)
    first, second, third = np.sqrt([of_namings, of_puzzles, np.minimum(residual, of_namings)])
    return float(first), float(second), float(third)


class Spread(NamedTuple):
    """Standard deviations of an effect: between namings, between puzzles, and of the rest."""

    namings: float
    puzzles: float
    residual: float

    def at(self, namings: int, puzzles: int) -> Estimate:
        """The standard errors of a study of this size."""
        residual = self.residual / (namings * puzzles) ** 0.5
        of_namings = float(np.hypot(self.namings / namings**0.5, residual))
        return Estimate(0, of_namings, self.puzzles / puzzles**0.5, residual, namings, puzzles)


class Goal(NamedTuple):
    """A verdict's tests, which must all pass in 80% of the studies where each has the effect."""

    tests: int
    settings: int = 1
    """How many a probe's best is chosen among."""

    def detectable(self, spread: Spread, namings: int, puzzles: int) -> float:
        """The smallest effect that a study of this size finds so often."""
        errors = spread.at(namings, puzzles)
        se = np.hypot(errors.se_namings, errors.se_puzzles)
        # However the tests depend on each other, their failures add up to no more than this.
        sure = scipy.special.stdtrit(max(namings - 1, 1), 1 - (1 - POWER) / self.tests)
        return float(errors.half_width(ALPHA / self.settings) + sure * se)

    def needed_size(self, spread: Spread, effect: float, namings: int) -> tuple[int, int]:
        """Namings and puzzles. Namings are added only while they use over half of the variance."""

        def fewest(enough: Callable[[int], bool], start: int) -> int:
            return bisect_left(range(_LARGEST_SIZE), True, lo=start, key=enough)

        only_namings = Spread(spread.namings, 0, 0)
        namings = fewest(
            lambda count: self.detectable(only_namings, count, PUZZLE_GROUPS) <= effect / 2**0.5,
            max(namings, MIN_NAMINGS),
        )
        return namings, fewest(lambda n: self.detectable(spread, namings, n) <= effect, MIN_PUZZLES)
