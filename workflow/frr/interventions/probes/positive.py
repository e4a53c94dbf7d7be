"""Positive steering (Eq. 4): mix a concept's vector into the state at its mentions."""

from frr.base import BASELINE
from frr.interventions.experiments import Design
from frr.interventions.probe import Probe, Sweep


def _check(design: Design) -> str | None:
    if all(0 <= scale <= 1 for scale in design.scales):
        return None
    return "`scales` must be between 0 and 1, since each is the share of the state that is kept"


POSITIVE = Probe(
    "positive",
    "mix",
    defaults={
        "vectors": ["in_naming", "cross_naming"],
        "controls": ["gaussian"],
        "scales": [2 / 3],
    },
    check=_check,
    figures=(
        Sweep(
            "positive_steering",
            "The effect of mixing in a vector, compared with no edit, by layer.",
        ),
        Sweep(
            "scale_sweep",
            "The effect of positive steering by scale, the share of the state that is kept.",
            along="scale",
            axis_label="scale s",
            needs="several scales",
            shows=lambda design: len(design.scales) > 1,
        ),
        Sweep(
            "shuffled_steering",
            "The effect of positive steering when the vectors are given to the wrong concepts.",
            against=(BASELINE, "shuffled"),
            without=("gaussian",),
            needs="a shuffled control",
            shows=lambda design: "shuffled" in design.controls,
        ),
    ),
)
