"""Stored activations as an analysis sees them. No other module of this package opens a file."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from frr.analysis.alignment import Trajectories
from frr.analysis.cross_puzzle import Folds
from frr.analysis.geometry import Array
from frr.analysis.reading import Reading
from frr.analysis.samples import Integers, Sample
from frr.base import CLEAN, KINDS, SWAPPED, Concept, Kind, is_obfuscated
from frr.representations.dump import DumpIndex, read_view, view_names
from frr.representations.mention_states import MentionStates, read_mention_states, stored_axes
from frr.representations.reduction import (
    FOLDS,
    Representations,
    centre,
    columns_of,
    fold_name,
    read_axes,
    read_representations,
)
from frr.representations.rereading import read_beginnings
from frr.representations.sampling import ViewName

ReadingT = TypeVar("ReadingT", bound=Reading)


class _Activations(Generic[ReadingT]):
    settings: ReadingT
    concepts: tuple[Concept, ...]

    @property
    def kinds(self) -> list[Kind]:
        """Those that have two concepts or more. Centring leaves nothing of a kind that has one."""
        return [kind for kind in KINDS if len(columns_of(self.concepts, kind)) > 1]

    def concepts_of(self, kind: Kind) -> list[Concept]:
        return [concept for concept in self.concepts if concept.kind == kind]


class MeanActivations(_Activations[ReadingT]):
    """Eq. 1 for each naming. It holds one layer at a time, so memory does not grow with depth."""

    def __init__(self, settings: ReadingT, files: Mapping[str, Path]) -> None:
        self.settings, self._files = settings, files
        first = next(iter(files.values()))
        self.timestamps, self.layers = read_axes(first, "depth")
        """The reported timestamps, and every stored layer."""
        self._over_time = read_axes(first, "time")[1]
        self._held: dict[tuple[int, int | None], dict[str, Representations]] = {}
        self.concepts = next(iter(self.at(self.layers[0]).values())).concepts

    def at(self, layer: int) -> dict[str, Representations]:
        """Uncentred means and counts, by naming. An analysis layer has them at every stride."""
        return self._read(layer)

    def _read(self, layer: int, fold: int | None = None) -> dict[str, Representations]:
        if (layer, fold) not in self._held:
            view: ViewName = "time" if layer in self._over_time else "depth"
            view = view if fold is None else fold_name(view, fold)
            self._held = {key: held for key, held in self._held.items() if key[0] == layer}
            self._held[layer, fold] = {
                name: read_representations(path, view, [layer])
                for name, path in self._files.items()
            }
        return self._held[layer, fold]

    def folds(self, layer: int, kind: Kind, timestamp: int, namings: Sequence[str] = ()) -> Folds:
        """Sums by fold of the puzzles: by default of the obfuscated namings, and then the clean."""
        if not namings:
            obfuscated = self.folds(layer, kind, timestamp, [*filter(is_obfuscated, self._files)])
            if CLEAN in self._files:
                return Folds.joined([obfuscated, self.folds(layer, kind, timestamp, [CLEAN])])
            return Folds.joined([obfuscated, Folds(*(one[:1] for one in obfuscated)).emptied()])
        stored = [[self._read(layer, fold)[name] for fold in range(FOLDS)] for name in namings]
        time, columns = stored[0][0].timestamps.index(timestamp), columns_of(self.concepts, kind)
        counts = np.array([[one.counts[time, columns] for one in each] for each in stored], "f4")
        means = np.array([[one.means[0, time, columns] for one in each] for each in stored])
        return Folds(np.nan_to_num(means) * counts[..., None], counts)

    def centred(self, layer: int, kind: Kind) -> Trajectories:
        """Eq. 2, for the concepts of one kind."""
        every = {naming: self.centred_in(naming, layer, kind) for naming in self._files}
        vectors = {naming: one for naming, one in every.items() if is_obfuscated(naming)}
        clean = every.get(CLEAN, np.full_like(next(iter(vectors.values())), np.nan))
        names = [concept.name for concept in self.concepts_of(kind)]
        timestamps = next(iter(self.at(layer).values())).timestamps
        return Trajectories(timestamps, [*vectors], names, np.stack([*vectors.values()], 1), clean)

    def centred_in(self, naming: str, layer: int, kind: Kind) -> Array:
        """The same in any one naming, as [timestamp, concept, width]."""
        means = self.at(layer)[naming].means[0]
        return centre(means, self.concepts)[:, columns_of(self.concepts, kind)]


class TraceActivations(_Activations[ReadingT]):
    """Each trace's sums and counts of spans, at the reported timestamps."""

    def __init__(
        self, settings: ReadingT, files: Mapping[str, Sequence[Path]], any_view: str = "bare"
    ) -> None:
        self.settings = settings
        self._files = {name: each for name, each in files.items() if not name.endswith(SWAPPED)}
        self._index = cache(lambda naming, spans: DumpIndex(read_view(self._files[naming], spans)))
        view = read_view([path for shards in self._files.values() for path in shards], any_view)
        self.concepts, self.timestamps = view.concepts, view.timestamps
        self.layers = view.layers
        """Layer 0 and the analysis layers, which every choice of spans has."""
        self.puzzles = 1 + max(
            int(self._index(naming, any_view).puzzles.max(initial=0)) for naming in self._files
        )

    def samples(self, layer: int, kind: Kind, spans: str = "depth") -> dict[str, Sample]:
        """By naming. `bare` spans lack the preceding token, and `single` is one span a trace."""
        stored = self.samples_on_disk(layer, kind, spans).items()
        times = range(len(self._index(next(iter(self._files)), spans).view.timestamps))
        return {
            naming: replace(one, sums=np.stack([one.sums[:, time] for time in times], axis=1))
            for naming, one in stored
        }

    def samples_on_disk(self, layer: int, kind: Kind, spans: str = "depth") -> dict[str, Sample]:
        """The same, with `sums` that give only `sums[:, time]`, and read it at each use."""
        columns, samples = columns_of(self.concepts, kind), {}
        for naming in self._files:
            index = self._index(naming, spans)
            counts = index.counts[..., columns].astype(np.float32)
            sums: Any = _SumsOnDisk(index, layer, columns)
            samples[naming] = Sample(index.puzzles, index.thinking_ends, counts, sums)
        return samples


