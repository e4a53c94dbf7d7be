"""The rise in alignment without any control, with the namings treated as a sample."""

from itertools import product

from frr.analysis.activations import MeanActivations
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.rises import rise_of_means


def _measure(activations: MeanActivations[Reading]) -> Tables:
    rows = []
    for layer, kind in product(activations.settings.layers, activations.kinds):
        by_time = [activations.folds(layer, kind, time) for time in activations.timestamps]
        rows += [{"kind": kind, "layer": layer, **row} for row in rise_of_means(by_time)]
    return {"rise_of_means": rows}


RISE_OF_MEANS = Analysis(
    "measure_rise_of_means",
    _measure,
    version=2,
    keys=("measure", "test"),
    tables={"rise_of_means": "How much alignment changes over all mentions, without any control."},
)
