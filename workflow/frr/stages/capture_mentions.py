"""Let a model read a shard of traces, and store its state at each mention."""

from functools import partial
from pathlib import Path
from typing import Self

from frr.base import narrow
from frr.errors import InputError
from frr.models.settings import Hardware
from frr.representations.dump import write_captures
from frr.representations.mention_states import plan_mention_states
from frr.stages.dump import DumpJob, reading_runner, selected_traces
from frr.storage.files import Provenance
from frr.storage.journal import Journal
from frr.study.stage import Stage, reader_journal_of
from frr.study.study import Study, shard_range


class MentionsJob(DumpJob):
    """The settings of a dump, and the shard's puzzles whose mention states are stored."""

    puzzles: tuple[int, ...]

    @classmethod
    def of_shard(cls, study: Study, model: str, author: str, family: str, shard: str) -> Self:
        if study.config.mention_states is None:
            raise InputError("the study stores no mention: add `mention_states: {}` to its file")
        job = DumpJob.of(study, model, author, family)
        # No window is pooled, so the settings of windows must not rerun this job.
        own = {"layers": study.mention_layers(model), "timestamps": (), "depth": 0}
        unused = {"window": 1, "stride": 1, "pool": 1, "full_grid": False}
        return narrow(
            cls,
            job,
            sampling=job.sampling.model_copy(update=own | unused),
            puzzles=[one for one in shard_range(shard) if one in study.mention_puzzles(family)],
        )


def capture_mentions(
    provenance: Provenance,
    settings: MentionsJob,
    hardware: Hardware,
    model: Path,
    prompts: Path,
    traces: Path,
    selected_by: list[Path],
    journal: Path,
    out: Path,
) -> None:
    runner = reading_runner(provenance, settings, hardware, model)
    task, selected = selected_traces(settings, runner.model, prompts, traces, selected_by)
    selected = [trace for trace in selected if trace.puzzle in settings.puzzles]
    sampling = settings.sampling
    plan = plan_mention_states(selected, task.naming, task.concepts, sampling, runner.model.width)
    engine = partial(runner.engine, sampling.max_tokens, hooks=True)
    write_captures(out, runner.provenance, *plan, engine, Journal(journal), runner.identity)


STAGE = Stage(
    capture_mentions,
    version=2,
    why_this_version="may hold an attention sink. Only the traces that do are captured again.",
    tracked={"settings": MentionsJob.of_shard},
    untracked={"hardware": Study.hardware, "journal": reader_journal_of("capture_mentions")},
)
