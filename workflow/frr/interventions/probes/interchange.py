"""Interchange: give each concept's mentions another concept's vector, from other namings."""

from frr.engines.interface import Floats
from frr.interventions.experiments import Design
from frr.interventions.probe import Ingredients, Probe, Sweep


def _toward_the_partner(given: Ingredients) -> Floats:
    """Return the vector whose subtraction removes a mention's role and adds its partner's."""
    return given.centred - given.centred[:, given.partners]


def _check(design: Design) -> str | None:
    if design.outcomes != ("interchange",):
        return "this probe has only one outcome: set `outcomes: [interchange]`"
    if set(design.controls) - {"gaussian"}:
        return "`controls` may hold only `gaussian`, since the other exchanges serve as shuffles"
    return None


INTERCHANGE = Probe(
    "interchange",
    "subtract",
    vectors=_toward_the_partner,
    defaults={
        "vectors": ["leave_one_out"],
        "controls": ["gaussian"],
        "kinds": ["action"],
        "outcomes": ["interchange"],
    },
    check=_check,
    figures=(
        Sweep(
            "interchange",
            "How strongly the model uses each word as the concept whose vector it was given, and "
            "not as another. The chance level is zero, however much an edit damages the mentions.",
        ),
    ),
)
