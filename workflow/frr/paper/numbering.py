"""The paper's figure and table numbers, mapped to frr's names for what they show."""

from typing import TYPE_CHECKING, Literal

FIGURES = {
    "figure_2": "convergence",
    "figure_3": "pca",
    "figure_4": "similarity",
    "figure_5": "readers",
    "figure_6": "positive_steering",
    "figure_7": "pca",
    "figure_8": "pca",
    "figure_9": "similarity",
    "figure_10": "similarity",
    "figure_11": "symbolic_patching",
    "figure_12a": "scale_sweep",
    "figure_12b": "shuffled_steering",
}
TABLES = {
    "table_1": "accuracy_preserved",
    "table_2": "alignment_summary",
    "table_3": "action_words",
    "table_4": "predicate_words",
    "table_5": "best_gains",
    "table_6": "steering_tests",
}

SHOWS = {"figure_1": "workflow", **FIGURES, **TABLES}

if TYPE_CHECKING:
    PaperNumber = str
else:
    PaperNumber = Literal[tuple(SHOWS)]


def file_name(number: str) -> str:
    return f"{number}_{SHOWS[number]}"
