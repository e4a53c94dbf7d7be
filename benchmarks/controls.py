"""`control_alignment` at the paper's size, beside its plain implementation. It loads no torch."""

from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from benchmarks import plain_controls
from benchmarks.processes import in_fresh_process
from frr.analysis import controls
from frr.analysis.activations import TraceActivations
from frr.analysis.reading import Reading
from frr.analysis.samples import Sample
from frr.base import CLEAN, Kind
from frr.representations.dump import read_view
from frr.representations.reduction import columns_of

_BOOTSTRAP_RESAMPLES = 200
"""A bootstrap needs many more resamples than a jackknife needs folds."""


def time_controls(settings: Reading, dumps: list[Path]) -> tuple[float, float]:
    """Our seconds and the baseline's."""
    ours, theirs = (in_fresh_process(_tables, settings, dumps, plain) for plain in (False, True))
    # `equal_counts` draws its spans at random.
    ours_same, theirs_same = (one[0].query("control != 'equal_counts'") for one in (ours, theirs))
    pd.testing.assert_series_equal(ours_same["inclusive"], theirs_same["inclusive"], atol=1e-5)
    print(f"controls_time: `inclusive` agrees. Memory is {ours[2]:.2f} against {theirs[2]:.2f} GB")
    return ours[1], theirs[1]


def _tables(settings: Reading, dumps: list[Path], plain: bool) -> pd.DataFrame:
    activations = TraceActivations(settings, dict.fromkeys(settings.namings, dumps))

    def load(layer: int, kind: Kind, spans: str) -> tuple[list[Sample], Sample | None]:
        if plain:
            columns = columns_of(activations.concepts, kind)
            read = partial(plain_controls.read_sample, layer=layer, columns=columns)
            samples = {naming: read(read_view(dumps, spans)) for naming in settings.namings}
        else:
            samples = activations.samples_on_disk(layer, kind, spans)
        clean = samples.pop(CLEAN)
        return list(samples.values()), clean

    resamples = _BOOTSTRAP_RESAMPLES if plain else settings.statistics.resamples
    rows, sizes = [], (resamples, settings.statistics.permutations)
    for layer, kind in product(activations.layers, activations.kinds):
        arities = [concept.arity for concept in activations.concepts_of(kind)]
        levels, changes = (plain_controls if plain else controls).control_rows(
            partial(load, layer, kind),
            arities,
            activations.timestamps,
            activations.puzzles,
            *sizes,
            0,
        )
        rows += levels + changes
    return pd.DataFrame(rows)
