"""How alignment changes over the thinking, with namings and puzzles both taken as samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from frr.analysis.alignment import Row
from frr.analysis.cross_puzzle import Folds, gram_matrices, has_vectors, with_the_others
from frr.analysis.estimates import (
    MIN_NAMINGS,
    PUZZLE_GROUPS,
    Estimate,
    crossed_jackknife,
    unknown,
    within_one,
)
from frr.analysis.geometry import Array
from frr.analysis.samples import Integers, Sample, fixed_cohort
from frr.base import CONTROL_OF

MEASURES = ("leave_one_out", "clean")
"""Each naming's cosine with the other namings' mean, and with the clean words."""
MIN_TRACES = 10
_MAX_STARTS = 6
"""A rise may start only at one of this many earliest readings."""


class ViewSamples(NamedTuple):
    """The samples of one view of a rereading."""

    obfuscated: Sequence[Sample]
    clean: Sample | None


class Readings(NamedTuple):
    """The timestamps at which the traces were read, in the order of the samples' time axis."""

    timestamps: Sequence[int]
    before_thinking: int | None = None
    """The index of the reading at the end of the prompt."""

    def pairs(self) -> list[tuple[int, int]]:
        """Return the indices of the (earlier, later) readings between which a rise is sought."""
        count = len(self.timestamps)
        return [(first, last) for last in range(count) for first in range(min(last, _MAX_STARTS))]

    @property
    def last_reported(self) -> int:
        return max(t for index, t in enumerate(self.timestamps) if index != self.before_thinking)


class Jackknifed(NamedTuple):
    """Both measures at one time, in the whole sample and with each part of it left out."""

    values: Array
    """[measure, 1 + naming left out, 1 + group of puzzles left out]"""
    namings: int
    puzzles: int

    def less(self, other: "Jackknifed") -> "Jackknifed":
        """Return these values minus another's, resample by resample."""
        return self._replace(values=self.values - other.values)

    def estimates(self) -> Iterator[Estimate]:
        """Yield an estimate for each of `MEASURES`."""
        for values in self.values:
            if np.isfinite(values).all():
                yield crossed_jackknife(values, self.puzzles)
            else:
                yield unknown(self.namings, self.puzzles, values[0, 0])


class Curve:
    """One view's alignment at each reading."""

    def __init__(self, view: ViewSamples) -> None:
        used = np.unique([p for s in view.obfuscated for p in s.puzzles[s.counts.any(axis=(1, 2))]])
        self._puzzles = len(used)
        groups = max(min(len(used), PUZZLE_GROUPS), 1)
        # A puzzle is in the same group in every naming, the clean one included.
        every = [*view.obfuscated, view.clean] if view.clean else view.obfuscated
        group_of = np.arange(1 + max(one.puzzles.max(initial=0) for one in every)) % groups
        group_of[used.astype(int)] = np.arange(len(used)) % groups
        times = range(view.obfuscated[0].counts.shape[1])
        # Clean traces are short, so the target is fixed: all their readings.
        clean = view.clean.folds(times, group_of) if view.clean else None
        self._products, self._enough = [], []
        for time in times:
            parts = [sample.folds([time], group_of) for sample in view.obfuscated]
            folds = Folds.joined([*parts, clean or parts[0].emptied()])
            gram = gram_matrices(folds, jackknife=True).across_puzzles
            self._products.append(np.einsum("rncmc->rcnm", gram))
            dense = [sample.sparsest_cell([time]) >= MIN_TRACES for sample in view.obfuscated]
            self._enough.append(has_vectors(gram[0])[:-1] & dense)
        self._measured = cache(
            lambda time, namings: _without_each_naming(self._products[time], namings)
        )

    def namings_at(self, *times: int) -> tuple[int, ...]:
        """Return the namings in which enough puzzles have each concept at all these readings."""
        return tuple(np.flatnonzero(np.all([self._enough[t] for t in times], axis=0)).tolist())

    def cosines(self, time: int, namings: tuple[int, ...]) -> Jackknifed:
        """Return both measures at one reading, over these namings."""
        return Jackknifed(self._measured(time, namings)[0], len(namings), self._puzzles)

    def shared(self, time: int, namings: tuple[int, ...], squared_length: float) -> Jackknifed:
        """Return the inner products behind the cosines, for vectors of this squared length."""
        sizes = np.array([squared_length, squared_length**0.5])[:, None, None]
        return Jackknifed(self._measured(time, namings)[1] / sizes, len(namings), self._puzzles)

    def squared_length(self) -> float:
        """Return the mean squared length of the centred vectors, pooled over all readings."""
        squares = [
            np.einsum("cnn->nc", products[0])[:-1][enough].ravel()
            for products, enough in zip(self._products, self._enough, strict=True)
        ]
        return float(np.concatenate(squares).mean()) if any(map(len, squares)) else np.nan


