"""Replacement steering: put the clean word's vector in place of the state at a mention."""

from frr.interventions.experiments import Design
from frr.interventions.probe import Probe, Sweep


def _check(design: Design) -> str | None:
    if design.outcomes != ("log_likelihood",):
        return "this probe has only one outcome: set `outcomes: [log_likelihood]`"
    return None


REPLACEMENT = Probe(
    "replacement",
    "replace",
    likelihood_of="continuation",
    defaults={
        "vectors": ["clean"],
        "controls": ["zeroed"],
        "rescale": False,
        "outcomes": ["log_likelihood"],
    },
    check=_check,
    figures=(
        Sweep(
            "replacement_steering",
            "The change in the likelihood of a trace's own continuation, when mentions are "
            "replaced by the clean vector or by zero.",
        ),
    ),
)
