"""What is true of the positive control and of each decoy, by its wiring."""

from pathlib import Path
from typing import Any

from frr.analysis.criteria import RULES, SUPPORTED
from frr.storage.tables import read_table
from validation.outcomes import Outcome, tally

TRUE_OF = {
    ("rising", "steady"): ("C1", "C2", "C3"),
    ("decoy-no-cause", "steady"): ("C1", "C2"),
    ("decoy-drift", "hinted"): (),
    ("decoy-short-memory", "repeated"): (),
    ("decoy-place", "listed"): (),
    ("decoy-place", "listed-in-one-order"): (),
}
"""By model and family."""


def control_rows(tables: Path) -> list[dict[str, Any]]:
    """Return a row for each model and criterion. It passes if `supported` exactly where true."""
    criteria = read_table(tables / "criteria.csv")
    verdicts = criteria.set_index(["model", "family", "criterion"])["verdict"].to_dict()
    rows = []
    for (model, family), true in TRUE_OF.items():
        for criterion in RULES:
            verdict, holds = verdicts[model, family, criterion], criterion in true
            row = tally(
                f"{model}, {family}", criterion, "true" if holds else "false", [Outcome(verdict)]
            )
            rows.append(row | {"passes": (verdict == SUPPORTED) == holds})
    return rows
