"""Draw the graph of the workflow's rules."""

from collections.abc import Collection
from graphlib import TopologicalSorter

import numpy as np
import pandas as pd

from frr.reporting.style import Canvas

_END = "tables, figures, report"


def direct_edges(every: Collection[tuple[str, str]], kept: Collection[str]) -> pd.DataFrame:
    """Return the edges that no longer path implies, with all but the `kept` rules as one node."""
    names = {rule: rule if rule in kept else _END for edge in every for rule in edge}
    edges = {(names[a], names[b]) for a, b in every}
    needs = {name: {a for a, b in edges if b == name != a} for name in names.values()}
    above: dict[str, set[str]] = {}
    for name in TopologicalSorter(needs).static_order():
        above[name] = needs[name].union(*(above[one] for one in needs[name]))
    direct = [(a, b) for b in needs for a in needs[b] if not any(a in above[c] for c in needs[b])]
    return pd.DataFrame(sorted(direct), columns=["rule", "feeds"])


def _layout(edges: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """Place each rule in the row below its last input, ordered by the mean x of its inputs."""
    needs = edges.groupby("feeds")["rule"].agg(list).to_dict()
    depth: dict[str, int] = {}
    for name in map(str, TopologicalSorter(needs).static_order()):
        depth[name] = max((depth[one] + 1 for one in needs.get(name, ())), default=0)
    for name in depth.keys() - needs.keys():
        depth[name] = min(depth[one] for one in edges.loc[edges["rule"] == name, "feeds"]) - 1
    places: dict[str, tuple[float, float]] = {}
    for level in sorted(set(depth.values())):
        row = sorted(name for name in depth if depth[name] == level)
        row.sort(key=lambda name: float(np.mean([places[n][0] for n in needs.get(name, ())] or 9)))
        # Rows start at the right, which leaves the left free for edges that pass them.
        places |= {name: (index - len(row), -level) for index, name in enumerate(row)}
    return places


def draw_workflow(canvas: Canvas, edges: pd.DataFrame, shaded: Collection[str]) -> None:
    """Draw the rules as boxes joined by arrows. The `shaded` rules load a model."""
    places = _layout(edges)
    x, y = np.array(list(places.values())).T
    places[_END] = (x.min(), y.min())
    canvas.figure.set_size_inches(1.55 * (np.ptp(x) + 1), 0.62 * (np.ptp(y) + 1) + 0.3)
    axes = canvas.figure.add_subplot(xlim=(x.min() - 0.5, -0.5), ylim=(y.min() - 0.4, 0.4))
    axes.set_axis_off()
    axes.set_title("Shaded stages load a model", loc="left")
    boxes = {}
    for name, place in places.items():
        fill = "0.85" if name in shaded else "white"
        frame = {"boxstyle": "round,pad=0.4", "facecolor": fill, "edgecolor": "0.3"}
        boxes[name] = axes.text(
            *place, name.replace("_", " "), ha="center", va="center", bbox=frame
        ).get_bbox_patch()
    for start, end in edges.itertuples(index=False):
        arrow = {"arrowstyle": "-|>", "color": "0.4", "patchA": boxes[start], "patchB": boxes[end]}
        axes.annotate("", places[end], places[start], arrowprops=arrow)
