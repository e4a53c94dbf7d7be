"""The classes with which a plug-in defines a probe, analysis or figure. See docs/extending.md."""

from frr.analysis.activations import (
    MeanActivations,
    MentionActivations,
    RereadActivations,
    TraceActivations,
)
from frr.analysis.record import Analysis
from frr.interventions.probe import Ingredients, Probe, Sweep
from frr.reporting.figure import Figure
from frr.reporting.style import Canvas

__all__ = [
    "Analysis",
    "Canvas",
    "Figure",
    "Ingredients",
    "MeanActivations",
    "MentionActivations",
    "Probe",
    "RereadActivations",
    "Sweep",
    "TraceActivations",
]
