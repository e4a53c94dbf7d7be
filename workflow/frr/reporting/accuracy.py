"""Accuracy by model and naming, from files of scores."""

from pathlib import Path

import pandas as pd

from frr.analysis.inference import accuracy_interval
from frr.scoring.scores import OUTCOMES, ScoredTrace
from frr.storage.records import read_header, read_records

_CELL = ("model", "family", "naming", "rewritten")


def cell_of(scores: Path) -> tuple[str | bool, ...]:
    """The model, family and naming of a file of scores, and whether its traces were rewritten."""
    about = read_header(scores, "scores")["about"]
    return tuple(about[key] for key in _CELL)


def accuracy_of(scores: list[Path]) -> pd.DataFrame:
    """A row for each cell, in the order of the files."""
    by_cell: dict[tuple[str | bool, ...], list[ScoredTrace]] = {}
    for path in scores:
        by_cell.setdefault(cell_of(path), []).extend(read_records(path, "scores", ScoredTrace))
    rows = []
    for cell, scored in by_cell.items():
        counts: dict[str, int] = {
            name: sum(one.outcome == name for one in scored) for name in OUTCOMES
        }
        accuracy = low = high = None  # Imported traces with no problem have no verdicts.
        if scored:
            solved = pd.Series([one.outcome == "correct" for one in scored], dtype=float)
            by_puzzle = solved.groupby([one.puzzle for one in scored]).agg(["sum", "size"])
            accuracy, (low, high) = solved.mean(), accuracy_interval(*by_puzzle.to_numpy().T)
        lengths = pd.Series([one.response_tokens for one in scored], dtype=float)
        rows.append(
            {
                **dict(zip(_CELL, cell, strict=True)),
                "puzzles": len({one.puzzle for one in scored}),
                "accuracy": accuracy,
                "low": low,
                "high": high,
                **counts,
                "mean_response_tokens": lengths.mean(),
                "traces": len(scored),
            }
        )
    return pd.DataFrame(rows)
