"""Pool a naming's chosen traces into steering vectors. No held-out trace is used."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from frr.base import KINDS, log, narrow
from frr.errors import InputError
from frr.representations.dump import read_view
from frr.representations.reduction import pool_traces, write_representations
from frr.running.engine_choice import engine_of
from frr.scoring.scores import Correctness, correct_traces, read_correctness
from frr.storage.files import Provenance
from frr.study.config.schema import VectorSettings
from frr.study.stage import Stage
from frr.study.study import Study


class VectorsJob(VectorSettings):
    """The study's `vectors` settings, and the first puzzle that the vectors must not use."""

    first_held_out: int

    @classmethod
    def of(cls, study: Study, author: str, family: str) -> Self:
        return narrow(
            cls,
            study.config.vectors,
            select=study.config.cell(author, family).vectors,
            first_held_out=study.extraction(family).stop,
        )

    def choose(self, traces: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Return the first (puzzle, sample) pairs that are not held out, first samples first."""
        eligible = [(puzzle, sample) for puzzle, sample in traces if puzzle < self.first_held_out]
        return sorted(eligible, key=lambda trace: (trace[1], trace[0]))[: self.traces]


def vectors(
    provenance: Provenance,
    settings: VectorsJob,
    dumps: list[Path],
    selected_by: list[Path],
    out: Path,
) -> None:
    """Pool the chosen traces at every layer and reported timestamp, and write the vectors."""
    engine_of(dumps)  # Raises if the inputs come from different engines.
    view = read_view(dumps, "depth")
    if settings.select == "all":
        chosen = settings.choose((trace.puzzle, trace.sample) for trace in view.traces())
    else:
        chosen = settings.choose(correct_traces(read_correctness(selected_by)))
    if len(chosen) < settings.min_traces:
        by_score = settings.select == "correct"
        raise InputError(
            f"{out} needs {settings.min_traces} {'correct ' * by_score}traces, and the "
            f"{settings.first_held_out} puzzles that are not held out have only {len(chosen)}. "
            "Lower `vectors.min_traces`, or raise the family's `puzzles`."
            + (" `vectors.select: all` uses wrong traces too." if by_score else "")
        )
    pooled = pool_traces(view, set(chosen))
    for timestamp in pooled.timestamps:
        concept, fewest = pooled.scarcest_concept(timestamp, KINDS)
        total = len(pooled.puzzles)
        log.info("at timestamp %d, %d of %d traces mention %s", timestamp, fewest, total, concept)
    write_representations(out, provenance, [("depth", pooled)])


def _chosen_traces(tracked: Mapping[str, str], by_file: list[Correctness]) -> object:
    """Return the correct traces that would be pooled. Only a change to these reruns the job."""
    correct = (trace for correctness in by_file for trace in correct_traces(correctness))
    return VectorsJob.model_validate_json(tracked["settings"]).choose(correct)


STAGE = Stage(vectors, version=1, tracked={"settings": VectorsJob.of}, selection=_chosen_traces)
