"""Controls that separate alignment from its artefacts, and alignment's change over a trace.

The sums of all namings would not fit in memory. So each timestamp's sums are read once for all the
controls that use them, and only their inner products are kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy  # Loads scipy.stats, which is slow, only on use.

from frr.analysis import cross_puzzle
from frr.analysis.alignment import Row, alignment_row
from frr.analysis.cross_puzzle import Folds, Grams, among, gram_matrices, has_vectors
from frr.analysis.estimates import within_one
from frr.analysis.geometry import Array
from frr.analysis.samples import Integers, Sample, equal_counts, fixed_cohort
from frr.base import derive_seed

Spans = Literal["depth", "bare", "single"]
Load = Callable[[Spans], tuple[list[Sample], Sample | None]]
"""Returns the obfuscated namings' samples and the clean sample, for a choice of spans."""


@dataclass
class _Control:
    """One way to measure alignment."""

    name: str
    samples: Sequence[Sample]
    groups: Array
    """A label for each concept. Centring and shuffling stay within a label, and a concept that is
    alone in its group is left out.
    """
    standardise: bool = False
    grams: list[Grams] = field(default_factory=list)
    """Each timestamp's Gram matrices, with a jackknife over folds. The clean naming is last."""

    @property
    def compared_groups(self) -> Array:
        return np.asarray(self.groups[(self.groups[:, None] == self.groups).sum(axis=1) > 1])

    def usable(self, *times: int) -> Integers:
        """Return the obfuscated namings that have every concept at all these timestamps."""
        whole = [has_vectors(self.grams[time].across_puzzles[0])[:-1] for time in times]
        return np.flatnonzero(np.all(whole, axis=0))

    def traces(self, *times: int) -> int:
        counts = (self.samples[n].traces(time) for n in self.usable(*times) for time in times)
        return min(counts, default=0)


def control_rows(
    load: Load,
    arities: Sequence[int],
    timestamps: Sequence[int],
    puzzles: int,
    resamples: int,
    permutations: int,
    seed: int,
) -> tuple[list[Row], list[Row]]:
    """Return alignment under each control at each timestamp, and its change from first to last.

    Args:
        arities: Each concept's number of arguments.
        puzzles: One more than the highest puzzle number.
        resamples: How many folds the jackknife splits the puzzles into.
    """
    rng = np.random.default_rng(derive_seed(seed))
    fold_of = np.arange(puzzles) % resamples
    span = {"first_timestamp": timestamps[0], "last_timestamp": timestamps[-1]}
    levels, changes = [], []
    for controls, clean in _controls(load, np.array(arities, float), timestamps[-1], rng):
        # Clean traces are short, so the target is fixed: all their reported timestamps.
        target = clean.folds(range(len(timestamps)), fold_of) if clean else None
        for time in range(len(timestamps)):
            _add_grams(controls, time, fold_of, target)
        for control in controls:
            for time, timestamp in enumerate(timestamps):
                row = _level_row(control, time, permutations, rng)
                levels.append({"control": control.name, "timestamp": timestamp, **row})
            rows = _change_rows(control, permutations, rng)
            changes += [{"control": control.name, **span, **row} for row in rows]
    return levels, changes


def _controls(
    load: Load, arities: Array, last_timestamp: int, rng: np.random.Generator
) -> Iterator[tuple[list[_Control], Sample | None]]:
    """Yield, for each choice of spans, the controls that use it and its clean sample."""
    together = np.zeros_like(arities)
    samples, clean = load("depth")
    controls = [
        _Control("none", samples, together),
        _Control("fixed_cohort", fixed_cohort(samples, last_timestamp), together),
        _Control("same_argument_count", samples, arities),
        _Control("standardised", samples, together, standardise=True),
    ]
    yield controls, clean
    samples, clean = load("bare")
    yield [_Control("no_preceding_token", samples, together)], clean
    samples, clean = load("single")
    yield [_Control("equal_counts", equal_counts(samples, rng), together)], clean


