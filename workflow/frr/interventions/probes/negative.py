"""Negative steering: subtract a concept's vector from the state at its mentions."""

from frr.base import BASELINE
from frr.interventions.probe import Probe, Sweep

NEGATIVE = Probe(
    "negative",
    "subtract",
    aim="harm",
    defaults={"vectors": ["in_naming"], "controls": ["shuffled"]},
    figures=(
        Sweep(
            "negative_steering",
            "The effect of subtracting a concept's vector. A value below zero against shuffled "
            "vectors means that the harm is specific to that concept's direction.",
            axis_label="last edited layer",
            against=(BASELINE, "shuffled"),
        ),
    ),
)
