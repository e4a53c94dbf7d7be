"""Pooling a naming's chosen traces into steering vectors. None of them is held out."""

import logging
from pathlib import Path
from typing import Self

from frr.base import KINDS, narrow
from frr.errors import InputError
from frr.representations.dump import read_view
from frr.representations.reduction import pool_traces, write_representations
from frr.running.engine_choice import engine_of
from frr.scoring.judge import correct_traces
from frr.storage.files import Provenance
from frr.study.config.schema import VectorSettings
from frr.study.stage import Stage
from frr.study.study import Study

log = logging.getLogger("frr")


class VectorsJob(VectorSettings):
    first_held_out: int

    @classmethod
    def of(cls, study: Study, author: str, family: str) -> Self:
        return narrow(
            cls,
            study.config.vectors,
            select=study.config.cell(author, family).vectors,
            first_held_out=study.extraction(family).stop,
        )


def vectors(
    provenance: Provenance, settings: VectorsJob, dumps: list[Path], scores: list[Path], out: Path
) -> None:
    engine_of(dumps)
    view, correct = read_view(dumps, "depth"), correct_traces(scores)
    # Every puzzle's first sample comes before any puzzle's second.
    dumped = sorted(((one.puzzle, one.sample) for one in view.traces()), key=lambda one: one[::-1])
    eligible = [
        (puzzle, sample)
        for puzzle, sample in dumped
        if puzzle < settings.first_held_out
        and (settings.select == "all" or (puzzle, sample) in correct)
    ]
    if len(eligible) < settings.min_traces:
        raise InputError(
            f"{out} needs {settings.min_traces} correct traces, and the {settings.first_held_out} "
            f"puzzles that are not held out have only {len(eligible)}. Lower `vectors.min_traces`, "
            "raise the family's `puzzles`, or set `vectors.select: all` to use wrong ones too."
        )
    pooled = pool_traces(view, set(eligible[: settings.traces]))
    for timestamp in pooled.timestamps:
        concept, fewest = pooled.scarcest_concept(timestamp, KINDS)
        log.info(
            "at %d, %d of %d traces mention %s", timestamp, fewest, len(pooled.puzzles), concept
        )
    write_representations(out, provenance, [("depth", pooled)])


STAGE = Stage(vectors, version=1, tracked={"settings": VectorsJob.of})