class RereadActivations(TraceActivations[ReadingT]):
    """The same of a rereading, whose choices of spans are its views, with each trace's verdict."""

    def __init__(
        self,
        settings: ReadingT,
        files: Mapping[str, Sequence[Path]],
        correct: Mapping[str, Collection[tuple[int, int]]],
    ) -> None:
        super().__init__(settings, files, "joint")
        self._correct = correct
        self.views = view_names(next(iter(files.values()))[0])
        self._beginnings = {name: read_beginnings(each) for name, each in self._files.items()}
        starts = [start for start, _ in self._beginnings.values()]
        start = int(np.median(every)) if len(every := np.concatenate(starts)) else 0
        # In the files, the reading before the thinking comes first, wherever the prompt ends.
        self.timestamps = self.timestamps[1:]
        stored = {start: 0} | {timestamp: at for at, timestamp in enumerate(self.timestamps, 1)}
        self.reading_times = sorted(stored)
        """The reported timestamps, and among them the median one at which the thinking starts."""
        self._order = [stored[timestamp] for timestamp in self.reading_times]
        self.before_thinking = self.reading_times.index(start) if 0 in self._order else None
        """The index of that reading. It is None if a reported timestamp falls there."""

    def samples(self, layer: int, kind: Kind, spans: str = "joint") -> dict[str, Sample]:
        """By naming, in one view, at the reported timestamps."""
        return self._at_times(layer, kind, spans, range(1, len(self.timestamps) + 1))

    def samples_with_start(self, layer: int, kind: Kind, view: str) -> dict[str, Sample]:
        """The same at `reading_times`, which hold the reading before the thinking too."""
        return self._at_times(layer, kind, view, self._order)

    def _at_times(
        self, layer: int, kind: Kind, view: str, times: Sequence[int]
    ) -> dict[str, Sample]:
        return {
            naming: replace(one, counts=one.counts[:, times], sums=one.sums[:, times])
            for naming, one in super().samples(layer, kind, view).items()
        }

    def list_places(self, naming: str, kind: Kind) -> Integers:
        """For [trace, concept], its place in the order in which the prompt names them, or -1."""
        return self._beginnings[naming][1][:, columns_of(self.concepts, kind)]

    def solved(self, naming: str) -> NDArray[np.bool_]:
        """For each of the naming's traces, whether its answer is correct."""
        traces = read_view(self._files[naming], "joint").traces()
        return np.array([(one.puzzle, one.sample) in self._correct[naming] for one in traces], bool)


class MentionActivations(_Activations[ReadingT]):
    """The state at each mention. It reads one naming and layer at a time."""

    def __init__(self, settings: ReadingT, files: Mapping[str, Sequence[Path]]) -> None:
        self.settings, self._files = settings, files
        self.concepts, self.layers = stored_axes(next(iter(files.values()))[0])

    def of(self, naming: str, layer: int) -> MentionStates:
        return read_mention_states(self._files[naming], [layer])


class _SumsOnDisk:
    def __init__(self, index: DumpIndex, layer: int, columns: list[int]) -> None:
        self._index, self._layer, self._columns = index, layer, columns
        self.shape = (*index.counts.shape[:2], len(columns), index.view.width)

    def __getitem__(self, key: tuple[slice, int]) -> Array:
        traces, time = key
        return self._index.sums(time, self._layer, self._columns)[traces]
