"""The stored activations that an analysis receives. No other module here opens a file."""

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
from frr.representations.mention_states import MENTIONS, MentionStates, read_mention_states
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
        """Which of "action" and "predicate" have two concepts or more, as centring needs."""
        return [kind for kind in KINDS if len(columns_of(self.concepts, kind)) > 1]

    def concepts_of(self, kind: Kind) -> list[Concept]:
        """Return the concepts of one kind, in the order of the arrays' concept axis.

        Args:
            kind: "action" or "predicate".
        """
        return [concept for concept in self.concepts if concept.kind == kind]


class MeanActivations(_Activations[ReadingT]):
    """Each naming's mean vector for each concept (Eq. 1).

    An `Analysis` receives this by default. Only one layer is held at a time, so memory does not
    grow with the model's depth. Loop over layers first, to read each only once.

    Attributes:
        timestamps: The reported timestamps.
        layers: Every stored layer.
        concepts: The family's concepts.
        settings: The model, family, namings, analysis layers and seed.

    Example:
        def measure(activations):
            layer, timestamp = activations.layers[-1], activations.timestamps[-1]
            vectors, _clean = activations.centred(layer, "action").at(timestamp)
            return {"norms": [{"norm": np.linalg.norm(vectors, axis=-1).mean()}]}
    """

    def __init__(self, settings: ReadingT, files: Mapping[str, Path]) -> None:
        self.settings = settings
        self._files = files
        first = next(iter(files.values()))
        self.timestamps, self.layers = read_axes(first, "depth")
        self._layers_over_time = read_axes(first, "time")[1]
        self._means: dict[int, dict[str, Representations]] = {}
        self._folds: dict[int, dict[int, Folds]] = {}
        self.concepts = next(iter(self.at(self.layers[0]).values())).concepts

    def at(self, layer: int) -> dict[str, Representations]:
        """Return each naming's uncentred means and counts of spans.

        Args:
            layer: One of `layers`. An analysis layer has a timestamp at every stride, and other
                layers have the reported ones, unless the study sets `full_grid`.
        """
        if layer not in self._means:
            self._means.clear()
            self._means[layer] = {
                naming: read_representations(path, self._view_of(layer), [layer])
                for naming, path in self._files.items()
            }
        return self._means[layer]

    def folds(self, layer: int, kind: Kind, timestamp: int, namings: Sequence[str] = ()) -> Folds:
        """Return the spans summed within each fold of the puzzles, as new arrays.

        Args:
            layer: One of `layers`.
            kind: "action" or "predicate".
            timestamp: A timestamp that is stored at this layer.
            namings: The namings to return, in order. The default is the obfuscated namings followed
                by the clean one, which is all zeros if the study lacks it.
        """
        if layer not in self._folds:
            self._folds.clear()
            self._folds[layer] = self._read_folds(layer)
        stored, columns = list(self._files), columns_of(self.concepts, kind)
        rows = [stored.index(naming) for naming in namings or filter(is_obfuscated, stored)]
        if not namings:
            rows.append(stored.index(CLEAN) if CLEAN in stored else -1)
        cells = np.ix_(rows, range(FOLDS), columns)
        sums, counts = self._folds[layer][timestamp]
        return Folds(sums[cells], counts[cells])

    def centred(self, layer: int, kind: Kind) -> Trajectories:
        """Return the centred vectors (Eq. 2) at every timestamp that a layer has.

        Args:
            layer: One of `layers`.
            kind: "action" or "predicate".
        """
        columns = columns_of(self.concepts, kind)
        every = {
            naming: centre(stored.means[0], self.concepts)[:, columns]
            for naming, stored in self.at(layer).items()
        }
        namings = [naming for naming in every if is_obfuscated(naming)]
        obfuscated = np.stack([every[naming] for naming in namings], axis=1)
        clean = every.get(CLEAN, np.full_like(every[namings[0]], np.nan))
        names = [concept.name for concept in self.concepts_of(kind)]
        timestamps = self.at(layer)[namings[0]].timestamps
        return Trajectories(timestamps, namings, names, obfuscated, clean)

    def _view_of(self, layer: int) -> ViewName:
        return "time" if layer in self._layers_over_time else "depth"

    def _read_folds(self, layer: int) -> dict[int, Folds]:
        """Return each timestamp's folds. An extra, empty naming stands in for a missing `clean`."""
        first = next(iter(self.at(layer).values()))
        shape = (len(first.timestamps), len(self._files) + 1, FOLDS, *first.means.shape[2:])
        sums, counts = np.zeros(shape, np.float32), np.zeros(shape[:-1], np.float32)
        for row, path in enumerate(self._files.values()):
            for fold in range(FOLDS):
                part = read_representations(path, fold_name(self._view_of(layer), fold), [layer])
                counts[:, row, fold] = part.counts
                sums[:, row, fold] = np.nan_to_num(part.means[0]) * counts[:, row, fold, :, None]
        return dict(zip(first.timestamps, map(Folds, sums, counts), strict=True))


