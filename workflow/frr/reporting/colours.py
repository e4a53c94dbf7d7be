"""Colours and markers. A colour means the same in every figure, and markers back it up."""

from collections.abc import Sequence
from typing import Any

MEANINGS = {
    # What a vector is compared with.
    "other namings": ("#0072B2", "o"),
    "all namings": ("#56B4E9", "s"),
    "pairs of namings": ("#1B2A6B", "^"),
    "clean": ("#009E73", "D"),
    "place": ("#7A3E9D", "X"),
    "control": ("#8C8C8C", "v"),
    # The vectors of an edit. Clean vectors use "clean" above.
    "in_naming": ("#E69F00", "s"),
    "cross_naming": ("#D55E00", "o"),
    "leave_one_out": ("#8C510A", "^"),
    "shuffled": ("#CC79A7", "X"),
    "gaussian": ("#B5AE6B", "P"),
    # The outcome of an answer.
    "correct": ("#1F5F5B", "o"),
    "invalid": ("#A50F15", "o"),
    "goal_unmet": ("#EF6A55", "o"),
    "wrong": ("#FCAE91", "o"),
    "unparsed": ("#E8DCC0", "o"),
    "truncated": ("#CFCFCF", "o"),
    "neutral": ("#222222", "o"),
}
_MARKERS = "os^DvP*Xh"
CONCEPTS = (
    *("#332288", "#44AA99", "#DDCC77", "#CC6677", "#88CCEE"),
    *("#117733", "#882255", "#999933", "#AA4499", "#661100"),
)
BEHAVIOURS = ("#393B79", "#8CA252", "#BD9E39", "#AD494A", "#17BECF", "#7B4173", "#E7969C")
_EARLY, _LATE = (0.76, 0.65, 0.88), (0.29, 0.05, 0.50)


def colour(meaning: str) -> str:
    return MEANINGS[meaning][0]


def look(meaning: str) -> dict[str, Any]:
    """Return the colour and marker of one of `MEANINGS`, as matplotlib keywords."""
    return dict(zip(("color", "marker"), MEANINGS[meaning], strict=True))


def look_among(palette: Sequence[str], index: int) -> dict[str, Any]:
    """Return the colour and marker for a member of an open set, such as a family's concepts."""
    return {"color": palette[index % len(palette)], "marker": marker(index)}


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def look_of_time(index: int, count: int) -> dict[str, Any]:
    """Return the colour and marker of one of `count` timestamps, from light purple to dark."""
    share = index / (count - 1) if count > 1 else 1
    shade = tuple(a + share * (b - a) for a, b in zip(_EARLY, _LATE, strict=True))
    return {"color": shade, "marker": marker(index)}
