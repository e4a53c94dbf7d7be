"""Alignment under each control, with intervals over traces, and its change over the thinking."""

from collections import defaultdict
from functools import partial

from frr.analysis.activations import TraceActivations
from frr.analysis.alignment import Row
from frr.analysis.controls import Spans, control_rows
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.samples import Sample
from frr.base import CLEAN, Kind, derive_seed
from frr.jobs.progress import Progress

_TABLES = ("alignment_controls", "alignment_change")


def _control(activations: TraceActivations[Reading]) -> Tables:
    settings = activations.settings

    def load(layer: int, kind: Kind, spans: Spans) -> tuple[list[Sample], Sample | None]:
        samples = activations.samples_on_disk(layer, kind, spans)
        clean = samples.pop(CLEAN, None)
        return list(samples.values()), clean

    tables: dict[str, list[Row]] = defaultdict(list)
    progress = Progress("layers", len(activations.layers))
    for layer in activations.layers:
        for kind in activations.kinds:
            found = control_rows(
                partial(load, layer, kind),
                [concept.arity for concept in activations.concepts_of(kind)],
                activations.timestamps,
                activations.puzzles,
                settings.statistics.resamples,
                settings.statistics.permutations,
                derive_seed(settings.seed, layer, kind),
            )
            for name, rows in zip(_TABLES, found, strict=True):
                tables[name] += [{"kind": kind, "layer": layer, **row} for row in rows]
        progress.advance()
    return tables


CONTROLS = Analysis(
    "control_alignment",
    _control,
    tables=dict.fromkeys(_TABLES, ""),
    reads="dumps",
    version=2,
    keys=("control", "measure"),
    minutes=120,
)