def _without_each_naming(products: Array, namings: Sequence[int]) -> Array:
    """Jackknife over namings. Return [cosine or product, measure, 1 + naming left out, resample].

    Args:
        products: Inner products as [resample, concept, naming, naming], with the clean naming last.
        namings: The indices of the obfuscated namings to use. With too few, the result is NaN.
    """
    if len(namings) < MIN_NAMINGS:
        return np.full((2, len(MEASURES), 1, 1), np.nan)
    chosen = [*namings, -1]
    products = products[..., chosen, :][..., chosen]
    between = products[..., :-1, :-1]
    # The first row keeps every naming, and each later row leaves one out.
    kept = np.vstack([np.ones(len(namings)), 1 - np.eye(len(namings))])
    count = kept.sum(axis=1)[:, None]

    def mean_of_kept(values: Array) -> Array:
        return np.asarray(np.where(kept[:, None], values.mean(axis=-2), 0).sum(axis=-1) / count)

    own, clean = np.einsum("...nn->...n", between), products[..., -1:, -1]
    along_clean = products[..., :-1, -1] / np.sqrt(np.where(clean > 0, clean, np.nan))
    with_clean = along_clean / np.sqrt(np.where(own > 0, own, np.nan))
    with_kept = np.moveaxis(between @ kept.T, -1, 0) - own
    cosines = [mean_of_kept(with_the_others(between, kept)), mean_of_kept(with_clean)]
    shared = [mean_of_kept(with_kept) / (count - 1), mean_of_kept(along_clean)]
    return np.array([[within_one(measure) for measure in cosines], shared])


def curves_of(views: Mapping[str, ViewSamples], readings: Readings) -> dict[str, Curve]:
    """Return each view's curve in the fixed cohort, and the probe sentences' as `all_traces`.

    The fixed cohort is the traces that are still thinking at the last timestamp. A control is
    compared with the clean words of the view that it controls.
    """
    curves = {}
    for name, view in views.items():
        cohort = fixed_cohort(view.obfuscated, readings.last_reported)
        curves[name] = Curve(ViewSamples(cohort, views[CONTROL_OF.get(name, name)].clean))
    return curves | {"all_traces": Curve(views["sentences"])}


def by_place(samples: Sequence[Sample], places: Sequence[Integers]) -> ViewSamples:
    """Return the probe sentences grouped by a word's place in the prompt's list, not by its role.

    `places` is [trace, concept] for each naming. Each concept's own mean is taken out first, so
    nothing is left where every prompt has the same order.
    """
    regrouped = []
    for sample, place in zip(samples, places, strict=True):
        listed = sample.keeping(place.min(axis=1) >= 0)
        counts = listed.counts[..., None]
        order = place.argsort(axis=1)[:, None, :, None]
        means = (listed.sums * (counts > 0)).sum(axis=0) / counts.sum(axis=0).clip(1)
        sums = listed.sums - counts * (means - means.mean(axis=1, keepdims=True))
        regrouped.append(replace(listed, sums=np.take_along_axis(sums, order, axis=2)))
    return ViewSamples(regrouped, None)


