"""Score a shard of texts by the model's answers to the questions at their end."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from frr.answering.records import ChosenAnswer
from frr.prompts.records import Task
from frr.scoring.scores import ScoredTrace, correctness_of
from frr.storage.files import Provenance
from frr.storage.records import read_about, read_records, write_records
from frr.study.stage import Stage


def score_choices(
    provenance: Provenance, author: str, prompts: Path, answers: Path, out: Path
) -> None:
    task = read_about(prompts, "prompts", Task)
    about = {"model": author, "family": task.family, "naming": task.naming.name, "rewritten": False}
    write_records(out, "scores", provenance, list(_scores(answers)), about)


def _scores(answers: Path) -> Iterator[ScoredTrace]:
    """Yield each text's score. A text is `correct` if all its questions are answered rightly."""
    every = read_records(answers, "answers", ChosenAnswer)
    at_end = (one for one in every if one.timestamp is None)
    for puzzle, each in groupby(at_end, key=lambda one: one.puzzle):
        credits = [one.correct for one in each]
        yield ScoredTrace(
            puzzle=puzzle,
            outcome="correct" if min(credits) == 1 else "wrong",
            detail=f"{sum(credits):g} of {len(credits)} questions are answered rightly",
            answered=(sum(credits), len(credits)),
            response_tokens=None,
        )


STAGE = Stage(
    score_choices,
    version=1,
    tracked={"author": lambda study, author: author},
    correctness_now=lambda _, inputs: correctness_of(_scores(*inputs["answers"])),
)
