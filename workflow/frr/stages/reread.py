"""Let a model read a shard of traces again, under the controls that C1 and C2 need."""

from pathlib import Path
from typing import Self

from frr.base import Record, narrow
from frr.models.reader import Reader
from frr.representations.dump import DumpAhead, plan_dump
from frr.representations.rereader import Rereader
from frr.representations.rereading import RereadingDesign
from frr.representations.rereading_requests import RereadingRequests
from frr.stages import dump
from frr.stages.dump import DumpJob, ShardFiles
from frr.storage.journal import Journal
from frr.study.layout import fill
from frr.study.stage import Stage, journal_of
from frr.study.study import Study, shard_range
from frr.study.wording import PromptsJob, word_puzzles


class RereadJob(DumpJob):
    """The settings of a dump, and the design of the rereading."""

    design: RereadingDesign
    end: int
    """Puzzles from this one on are left out."""
    balanced_prompts: PromptsJob | None
    """The prompts that replace the traces' own, if those were written in a fixed order."""

    @classmethod
    def of_shard(
        cls, study: Study, model: str, author: str, family: str, naming: str, shard: str
    ) -> Self:
        balanced = None
        if study.is_reread_in_balance(author, family):
            balanced = PromptsJob.of(study, family, naming).model_copy(update={"order": "balanced"})
        return narrow(
            cls,
            DumpJob.of(study, model, author, family),
            design=study.rereading_design(family),
            end=min(study.reread_puzzles(family).stop, shard_range(shard).stop),
            balanced_prompts=balanced,
        )


class RereadFiles(Record):
    """Files that the job uses besides its inputs and outputs. A change to them reruns nothing."""

    puzzles: Path
    dump: Path
    dump_journal: Path

    @classmethod
    def of(
        cls, study: Study, model: str, author: str, family: str, naming: str, shard: str
    ) -> Self:
        where = {"model": model, "author": author, "family": family, "naming": naming}
        return cls(
            puzzles=Path(fill(study.layout.puzzles, family=family)),
            dump=Path(fill(study.layout.dump, **where, shard=shard)),
            dump_journal=Path(journal_of("dump")(study, **where)),
        )


def reread(settings: RereadJob, related: RereadFiles, shard: ShardFiles) -> None:
    """Reread the shard's selected traces with probe sentences, and write the states."""
    sampling = settings.sampling
    runner, task, selected = shard.load(settings)
    selected = [trace for trace in selected if trace.puzzle < settings.end]
    ahead = None
    if settings.balanced_prompts:
        _, balanced = word_puzzles(settings.balanced_prompts, related.puzzles)
        reader = Reader(runner.model, settings.prompt_format, sampling.max_tokens)
        selected = [reader.after_prompt(trace, balanced[trace.puzzle].text) for trace in selected]
    else:  # The text is the dump's own, so this pass captures the dump as well.
        ahead = DumpAhead(
            related.dump,
            Journal(related.dump_journal),
            runner.identity | {"stage_version": dump.STAGE.journal_version},
            plan_dump(selected, task.naming, task.concepts, sampling, runner.model.width),
        )
    encode, context = runner.codec.encode, runner.model.context
    requests = RereadingRequests(
        settings.design, sampling, task.naming, task.concepts, encode, context
    )
    job = shard.capture_job(runner, requests.longest)
    Rereader(requests).write(job, selected, runner.model.width, ahead)


STAGE = Stage(
    reread,
    version=2,
    journal_version=2,
    why_this_version="has no placebo and no reading before the thinking, which the verdicts need. "
    "The model reads these traces again, and writes none.",
    tracked={"settings": RereadJob.of_shard},
    untracked={
        "related": RereadFiles.of,
        "hardware": Study.hardware,
        "journal": journal_of("reread"),
    },
)
