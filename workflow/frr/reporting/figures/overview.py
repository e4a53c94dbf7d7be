"""The overview figure: accuracy, alignment by layer, and the effect behind each verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from frr.reporting import style
from frr.reporting.colours import colour, look, look_of_time
from frr.reporting.figure import Figure
from frr.reporting.over_time import NO_MENTION
from frr.reporting.style import READING, Canvas, groups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CRITERIA = {
    "C1": ("other namings", "C1: with\nother namings"),
    "C2": ("clean", "C2: with\nclean words"),
    "C3": ("cross_naming", "C3: cross-naming\nsteering"),
}


def _select(table: pd.DataFrame) -> pd.DataFrame:
    alignment = table[table["table"] == "alignment"]
    # C1 and C2 are about actions, where there are any.
    alignment = alignment[alignment["kind"] == alignment.groupby("family")["kind"].transform("min")]
    alignment = style.at_reported_timestamps(alignment)
    times = alignment.groupby(list(READING))["timestamp"]
    is_first = alignment["timestamp"] == times.transform("min")
    is_last = alignment["timestamp"] == times.transform("max")
    shown = ["table", *READING, "rewritten", "unit", "naming", "accuracy", "kind", "layer"]
    shown += ["timestamp", "leave_one_out", "criterion", "verdict", "effect", "low", "high"]
    rows = pd.concat([table[table["table"] != "alignment"], alignment[is_first | is_last]])
    return rows.filter(shown).astype({"layer": "Int64", "timestamp": "Int64"})


def _draw(canvas: Canvas, table: pd.DataFrame) -> None:
    accuracy = table[table["table"] == "accuracy"]
    readings = groups(table[table["table"] != "accuracy"], READING)
    across, down = canvas.panel_inches
    canvas.figure.set_size_inches(3.3 * across, (down + 0.35) * len(readings))
    parts = canvas.figure.subfigures(len(readings), 1, squeeze=False)[:, 0]
    strips = []
    for part, rows in zip(parts, readings, strict=True):
        part.suptitle(style.subject(rows, READING), x=0.01, ha="left", fontweight="bold")
        panels = part.subplots(1, 4, width_ratios=[3, 3.4, 2.4, 1.5])
        strips.append(panels)
        author, family = rows.iloc[0][["traces_of", "family"]]
        _solved(panels[0], accuracy[(accuracy["model"] == author) & (accuracy["family"] == family)])
        if author != rows["model"].iloc[0]:
            panels[0].set_title("Did the traces' author solve it?")
        _by_layer(panels[1], rows[rows["table"] == "alignment"])
        _verdicts(panels[2], rows[rows["criterion"].isin(["C1", "C2"])], "cosine")
        _verdicts(panels[3], rows[rows["criterion"] == "C3"], "accuracy")
        panels[2].set_title("Does alignment rise?")
        panels[3].set_title("Do edits help?")
    for column in zip(*strips, strict=True):
        style.share_y(column)


def _solved(axes: Axes, rows: pd.DataFrame) -> None:
    x = np.arange(len(rows))
    axes.bar(x, rows["accuracy"], 0.7, color=colour("correct"))
    axes.vlines(x, rows["low"], rows["high"], color="black", linewidth=1)
    names = rows["naming"]
    axes.set_xticks(x, names, rotation=60, ha="right", rotation_mode="anchor", size="small")
    axes.set(title="Is the task solved?", ylabel="share correct (95% CI)", ylim=(0, 1))
    style.note_if_empty(axes, rows["accuracy"], "no trace is scored")


def _by_layer(axes: Axes, rows: pd.DataFrame) -> None:
    times = groups(rows.sort_values(["timestamp", "layer"]), ["timestamp"])
    for index, at in enumerate(times):
        shade = look_of_time(index, len(times))
        axes.plot(at["layer"], at["leave_one_out"], ms=2.5, label=f"at {style.moment(at)}", **shade)
    axes.set(title=f"Do {rows['kind'].iloc[0]}s align across namings?", xlabel="layer")
    axes.set(ylabel="cosine with the other namings", ylim=(min(-0.1, axes.get_ylim()[0]), 1.05))
    axes.locator_params("x", integer=True)
    axes.legend()
    style.zero_line(axes)
    style.note_if_empty(axes, rows["leave_one_out"], NO_MENTION)


def _verdicts(axes: Axes, rows: pd.DataFrame, unit: str) -> None:
    labels = []
    for x, row in enumerate(groups(rows, ["criterion"])):
        meaning, label = _CRITERIA[row["criterion"].iloc[0]]
        style.points_with_intervals(axes, [x], row, "effect", **look(meaning))
        labels.append(f"{label}\n\u2192 {row['verdict'].iloc[0]}")
    axes.set_xticks(range(len(labels)), labels, size="small")
    low, high = axes.get_ylim() if rows["effect"].notna().any() else (0, 0)
    axes.set(xlim=(-0.5, len(labels) - 0.5), ylim=(min(low, -0.05), max(high, 0.1)))
    axes.set_ylabel(f"change in {unit} (95% CI)")
    style.zero_line(axes)


OVERVIEW = Figure(
    "overview",
    table="criteria",
    more_tables=("accuracy", "alignment"),
    draw=_draw,
    select=_select,
    caption="From left to right: accuracy in each naming; alignment across namings at the first "
    "and last reported timestamps, before any control; and the effects behind the verdicts on C1 "
    "to C3. Chance is zero for alignment and for the effects. A drift in the text around the "
    "mentions can raise the second panel, but not the third.",
)