def _add_grams(
    controls: Sequence[_Control], time: int, fold_of: Integers, clean: Folds | None
) -> None:
    """Add each control's Gram matrices at one timestamp. The controls share their sums."""
    loaded = [sample.at(time) for sample in controls[0].samples]
    for control in controls:
        kept = (
            one.keeping(sample.counts[:, [time]] > 0)
            for one, sample in zip(loaded, control.samples, strict=True)
        )
        parts = [sample.folds([0], fold_of) for sample in kept]
        # The clean naming has no spread over namings to be standardised by.
        parts.append(parts[0].emptied() if clean is None or control.standardise else clean)
        folds = Folds.joined(parts)
        if control.standardise:
            folds.sums[...] /= _spread(folds)
        control.grams.append(gram_matrices(folds, control.groups, jackknife=True))


def _spread(folds: Folds) -> Array:
    """Return each dimension's spread over the centred vectors of the complete namings."""
    means = folds.means()[(folds.counts.sum(axis=1) > 0).all(axis=1)]
    squares = ((means - means.mean(axis=1, keepdims=True)) ** 2).sum(axis=(0, 1))
    return np.asarray(np.sqrt(np.where(squares > 0, squares / max(means[..., 0].size, 1), 1)))


def _interval(values: Array, traces: int, limit: float = 1) -> tuple[float, float]:
    """Return the jackknife's 95% interval, from the estimate and its value without each fold."""
    folds = len(values) - 1
    degrees = min(traces, folds) - 1
    if degrees < 1:
        return np.nan, np.nan
    margin = scipy.stats.t.ppf(0.975, degrees) * np.sqrt((folds - 1) * values[1:].var())
    low, high = np.clip([values[0] - margin, values[0] + margin], -limit, limit)
    return float(low), float(high)


def _level_row(control: _Control, time: int, permutations: int, rng: np.random.Generator) -> Row:
    across, plain = control.grams[time]
    row = alignment_row(Grams(across[0], plain[0]), permutations, rng, control.compared_groups)
    row |= dict.fromkeys(("low", "high", "inclusive_low", "inclusive_high", "ceiling"), np.nan)
    usable, traces = control.usable(time), control.traces(time)
    if len(usable) > 1:
        cosines = cross_puzzle.leave_one_out(among(across, usable))[0]
        row["low"], row["high"] = _interval(within_one(cosines), traces)
        signal, total = (cross_puzzle.squared_lengths(one[0])[usable] for one in (across, plain))
        row["ceiling"] = min(float((signal / total).mean()), 1)
        inclusive = cross_puzzle.inclusive(among(plain, np.flatnonzero(has_vectors(plain[0])[:-1])))
        row["inclusive_low"], row["inclusive_high"] = _interval(inclusive, traces)
    del row["clean"], row["missing_namings"]
    return row | {"traces": traces}


def _change_rows(control: _Control, permutations: int, rng: np.random.Generator) -> Iterator[Row]:
    """Yield each measure's change, over only the namings that have data at both ends."""
    usable = control.usable(0, -1) if len(control.grams) > 1 else np.empty(0, np.int64)
    traces = control.traces(0, -1) if len(usable) else 0
    measures = dict.fromkeys(("leave_one_out", "different", "clean"), np.full((2, 3), np.nan))
    p_last = np.nan
    if len(usable) > 1:
        ends = np.stack([control.grams[end].across_puzzles for end in (0, -1)])
        obfuscated = among(ends, usable)
        measures["leave_one_out"], measures["different"] = cross_puzzle.leave_one_out(obfuscated)
        measures["clean"] = cross_puzzle.mean_with_last(ends, usable)
        groups = control.compared_groups
        p_last = cross_puzzle.permutation_p(obfuscated[-1, 0], permutations, rng, groups)
    for measure, values in measures.items():
        first, last = map(within_one, values)
        low, high = _interval(last - first, traces, limit=2)
        yield {
            "measure": measure,
            "first": float(first[0]),
            "last": float(last[0]),
            "change": float(last[0] - first[0]),
            "low": low,
            "high": high,
            "last_low": _interval(last, traces)[0],
            "p_permutation": p_last if measure == "leave_one_out" else np.nan,
            "namings": len(usable),
            "traces": traces,
        }
