"""The numbers that the paper reports. They are never a study's results."""

import csv
from typing import Literal

from frr import RESOURCES
from frr.base import Record

Quantity = Literal[
    "accuracy", "response_tokens", "alignment", "steering_gain", "best_gain", "negative_effect"
]


class Reported(Record):
    """One number that the paper reports, with the setting that it was measured in."""

    source: str
    quantity: Quantity
    model: str
    """The model's name in the registry."""
    family: str
    naming: str | None = None
    kind: str | None = None
    namings: int | None = None
    layer: int | None = None
    condition: str | None = None
    paper_value: float
    paper_se: float | None = None


class Match(Record):
    """A reported number that a study measures with the same model and setting."""

    row: int
    """The number's index in `read_reported()`."""
    table: str
    where: dict[str, str | int | float]
    """The column values that select the study's own row in `table`."""


REPORTED = RESOURCES / "paper" / "reported.csv"


def read_reported() -> list[Reported]:
    """Return every number that the paper reports."""
    with REPORTED.open(encoding="utf-8", newline="") as file:
        rows = ({key: cell for key, cell in row.items() if cell} for row in csv.DictReader(file))
        return list(map(Reported.model_validate, rows))
