"""Symbolic patching (Eq. 6): replace the state at a mention, over a range of layers."""

import numpy as np

from frr.engines.interface import Floats
from frr.interventions.probe import Ingredients, Probe, Sweep


def _around_the_namings_mean(given: Ingredients) -> Floats:
    """Add the scaled vector to the uncentred mean. The paper's mean of centred vectors is zero."""
    return given.mean + np.float32(given.scale) * given.centred


SYMBOLIC = Probe(
    "symbolic",
    "replace",
    vectors=_around_the_namings_mean,
    scale_is_in_vectors=True,
    aim="match",
    defaults={
        "vectors": ["cross_naming"],
        "controls": ["shuffled"],
        "scales": [10, 20],
        "start_layer": 1,
    },
    figures=(
        Sweep(
            "symbolic_patching",
            "The effect of replacing the state at each mention with matched vectors, compared with "
            "shuffled ones. If it is above zero, it matters which concept gets which vector.",
            axis_label="last patched layer",
            against=("shuffled",),
            one_strip=True,
        ),
    ),
)
