"""Let a model read a shard of traces, and store its state at each mention."""

from typing import Self

from frr.base import narrow
from frr.errors import InputError
from frr.representations.dump import write_captures
from frr.representations.mention_states import plan_mention_states
from frr.stages.dump import DumpJob, ShardFiles
from frr.study.stage import Stage, journal_of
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


def capture_mentions(settings: MentionsJob, shard: ShardFiles) -> None:
    runner, task, selected = shard.load(settings)
    traces, width = [one for one in selected if one.puzzle in settings.puzzles], runner.model.width
    plan = plan_mention_states(traces, task.naming, task.concepts, settings.sampling, width)
    write_captures(shard.capture_job(runner, settings.sampling.max_tokens), plan)


STAGE = Stage(
    capture_mentions,
    version=2,
    why_this_version="may hold an attention sink. Only the traces that do are captured again.",
    tracked={"settings": MentionsJob.of_shard},
    untracked={"hardware": Study.hardware, "journal": journal_of("capture_mentions")},
)
