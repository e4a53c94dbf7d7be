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
    return [index for index, concept in enumerate(concepts) if concept.kind == kind]


def concept_set_mean(vectors: Floats, concepts: Sequence[Concept]) -> Floats:
    """For each concept of [..., concept, width], the mean over its kind. Missing if any is."""
    means = np.empty_like(vectors)
    for kind in KINDS:
        if columns := columns_of(concepts, kind):
            means[..., columns, :] = vectors[..., columns, :].mean(axis=-2, keepdims=True)
    return means


def centre(vectors: Floats, concepts: Sequence[Concept]) -> Floats:
    """Eq. 2, for actions and predicates separately."""
    return vectors - concept_set_mean(vectors, concepts)


def cross_naming_mean(centred: Sequence[Floats]) -> Floats:
    """Eq. 3."""
    return np.asarray(np.mean(centred, axis=0), np.float32)


@dataclass(frozen=True)
class Representations:
    """Eq. 1 for one naming. A concept with no mention is NaN."""

    concepts: tuple[Concept, ...]
    timestamps: tuple[int, ...]
    layers: tuple[int, ...]
    means: Floats
    """[layer, timestamp, concept, width]"""
    counts: Counts
    """Spans, as [timestamp, concept]."""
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
        """[layer, concept, width]"""
        rows = [self.layers.index(layer) for layer in layers]
        return self.means[rows, self.timestamps.index(timestamp)]


def pool_traces(
    view: DumpView, chosen: Collection[tuple[int, int]] | None = None
) -> Representations:
    """Eq. 1 over all traces, or over each chosen (puzzle, sample).

    Every span weighs the same, whichever trace it is in. Holds one trace at a time.
    """
    cells = (len(view.timestamps), len(view.concepts))
    sums = np.zeros((*cells, len(view.layers), view.width), np.float64)
    counts, traces, used = np.zeros(cells, np.int32), np.zeros(cells[0], np.int32), []
    concept_traces = np.zeros(cells, np.int32)
    for trace in view.traces():
        if chosen is None or (trace.puzzle, trace.sample) in chosen:
            sums[trace.counts > 0] += trace.sums()
            counts += trace.counts
            traces += trace.counts.any(axis=1)
            concept_traces += trace.counts > 0
            used.append(trace.puzzle)
    sums /= np.where(counts, counts, np.nan)[..., None, None]
    means = np.moveaxis(sums, 2, 0).astype(np.float32)
    return Representations(
        view.concepts,
        view.timestamps,
        view.layers,
        means,
        counts,
        traces,
        tuple(used),
        concept_traces,
    )


def fold_name(view: ViewName, fold: int) -> ViewName:
    """Return the name under which a view's means over one fold of the puzzles are stored."""
    return f"{view}_fold_{fold}"


def pool_folds(view: DumpView) -> Iterator[tuple[ViewName, Representations]]:
    """Yield Eq. 1 over each fold of the puzzles, and then over all. Each trace is read once."""
    traces = [(trace.puzzle, trace.sample) for trace in view.traces()]
    totals: dict[str, Any] = dict.fromkeys(("means", "counts", "traces", "concept_traces"), 0)
    for fold in range(FOLDS):
        part = pool_traces(view, {one for one in traces if one[0] % FOLDS == fold})
        yield fold_name(view.name, fold), part
        sums = np.nan_to_num(part.means) * part.counts[..., None]
        for name in totals:
            totals[name] += sums if name == "means" else getattr(part, name)
    totals["means"] /= np.where(totals["counts"], totals["counts"], np.nan)[..., None]
    totals["means"] = totals["means"].astype(np.float32)
    yield view.name, replace(part, **totals, puzzles=tuple(puzzle for puzzle, _ in traces))


def write_representations(
    path: Path, provenance: Provenance, views: Iterable[tuple[ViewName, Representations]]
) -> None:
    with create_hdf5(path, "representations", provenance) as file:
        for name, view in views:
            fields = vars(view).copy()
            file.attrs["concepts"] = CONCEPTS.dump_json(fields.pop("concepts")).decode()
            fields["means" + CHECKSUMS] = checksums_of(np.ascontiguousarray(view.means))
            file.create_group(name).update(fields)


def read_axes(path: Path, view: ViewName) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The timestamps and the layers of a view."""
    with open_hdf5(path, "representations") as file:
        return tuple(file[view]["timestamps"][:].tolist()), tuple(file[view]["layers"][:].tolist())


def read_representations(
    path: Path, view: ViewName = "depth", layers: Sequence[int] | None = None
) -> Representations:
    """Only the given layers are read, if any are given."""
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