class TraceActivations(_Activations[ReadingT]):
    """Each trace's sums and counts of spans, at the reported timestamps.

    An `Analysis` with `reads="dumps"` receives this. Swapped namings are left out.

    Attributes:
        timestamps: The reported timestamps.
        layers: Layer 0 and the analysis layers, which every choice of `spans` has.
        puzzles: One more than the highest puzzle number.

    Example:
        def measure(activations):
            samples = activations.samples(activations.layers[-1], "action")
            rows = [{"naming": name, "spans": one.counts.sum()} for name, one in samples.items()]
            return {"span_counts": rows}
    """

    def __init__(
        self, settings: ReadingT, files: Mapping[str, Sequence[Path]], any_view: str = "bare"
    ) -> None:
        self.settings = settings
        self._files = {name: each for name, each in files.items() if not name.endswith(SWAPPED)}
        self._index = cache(lambda naming, spans: DumpIndex(read_view(self._files[naming], spans)))
        view = read_view([path for shards in self._files.values() for path in shards], any_view)
        self.concepts = view.concepts
        self.timestamps = view.timestamps
        self.layers = view.layers
        self.puzzles = 1 + max(
            int(self._index(naming, any_view).puzzles.max(initial=0)) for naming in self._files
        )

    def samples(self, layer: int, kind: Kind, spans: str = "depth") -> dict[str, Sample]:
        """Return each naming's sums and counts, loaded into memory.

        Args:
            layer: One of `layers`.
            kind: "action" or "predicate".
            spans: "depth" for all spans, "bare" for spans without the preceding token, or "single"
                for only each concept's last span in a trace's window.
        """
        samples = {}
        for naming, sample in self.samples_on_disk(layer, kind, spans).items():
            by_time = [sample.sums[:, time] for time in range(sample.counts.shape[1])]
            samples[naming] = replace(sample, sums=np.stack(by_time, axis=1))
        return samples

    def samples_on_disk(self, layer: int, kind: Kind, spans: str = "depth") -> dict[str, Sample]:
        """Return what `samples` does, for the same arguments, but leave the sums on disk.

        The sums can only be indexed as `sums[:, time]`, and each such use reads the files.
        """
        columns = columns_of(self.concepts, kind)
        samples = {}
        for naming in self._files:
            index = self._index(naming, spans)
            counts = index.counts[..., columns].astype(np.float32)
            sums: Any = _SumsOnDisk(index, layer, columns)
            samples[naming] = Sample(index.puzzles, index.thinking_ends, counts, sums)
        return samples


