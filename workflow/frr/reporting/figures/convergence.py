"""One naming at fixed timestamps, against the others over time."""

import pandas as pd

from frr.reporting import style
from frr.reporting.colours import look_of_time
from frr.reporting.figure import Figure
from frr.reporting.over_time import band, label_over_time
from frr.reporting.style import READING, Canvas, groups


def _draw(canvas: Canvas, table: pd.DataFrame) -> None:
    for axes, panel in canvas.panels(table, [*READING, "layer"], ["kind"], same_axis=()):
        times = groups(panel, ["reference_timestamp"])
        for index, rows in enumerate(times):
            look = look_of_time(index, len(times))
            at = style.moment(rows, "reference_timestamp")
            band(axes, rows, "same", label=f"same concept, at {at}", **look)
            band(axes, rows, "different", linestyle="--", label=f"others, at {at}", **look)
        axes.set_title(f"{axes.get_title()}, against {panel['reference_naming'].iloc[0]}")
        label_over_time(axes, panel)


CONVERGENCE = Figure(
    "convergence",
    table="convergence",
    draw=_draw,
    caption="One naming's vectors at each reported timestamp, against the other namings' over "
    "time. Convergence would lift the solid lines and not the dashed ones. This is the "
    "paper's measure, which texts that the namings share can lift above zero.",
)
