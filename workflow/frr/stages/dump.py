"""Let a model read a shard of traces, and store its pooled activations."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from frr.base import Selection, narrow
from frr.models.reader import Reader
from frr.models.settings import Hardware, ModelJob
from frr.prompts.records import Task, read_prompts
from frr.representations.dump import CaptureJob, plan_dump, write_captures
from frr.representations.sampling import Sampling
from frr.running.runner import Runner
from frr.storage.files import Provenance
from frr.storage.journal import Journal
from frr.study.stage import Stage, journal_of
from frr.study.study import Study
from frr.traces.records import Trace


class DumpJob(ModelJob):
    """The settings of a model that reads traces: which traces, and which spans and layers."""

    sampling: Sampling
    select: Selection

    @classmethod
    def of(cls, study: Study, model: str, author: str, family: str) -> Self:
        sampling = study.sampling(model, author, family)
        select = study.config.representations.select
        return narrow(cls, study.model_job(model), sampling=sampling, select=select)


@dataclass
class ShardFiles:
    """The arguments that every job which lets a model read a shard of traces is given."""

    provenance: Provenance
    hardware: Hardware
    model: Path
    prompts: Path
    traces: Path
    selected_by: list[Path]
    journal: Path
    out: Path

    def load(self, settings: DumpJob) -> tuple[Runner, Task, list[Trace]]:
        """Return the job's runner, the naming's task, and the selected traces in its tokens."""
        hardware = self.hardware.model_copy(update={"decode_graphs": False})  # Nothing is decoded.
        runner = Runner(self.provenance, settings, hardware, self.model)
        reader = Reader(runner.model, settings.prompt_format, settings.sampling.max_tokens)
        task, by_puzzle = read_prompts(self.prompts)
        pairs = reader.stored_and_read(self.traces, self.selected_by, settings.select, by_puzzle)
        return runner, task, [read for _, read in pairs]

    def capture_job(self, runner: Runner, longest: int) -> CaptureJob:
        """Return the job that writes this shard's file, with requests of up to `longest` tokens."""
        engine = partial(runner.engine, longest, hooks=True)
        return CaptureJob(
            self.out, runner.provenance, engine, Journal(self.journal), runner.identity
        )


def dump(settings: DumpJob, shard: ShardFiles) -> None:
    runner, task, traces = shard.load(settings)
    plan = plan_dump(traces, task.naming, task.concepts, settings.sampling, runner.model.width)
    write_captures(shard.capture_job(runner, settings.sampling.max_tokens), plan)


STAGE = Stage(
    dump,
    version=2,
    why_this_version='may miss mentions such as "pick it up", or pool an attention sink or a '
    "doubled <think>. Only the traces that this changes are captured again, or all of a dump that "
    "was deleted.",
    tracked={"settings": DumpJob.of},
    untracked={"hardware": Study.hardware, "journal": journal_of("dump")},
)
