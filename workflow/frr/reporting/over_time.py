"""Shared parts of the figures that plot a cosine over the course of a trace."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from frr.reporting import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COMPARISONS = {
    "inclusive": "naming vs mean of all",
    "leave_one_out": "naming vs mean of the others",
    "clean": "clean vs mean of all",
}
COMPARED_WITH = {"inclusive": "all namings", "leave_one_out": "other namings", "clean": "clean"}
"""The key of `colours.MEANINGS` that gives each comparison its colour."""
NO_MENTION = "a concept has no mention"


def band(axes: Axes, rows: pd.DataFrame, value: str, x: str = "timestamp", **look: Any) -> None:
    """Plot the column `value` against the column `x`, in a band of one standard error."""
    mean, se = rows[value], rows[f"{value}_se"]
    axes.fill_between(rows[x], mean - se, mean + se, color=look["color"], alpha=0.18, linewidth=0)
    axes.plot(rows[x], mean, markersize=2.5, **look)


def label_over_time(axes: Axes, panel: pd.DataFrame) -> None:
    """Label the axes, draw the zero line, and add a note if the panel has no data."""
    axes.set(xlabel=style.time_axis(panel), ylabel="cosine (band: 1 SE)")
    style.zero_line(axes)
    style.note_if_empty(axes, panel["same"], NO_MENTION)
