"""How well a model answers at each timestamp, with namings and puzzles taken as samples."""

from collections.abc import Iterator

import pandas as pd

from frr.analysis.alignment import Row
from frr.analysis.estimates import crossed_mean
from frr.base import CLEAN, is_obfuscated

MEASURES = {"accuracy": "correct", "probability": "probability"}
"""The column of the answers that each measure averages."""


def answer_rows(answers: pd.DataFrame) -> Iterator[Row]:
    """Yield each measure at each timestamp, for the obfuscated namings and for the clean one.

    Args:
        answers: A row for each naming, trace, timestamp and question.
    """
    # Where timestamps count from the start of the prompt, each prompt ends at another one.
    before = answers["before_thinking"]
    answers = answers.assign(
        timestamp=answers["timestamp"].mask(before, answers["timestamp"][before].median())
    )
    wordings = {
        "obfuscated": answers[answers["naming"].map(is_obfuscated)],
        CLEAN: answers[answers["naming"] == CLEAN],
    }
    for wording, own in wordings.items():
        for _, at in own.groupby(["timestamp", "before_thinking"]):
            for measure, column in MEASURES.items():
                means = at.pivot_table(column, "naming", "puzzle").to_numpy(float)
                cells = crossed_mean(means).columns("value", limit=1)
                yield {
                    "wording": wording,
                    "measure": measure,
                    "timestamp": int(at["timestamp"].iloc[0]),
                    "before_thinking": at["before_thinking"].iloc[0],
                    **cells,
                    "low": max(cells["low"], 0),
                    "chance": at["chance"].mean() if measure == "accuracy" else None,
                }
