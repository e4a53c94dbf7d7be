"""Let a model read a shard of traces, and store its pooled activations."""

from functools import partial
from pathlib import Path
from typing import Self

from frr.base import Selection, narrow
from frr.models.fetching import FetchedModel
from frr.models.reader import Reader
from frr.models.settings import Hardware, ModelJob
from frr.prompts.records import Task, read_prompts
from frr.representations.dump import write_dump
from frr.representations.sampling import Sampling
from frr.running.runner import Runner
from frr.storage.files import Provenance
from frr.storage.journal import Journal
from frr.study.stage import Stage, reader_journal_of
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


def dump(
    provenance: Provenance,
    settings: DumpJob,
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
    write_dump(
        out,
        runner.provenance,
        selected,
        task.naming,
        task.concepts,
        settings.sampling,
        runner.model.width,
        partial(runner.engine, settings.sampling.max_tokens, hooks=True),
        Journal(journal),
        runner.identity,
    )


def reading_runner(
    provenance: Provenance, settings: DumpJob, hardware: Hardware, model: Path
) -> Runner:
    """Return the runner for a model that only reads, and so needs no graphs for decoding."""
    return Runner(provenance, settings, hardware.model_copy(update={"decode_graphs": False}), model)


def selected_traces(
    settings: DumpJob, model: FetchedModel, prompts: Path, traces: Path, selected_by: list[Path]
) -> tuple[Task, list[Trace]]:
    """Return the naming's task and the shard's selected traces, in the model's own tokens."""
    reader = Reader(model, settings.prompt_format, settings.sampling.max_tokens)
    task, by_puzzle = read_prompts(prompts)
    return task, reader.read_selected(traces, selected_by, settings.select, by_puzzle)


STAGE = Stage(
    dump,
    version=2,
    why_this_version='may miss mentions such as "pick it up", or pool an attention sink or a '
    "doubled <think>. Only the traces that this changes are captured again, or all of a dump that "
    "was deleted.",
    tracked={"settings": DumpJob.of},
    untracked={"hardware": Study.hardware, "journal": reader_journal_of("dump")},
)
