"""The baseline of `controls_time`: the controls on plain means, with all sums in memory.

It takes a bootstrap over puzzles. Only its column `inclusive`, the paper's measure, equals frr's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import scipy  # Loads scipy.stats, which is slow, only on use.

from benchmarks import plain_measures
from frr.analysis import geometry
from frr.analysis.alignment import Row
from frr.analysis.geometry import Array
from frr.analysis.samples import Sample, equal_counts, fixed_cohort
from frr.base import derive_seed
from frr.representations.dump import DumpView

Spans = Literal["depth", "bare", "single"]


def read_sample(view: DumpView, layer: int, columns: list[int]) -> Sample:
    puzzles, ends, counts, sums = [], [], [], []
    for trace in view.traces():
        dense = np.zeros((*trace.counts.shape, view.width), np.float32)
        dense[trace.counts > 0] = trace.sums(view.layers.index(layer))
        puzzles.append(trace.puzzle)
        ends.append(trace.thinking_end)
        counts.append(trace.counts[:, columns])
        sums.append(dense[:, columns])
    shape = (len(puzzles), len(view.timestamps), len(columns))
    return Sample(
        np.array(puzzles, np.int64),
        np.array(ends, np.int64),
        np.array(counts, np.float32).reshape(shape),
        np.array(sums, np.float32).reshape(*shape, view.width),
    )


@dataclass(frozen=True)
class Variant:
    """One way to measure alignment."""

    name: str
    samples: Sequence[Sample]
    clean: Sample | None
    groups: Array
    """Concepts are centred and shuffled within their group. One that is alone is left out."""
    standardise: bool = False

    @property
    def compared(self) -> Any:
        return (self.groups[:, None] == self.groups).sum(axis=1) > 1

    def centred(self, samples: Sequence[Sample], times: Sequence[int], weights: Array) -> Array:
        """[resample, naming, concept, width]"""
        vectors = np.stack(
            [plain_measures.means(sample, times, weights) for sample in samples], axis=1
        )
        for group in np.unique(self.groups):
            members = self.groups == group
            vectors[:, :, members] -= vectors[:, :, members].mean(axis=2, keepdims=True)
        vectors = vectors[:, :, self.compared]
        if self.standardise:
            spread = np.sqrt((vectors**2).mean(axis=(1, 2), keepdims=True))
            vectors /= np.where(spread > 0, spread, 1)
        return vectors


def _variants(
    load: Callable[[Spans], tuple[list[Sample], Sample | None]],
    arities: Array,
    last_timestamp: int,
    rng: np.random.Generator,
) -> Iterator[Variant]:
    together = np.zeros_like(arities)
    samples, clean = load("depth")
    yield Variant("none", samples, clean, together)
    yield Variant("fixed_cohort", fixed_cohort(samples, last_timestamp), clean, together)
    yield Variant("same_argument_count", samples, clean, arities)
    yield Variant("standardised", samples, None, together, standardise=True)
    yield Variant("no_preceding_token", *load("bare"), together)
    samples, clean = load("single")
    yield Variant("equal_counts", equal_counts(samples, rng), clean, together)


def control_rows(
    load: Callable[[Spans], tuple[list[Sample], Sample | None]],
    arities: Sequence[int],
    timestamps: Sequence[int],
    puzzles: int,
    resamples: int,
    permutations: int,
    seed: int,
) -> tuple[list[Row], list[Row]]:
    """Alignment under each control at each timestamp, and its change from the first to the last.

    `load` gives the obfuscated namings' samples and the clean one, for a choice of spans.
    """
    rng = np.random.default_rng(derive_seed(seed))
    # The first row is the sample itself. Exponential weights never drop a rare concept.
    weights = np.vstack([np.ones(puzzles), rng.exponential(size=(resamples, puzzles))], dtype="f4")
    levels, changes = [], []
    variants = _variants(load, np.array(arities, float), timestamps[-1], rng)
    for variant in variants:
        for time, timestamp in enumerate(timestamps):
            level = _level(variant, time, weights, permutations, rng)
            levels.append({"control": variant.name, "timestamp": timestamp, **level})
        span = {"first_timestamp": timestamps[0], "last_timestamp": timestamps[-1]}
        for change in _changes(variant, len(timestamps), weights, permutations, rng):
            changes.append({"control": variant.name, **span, **change})
    return levels, changes


def _interval(values: Array, traces: int) -> tuple[float, float]:
    """95%, around the estimate in `values[0]`.

    Resampling adds noise, which shrinks every cosine, so percentiles would sit too low.
    """
    margin = scipy.stats.t.ppf(0.975, traces - 1) * values[1:].std(ddof=1) if traces > 1 else np.nan
    return float(values[0] - margin), float(values[0] + margin)


def _usable(variant: Variant, *times: int) -> list[Sample]:
    whole = [sample for sample in variant.samples if sample.sparsest_cell(times)]
    return whole if variant.compared.any() else []


def _level(
    variant: Variant, time: int, weights: Array, permutations: int, rng: np.random.Generator
) -> Row:
    samples = _usable(variant, time)
    traces = min((sample.traces(time) for sample in samples), default=0)
    row = dict.fromkeys(("inclusive", "leave_one_out", "low", "high"), np.nan)
    row |= {"inclusive_low": np.nan, "inclusive_high": np.nan}
    row |= {"p_permutation": np.nan, "ceiling": np.nan, "namings": len(samples), "traces": traces}
    if len(samples) > 1:
        vectors = variant.centred(samples, [time], weights)
        cosines = plain_measures.leave_one_out(vectors)[0]
        row["leave_one_out"], (row["low"], row["high"]) = cosines[0], _interval(cosines, traces)
        inclusive = geometry.same_and_different(vectors, vectors.mean(axis=1, keepdims=True))[0]
        row["inclusive"] = float(inclusive[0].mean())
        row["inclusive_low"], row["inclusive_high"] = _interval(inclusive.mean(axis=1), traces)
        groups = variant.groups[variant.compared]
        row["p_permutation"] = plain_measures.permutation_p(vectors[0], permutations, rng, groups)
        row["ceiling"] = _reliability(variant, samples, time, weights[:1], rng)
    return row


def _reliability(
    variant: Variant, samples: Sequence[Sample], time: int, weights: Array, rng: np.random.Generator
) -> float:
    """What `pairwise` would be if namings differed only by sampling noise."""
    splits = [plain_measures.halves(sample, rng) for sample in samples]
    pairs = [pair for pair in splits if all(half.sparsest_cell([time]) for half in pair)]
    if not pairs:
        return np.nan
    first, second = (variant.centred(side, [time], weights) for side in zip(*pairs, strict=True))
    agreement = max(float(geometry.same_and_different(first, second)[0].mean()), 0)
    return 2 * agreement / (1 + agreement)  # Spearman-Brown, from half the traces to all


def _changes(
    variant: Variant, times: int, weights: Array, permutations: int, rng: np.random.Generator
) -> Iterator[Row]:
    """Over the namings that have data at both ends, so that both ends are the same measure."""
    ends = (0, times - 1)
    samples = _usable(variant, *ends) if times > 1 else []
    traces = min((sample.traces(time) for sample in samples for time in ends), default=0)
    measures = {name: np.full((2, 3), np.nan) for name in ("leave_one_out", "different", "clean")}
    p_last = np.nan
    if len(samples) > 1:
        vectors = np.stack([variant.centred(samples, [time], weights) for time in ends])
        measures["leave_one_out"], measures["different"] = plain_measures.leave_one_out(vectors)
        groups = variant.groups[variant.compared]
        p_last = plain_measures.permutation_p(vectors[1, 0], permutations, rng, groups)
        if variant.clean is not None:
            # Clean traces are short, so the target is fixed: all their reported timestamps.
            target = variant.centred([variant.clean], range(times), weights)[:, 0]
            measures["clean"] = geometry.same_and_different(vectors.sum(axis=2), target)[0]
    for measure, (first, last) in measures.items():
        low, high = _interval(last - first, traces)
        yield {
            "measure": measure,
            "first": float(first[0]),
            "last": float(last[0]),
            "change": float(last[0] - first[0]),
            "low": low,
            "high": high,
            "last_low": _interval(last, traces)[0],
            "p_permutation": p_last if measure == "leave_one_out" else np.nan,
            "namings": len(samples),
            "traces": traces,
        }
