"""Compute accuracy by model and naming from files of scores."""

from collections import Counter
from pathlib import Path

import pandas as pd

from frr.analysis.inference import accuracy_interval
from frr.scoring.scores import OUTCOMES, ScoredTrace
from frr.storage.records import read_header, read_records

_CELL = ("model", "family", "naming", "rewritten")


def cell_of(scores: Path) -> tuple[str | bool, ...]:
    """Return the model, family and naming of a file of scores, and whether it is rewritten."""
    about = read_header(scores, "scores")["about"]
    return tuple(about[key] for key in _CELL)


def accuracy_of(scores: list[Path]) -> pd.DataFrame:
    """Return a row of accuracy and outcome counts for each cell, in the order of the files."""
    by_cell: dict[tuple[str | bool, ...], list[ScoredTrace]] = {}
    for path in scores:
        by_cell.setdefault(cell_of(path), []).extend(read_records(path, "scores", ScoredTrace))
    rows = []
    for cell, scored in by_cell.items():
        counts: Counter[str] = Counter(one.outcome for one in scored)
        accuracy = low = high = None  # Traces imported without a problem are not scored.
        if scored:
            answers = pd.DataFrame(
                [(one.puzzle, *one.right_of) for one in scored], columns=["puzzle", "right", "of"]
            )
            right, total = answers.groupby("puzzle").sum().to_numpy(float).T
            accuracy = right.sum() / total.sum()
            low, high = accuracy_interval(right, total)
        lengths = pd.Series([one.response_tokens for one in scored], dtype=float)
        rows.append(
            {
                **dict(zip(_CELL, cell, strict=True)),
                "puzzles": len({one.puzzle for one in scored}),
                "accuracy": accuracy,
                "low": low,
                "high": high,
                **{str(name): counts[name] for name in OUTCOMES},
                "mean_response_tokens": lengths.mean(),
                "traces": len(scored),
            }
        )
    return pd.DataFrame(rows)
