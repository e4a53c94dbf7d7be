"""Eq. 1-3: pooling spans over traces, centring, and the mean across namings."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from frr.base import KINDS, Concept, Kind
from frr.engines.interface import Floats
from frr.representations.dump import CONCEPTS, DumpView
from frr.representations.sampling import Counts, ViewName
from frr.storage import migrations
from frr.storage.files import Provenance
from frr.storage.hdf5 import CHECKSUMS, CheckedArray, checksums_of, create_hdf5, open_hdf5

FOLDS = 4
"""Alignment compares different folds of the puzzles. A puzzle's fold is its number modulo this."""


def columns_of(concepts: Sequence[Concept], kind: Kind) -> list[int]:
    """Return the indices of the concepts of one kind."""
    return [index for index, concept in enumerate(concepts) if concept.kind == kind]


def concept_set_mean(vectors: Floats, concepts: Sequence[Concept]) -> Floats:
    """Replace each concept of [..., concept, width] by its kind's mean, which one NaN makes NaN."""
    means = np.empty_like(vectors)
    for kind in KINDS:
        if columns := columns_of(concepts, kind):
            means[..., columns, :] = vectors[..., columns, :].mean(axis=-2, keepdims=True)
    return means


def centre(vectors: Floats, concepts: Sequence[Concept]) -> Floats:
    """Centre the vectors (Eq. 2), for actions and predicates separately."""
    return vectors - concept_set_mean(vectors, concepts)


def cross_naming_mean(centred: Sequence[Floats]) -> Floats:
    """Return the mean of several namings' centred vectors (Eq. 3)."""
    return np.asarray(np.mean(centred, axis=0), np.float32)


@dataclass(frozen=True)
class Representations:
    """One naming's mean span for each concept (Eq. 1). A concept with no mention is NaN."""

    concepts: tuple[Concept, ...]
    timestamps: tuple[int, ...]
    layers: tuple[int, ...]
    means: Floats
    """[layer, timestamp, concept, width]"""
    counts: Counts
    """The number of spans, as [timestamp, concept]."""
    traces: Counts
    """For each timestamp, how many traces have a span."""
    puzzles: tuple[int, ...]
    """The puzzle of each trace."""
    concept_traces: Counts
    """How many traces have a span, as [timestamp, concept]."""

    def scarcest_concept(self, timestamp: int, kinds: Collection[Kind]) -> tuple[str, int]:
        """Return the concept whose vector comes from the fewest traces, and that number."""
        traces = self.concept_traces[self.timestamps.index(timestamp)]
        counts = {
            c.name: int(n) for c, n in zip(self.concepts, traces, strict=True) if c.kind in kinds
        }
        return min(counts.items(), key=lambda item: item[1])

    def at(self, layers: Sequence[int], timestamp: int) -> Floats:
        """Return the means at one timestamp, as [layer, concept, width]."""
        rows = [self.layers.index(layer) for layer in layers]
        return self.means[rows, self.timestamps.index(timestamp)]


def pool_traces(
    view: DumpView, chosen: Collection[tuple[int, int]] | None = None
) -> Representations:
    """Average the spans (Eq. 1) of all traces, or only of the `chosen` (puzzle, sample) pairs.

    Every span weighs the same, whichever trace it is in. Only one trace is in memory at a time.
    """
    cells = (len(view.timestamps), len(view.concepts))
    sums = np.zeros((*cells, len(view.layers), view.width), np.float64)
    counts, concept_traces = np.zeros(cells, np.int32), np.zeros(cells, np.int32)
    traces = np.zeros(len(view.timestamps), np.int32)
    puzzles = []
    for trace in view.traces():
        if chosen is None or (trace.puzzle, trace.sample) in chosen:
            sums[trace.counts > 0] += trace.sums()
            counts += trace.counts
            traces += trace.counts.any(axis=1)
            concept_traces += trace.counts > 0
            puzzles.append(trace.puzzle)
    sums /= np.where(counts, counts, np.nan)[..., None, None]
    means = np.moveaxis(sums, 2, 0).astype(np.float32)
    axes = (view.concepts, view.timestamps, view.layers)
    return Representations(*axes, means, counts, traces, tuple(puzzles), concept_traces)


def fold_name(view: ViewName, fold: int) -> ViewName:
    """Return the name under which a view's means over one fold of the puzzles are stored."""
    return f"{view}_fold_{fold}"


def pool_folds(view: DumpView) -> Iterator[tuple[ViewName, Representations]]:
    """Yield the means (Eq. 1) of each fold of the puzzles, then of all. Sums are read once."""
    traces = [(trace.puzzle, trace.sample) for trace in view.traces()]
    sums: Any = 0
    totals: dict[str, Any] = dict.fromkeys(("counts", "traces", "concept_traces"), 0)
    for fold in range(FOLDS):
        part = pool_traces(view, {one for one in traces if one[0] % FOLDS == fold})
        yield fold_name(view.name, fold), part
        sums += np.nan_to_num(part.means) * part.counts[..., None]
        for name in totals:
            totals[name] += getattr(part, name)
    sums /= np.where(totals["counts"], totals["counts"], np.nan)[..., None]
    puzzles = tuple(puzzle for puzzle, _ in traces)
    yield view.name, replace(part, means=sums.astype(np.float32), puzzles=puzzles, **totals)


def write_representations(
    path: Path, provenance: Provenance, views: Iterable[tuple[ViewName, Representations]]
) -> None:
    """Write a representations file, with a group for each view."""
    with create_hdf5(path, "representations", provenance) as file:
        for name, view in views:
            fields = vars(view).copy()
            file.attrs["concepts"] = CONCEPTS.dump_json(fields.pop("concepts")).decode()
            fields["means" + CHECKSUMS] = checksums_of(np.ascontiguousarray(view.means))
            file.create_group(name).update(fields)


def read_axes(path: Path, view: ViewName) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return the timestamps and the layers of a view."""
    with open_hdf5(path, "representations") as file:
        return tuple(file[view]["timestamps"][:].tolist()), tuple(file[view]["layers"][:].tolist())


def read_representations(
    path: Path, view: ViewName = "depth", layers: Sequence[int] | None = None
) -> Representations:
    """Read one view of a representations file, at the given layers or by default at all."""
    timestamps, stored = read_axes(path, view)
    wanted = stored if layers is None else tuple(layers)
    with open_hdf5(path, "representations") as file:
        group, means = file[view], CheckedArray(file[view], "means")
        return Representations(
            concepts=CONCEPTS.validate_json(file.attrs["concepts"]),
            timestamps=timestamps,
            layers=wanted,
            means=np.stack([means[stored.index(layer)] for layer in wanted]),
            counts=group["counts"][:],
            traces=group["traces"][:],
            puzzles=tuple(group["puzzles"][:].tolist()),
            concept_traces=migrations.concept_traces(group),
        )
