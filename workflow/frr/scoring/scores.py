"""The result of judging an answer, and the files in which the score stage stores it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from frr.base import Record, added
from frr.storage.records import read_records

Outcome = Literal[
    "correct", "invalid", "goal_unmet", "wrong_number", "unparsed", "truncated", "wrong"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Correctness = dict[tuple[int, int], bool]
"""Whether each scored trace is correct, by its (puzzle, sample)."""


class Judgement(Record):
    """The outcome of one answer, and what was read from it."""

    outcome: Outcome
    plan: str = ""
    """The steps that were read, in clean PDDL names, or else the number or text that was read."""
    step: int | None = None
    """The first step that does not apply or cannot be read, counted from 1."""
    detail: str = ""


class ScoredTrace(Judgement):
    """The judgement of one trace's answer."""

    puzzle: int
    sample: int = 0
    response_tokens: int | None
    """The length of the response. An imported trace may not record it."""
    answered: tuple[float, int] | None = added(None)
    """For a text with questions, how many were answered rightly, and how many there are."""

    @property
    def right_of(self) -> tuple[float, int]:
        """The number of right answers, and of all answers, that count towards accuracy."""
        return self.answered or (int(self.outcome == "correct"), 1)


def correctness_of(scores: Iterable[ScoredTrace]) -> Correctness:
    """Return whether each scored trace is correct, by its (puzzle, sample)."""
    return {(one.puzzle, one.sample): one.outcome == "correct" for one in scores}


def read_correctness(paths: Iterable[Path]) -> Correctness:
    """Read which traces these files of scores judge to be correct."""
    return correctness_of(
        one for path in paths for one in read_records(path, "scores", ScoredTrace)
    )


def correct_traces(correctness: Correctness) -> set[tuple[int, int]]:
    """Return the (puzzle, sample) of each correct trace."""
    return {trace for trace, is_correct in correctness.items() if is_correct}
