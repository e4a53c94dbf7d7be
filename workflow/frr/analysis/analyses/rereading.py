"""Alignment in each view of a rereading, and the tests that C1 and C2 rest on."""

from itertools import product

import pandas as pd

from frr.analysis.activations import RereadActivations
from frr.analysis.alignment import Row
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.rises import Readings, ViewSamples, by_place, curves_of, level_rows, rise_rows
from frr.base import CLEAN

_NO_TESTS = pd.DataFrame(columns=["kind", "layer", "measure", "test"])


def _measure(activations: RereadActivations[Reading]) -> Tables:
    levels: list[Row] = []
    tests: list[Row] = []
    readings = Readings(activations.reading_times, activations.before_thinking)
    for layer, kind in product(activations.layers, activations.kinds):
        where = {"kind": kind, "layer": layer}
        views = {}
        for name in activations.views:
            samples = activations.samples_with_start(layer, kind, name)
            clean = samples.pop(CLEAN, None)
            views[name] = ViewSamples(list(samples.values()), clean)
        places = [activations.list_places(naming, kind) for naming in samples]
        views["by_place"] = by_place(views["sentences"].obfuscated, places)
        curves = curves_of(views, readings)
        levels += [where | row for row in level_rows(curves, readings)]
        tests += [where | row for row in rise_rows(curves, readings)]
    return {"rereading": levels, "rise_tests": tests or _NO_TESTS}


REREADING = Analysis(
    "test_rises",
    _measure,
    reads="rereadings",
    tables={
        "rereading": "",
        "rise_tests": "How much alignment changes between two timestamps, in each test of C1 "
        "(leave one out) and C2 (clean). The intervals treat namings and puzzles as samples, and "
        "are not corrected for multiple comparisons.",
    },
    version=2,
    keys=("view", "measure", "test", "first_timestamp", "last_timestamp"),
    memory_mb=16000,
)
