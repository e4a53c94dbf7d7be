"""The rise in alignment with no control, with the namings taken as a sample."""

from itertools import product

from frr.analysis.activations import MeanActivations
from frr.analysis.cross_puzzle import Folds
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.rises import rise_of_means


def _measure(activations: MeanActivations[Reading]) -> Tables:
    rows = []
    for layer, kind in product(activations.settings.layers, activations.kinds):
        every = [activations.folds(layer, kind, time) for time in activations.timestamps]
        # Clean traces are short, so the target pools all the reported timestamps.
        cleans = Folds.joined([Folds(one.sums[-1:], one.counts[-1:]) for one in every])
        clean = Folds(*(array.sum(axis=0, keepdims=True) for array in cleans))
        first, last = (Folds(one.sums[:-1], one.counts[:-1]) for one in (every[0], every[-1]))
        ends = (first if len(every) > 1 else first.emptied(), last)
        found = rise_of_means(*(Folds.joined([end, clean]) for end in ends))
        rows += [{"kind": kind, "layer": layer, **row} for row in found]
    return {"rise_of_means": rows}


RISE_OF_MEANS = Analysis(
    "measure_rise_of_means",
    _measure,
    version=2,
    keys=("measure", "test"),
    tables={"rise_of_means": "The change in alignment over all mentions, with no control."},
)