def level_rows(curves: Mapping[str, Curve], readings: Readings) -> Iterator[Row]:
    """Yield each measure in each view at each reading."""
    squared_length = curves["sentences"].squared_length()
    for view, curve in curves.items():
        for time, timestamp in enumerate(readings.timestamps):
            namings = curve.namings_at(time)
            cosines = curve.cosines(time, namings).estimates()
            products = curve.shared(time, namings, squared_length).estimates()
            for measure, cosine, product in zip(MEASURES, cosines, products, strict=True):
                shared = product.columns("shared")
                yield {
                    "view": view,
                    "measure": measure,
                    "timestamp": timestamp,
                    "before_thinking": time == readings.before_thinking,
                    **cosine.columns("cosine", limit=1),
                    "chance": 0.0,
                    "shared": shared["shared"],
                    "shared_low": shared["low"],
                    "shared_high": shared["high"],
                }


def rise_rows(curves: Mapping[str, Curve], readings: Readings) -> Iterator[Row]:
    """Yield each test of C1 and C2, for each pair of readings."""
    squared_length = curves["sentences"].squared_length()
    for pair in readings.pairs():
        ends = {}
        for view in ("joint", "sentences", "all_traces", "mentions", *CONTROL_OF, "by_place"):
            if view in curves:
                namings = curves[CONTROL_OF.get(view, view)].namings_at(*pair)
                ends[view] = [curves[view].cosines(time, namings) for time in pair]
        for control, view in CONTROL_OF.items():
            if control in ends:
                ends[f"{view}_less_{control}"] = [
                    plain.less(controlled)
                    for plain, controlled in zip(ends[view], ends[control], strict=True)
                ]
        for view in ("sentences", "by_place"):
            if curve := curves.get(view):
                namings = curve.namings_at(*pair)
                ends[f"{view}_shared"] = [curve.shared(t, namings, squared_length) for t in pair]
        when = {
            "first_timestamp": readings.timestamps[pair[0]],
            "last_timestamp": readings.timestamps[pair[1]],
            "from_before_thinking": pair[0] == readings.before_thinking,
        }
        for test, (first, last) in ends.items():
            yield from (when | row for row in _change_rows(test, first, last))


def rise_of_means(by_time: Sequence[Folds]) -> Iterator[Row]:
    """Yield the change from the first timestamp to the last, with the puzzles taken as fixed.

    Args:
        by_time: The folds at each timestamp, with the clean naming last. The clean naming of the
            first and the last is overwritten.
    """
    ends = (by_time[0] if len(by_time) > 1 else by_time[0].emptied(), by_time[-1])
    # Clean traces are short, so the target pools all the reported timestamps.
    clean_sums = np.sum([folds.sums[-1] for folds in by_time], axis=0)
    clean_counts = np.sum([folds.counts[-1] for folds in by_time], axis=0)
    for end in ends:
        end.sums[-1], end.counts[-1] = clean_sums, clean_counts
    grams = np.stack([gram_matrices(end).across_puzzles for end in ends])
    namings = np.flatnonzero(has_vectors(grams).all(axis=0)[:-1]).tolist()
    cosines = _without_each_naming(np.einsum("rncmc->rcnm", grams), namings)[0]
    first = Jackknifed(cosines[..., :1], len(namings), puzzles=0)
    last = Jackknifed(cosines[..., -1:], len(namings), puzzles=0)
    return _change_rows("means", first, last)


def _change_rows(test: str, first: Jackknifed, last: Jackknifed) -> Iterator[Row]:
    for index, change in enumerate(last.less(first).estimates()):
        levels = {"first": first.values[index, 0, 0], "last": last.values[index, 0, 0]}
        cells = change.columns("change", limit=2)
        yield {"measure": MEASURES[index], "test": test, **levels, **cells, "chance": 0.0}