class RereadActivations(TraceActivations[ReadingT]):
    """Each trace's sums and counts in each view of a rereading, and whether it was solved.

    An `Analysis` with `reads="rereadings"` receives this.

    Attributes:
        views: The names of the stored views, such as "joint", "sentences" and "placebo".
        timestamps: The reported timestamps.
        reading_times: The reported timestamps and the median start of the thinking, sorted.
        before_thinking: The index of that start in `reading_times`, or None if it equals a reported
            timestamp.

    Example:
        def measure(activations):
            samples = activations.samples(activations.layers[-1], "action", "sentences")
            rows = [
                {"naming": name, "spans": one.counts[activations.solved(name)].sum()}
                for name, one in samples.items()
            ]
            return {"solved_spans": rows}
    """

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
        starts = np.concatenate([own for own, _ in self._beginnings.values()])
        start = int(np.median(starts)) if len(starts) else 0
        # In the files, the reading before the thinking comes first, wherever the prompt ends.
        self.timestamps = self.timestamps[1:]
        stored = {start: 0} | {timestamp: at for at, timestamp in enumerate(self.timestamps, 1)}
        self.reading_times = sorted(stored)
        self._order = [stored[timestamp] for timestamp in self.reading_times]
        self.before_thinking = self.reading_times.index(start) if 0 in self._order else None

    def samples(self, layer: int, kind: Kind, spans: str = "joint") -> dict[str, Sample]:
        """Return each naming's sums and counts at the reported timestamps.

        Args:
            layer: One of `layers`.
            kind: "action" or "predicate".
            spans: One of `views`.
        """
        return self._at_times(layer, kind, spans, range(1, len(self.timestamps) + 1))

    def samples_with_start(self, layer: int, kind: Kind, view: str) -> dict[str, Sample]:
        """Return what `samples` does, but at `reading_times`, which include the prompt's end.

        Args:
            layer: One of `layers`.
            kind: "action" or "predicate".
            view: One of `views`.
        """
        return self._at_times(layer, kind, view, self._order)

    def _at_times(
        self, layer: int, kind: Kind, view: str, times: Sequence[int]
    ) -> dict[str, Sample]:
        return {
            naming: replace(one, counts=one.counts[:, times], sums=one.sums[:, times])
            for naming, one in super().samples(layer, kind, view).items()
        }

    def list_places(self, naming: str, kind: Kind) -> Integers:
        """Return each concept's rank in the order in which a prompt first names the concepts.

        The result is [trace, concept], with -1 for a concept that the prompt does not name.

        Args:
            naming: The naming's name.
            kind: "action" or "predicate".
        """
        return self._beginnings[naming][1][:, columns_of(self.concepts, kind)]

    def solved(self, naming: str) -> NDArray[np.bool_]:
        """Return whether each trace's answer is correct, in the order of `samples`.

        Args:
            naming: The naming's name.
        """
        traces = read_view(self._files[naming], "joint").traces()
        return np.array([(one.puzzle, one.sample) in self._correct[naming] for one in traces], bool)


class MentionActivations(_Activations[ReadingT]):
    """The unpooled state at each mention, read one naming and layer at a time.

    An `Analysis` with `reads="mention_states"` receives this.

    Example:
        def measure(activations):
            labels, states = activations.of("clean", activations.layers[-1])
            norms = np.linalg.norm(states[:, 0], axis=-1)
            return {"norms": pd.DataFrame({"concept": labels["concept"], "norm": norms})}
    """

    def __init__(self, settings: ReadingT, files: Mapping[str, Sequence[Path]]) -> None:
        self.settings = settings
        self._files = files
        view = read_view(next(iter(files.values()))[:1], MENTIONS)
        self.concepts, self.layers = view.concepts, view.layers

    def of(self, naming: str, layer: int) -> MentionStates:
        """Return the labels of a naming's mentions, and their states as [mention, 1, width].

        Args:
            naming: One of `settings.namings`.
            layer: One of `layers`.
        """
        return read_mention_states(self._files[naming], [layer])


class _SumsOnDisk:
    """A stand-in for `Sample.sums` that reads one timestamp from disk when it is indexed."""

    def __init__(self, index: DumpIndex, layer: int, columns: list[int]) -> None:
        self._index, self._layer, self._columns = index, layer, columns
        self.shape = (*index.counts.shape[:2], len(columns), index.view.width)

    def __getitem__(self, key: tuple[slice, int]) -> Array:
        traces, time = key
        return self._index.sums(time, self._layer, self._columns)[traces]
