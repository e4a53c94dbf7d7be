"""Geometry: whether the distances between concepts agree across namings, and with a structure."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from frr.analysis.activations import RereadActivations
from frr.analysis.alignment import Row
from frr.analysis.distances import MEASURES, correlations, namings_with_data
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.samples import Sample, fixed_cohort
from frr.base import CLEAN, CONTROL_OF, Kind

_CONTROLS = ("previous_token", "placebo")


class GeometryReading(Reading):
    """A reading, and the distances between its concepts that the user gives."""

    structure: list[list[float]] | None


def _measure(activations: RereadActivations[GeometryReading]) -> Tables:
    rows = []
    kind = activations.kinds[0]
    for layer, control in product(activations.layers, _CONTROLS):
        where = {"kind": kind, "layer": layer}
        rows += [where | row for row in _view_and_control(activations, layer, kind, control)]
    return {"geometry": rows}


def _view_and_control(
    activations: RereadActivations[GeometryReading], layer: int, kind: Kind, control: str
) -> Iterator[Row]:
    """Yield the rows of a view, and those of its control and their difference if that was run."""

    def samples_of(view: str) -> list[Sample]:
        samples = activations.samples_with_start(layer, kind, view)
        samples.pop(CLEAN, None)
        return fixed_cohort(list(samples.values()), activations.timestamps[-1])

    given, plain = activations.settings.structure, CONTROL_OF[control]
    structure = None if given is None else np.array(given)
    views = {view: samples_of(view) for view in (plain, control) if view in activations.views}
    for time, timestamp in enumerate(activations.reading_times):
        namings = namings_with_data(views[plain], time)
        found = {
            view: correlations([samples[naming] for naming in namings], time, structure)
            for view, samples in views.items()
        }
        if control in found:
            found[f"{plain}_less_{control}"] = found[plain].less(found[control])
        for view, values in found.items():
            for measure, estimate in zip(MEASURES, values.estimates(), strict=True):
                if measure != "structure" or structure is not None:
                    yield {
                        "view": view,
                        "measure": measure,
                        "timestamp": timestamp,
                        "before_thinking": time == activations.before_thinking,
                        **estimate.columns("correlation", limit=1 if view in views else 2),
                        "chance": 0.0,
                    }


GEOMETRY = Analysis(
    "compare_distances",
    _measure,
    reads="rereadings",
    tables={"geometry": ""},
    applies=lambda reading: reading.geometry,
    needs="`geometry: {}` under a family",
    settings=GeometryReading,
    keys=("view", "measure"),
    memory_mb=16000,
)
