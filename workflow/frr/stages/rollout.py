"""Letting a model answer a shard of puzzles."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Self

from filelock import FileLock

from frr.base import Record, digest, narrow
from frr.errors import InputError
from frr.models.reader import prompt_tokens
from frr.models.settings import GenerationJob, Hardware
from frr.prompts.templates import Prompt
from frr.running.runner import Runner, generation_request
from frr.scoring.judge import Task, read_prompts
from frr.stages.prompts import PromptsJob, word_puzzles
from frr.storage.files import Provenance
from frr.storage.journal import Journal
from frr.storage.records import write_records
from frr.study.layout import fill
from frr.study.stage import Stage, journal_of
from frr.study.study import Study, shard_bounds
from frr.traces.archive import read_archived
from frr.traces.records import Authorship, Trace


class RolloutJob(GenerationJob):
    puzzles: tuple[int, int]
    """[start, end)"""

    @classmethod
    def of(cls, study: Study, author: str, shard: str) -> Self:
        return narrow(cls, study.generation_job(author), puzzles=shard_bounds(shard))


class RolloutReuse(Record):
    """Work that a rollout shares with others. As with a journal, a change reruns nothing."""

    archive: str | None
    """The pattern of this model's archived traces of this family, with the naming left open."""
    kind: str
    puzzles: Path
    other_namings: tuple[PromptsJob, ...]
    """Those that are decoded in the same batch."""

    @classmethod
    def of(cls, study: Study, author: str, family: str, naming: str) -> Self:
        others = study.batched_namings(author, family, naming)
        return cls(
            archive=study.archived_traces(author, family),
            kind=study.config.families[family].kind,
            puzzles=Path(fill(study.layout.puzzles, family=family)),
            other_namings=tuple(PromptsJob.of(study, family, other) for other in others),
        )


class NamingRollout:
    """The requests for one naming's shard, and what has been written for them."""

    def __init__(
        self,
        runner: Runner,
        settings: RolloutJob,
        task: Task,
        prompts: Sequence[Prompt],
        journal: Path,
        archive: str | None,
    ) -> None:
        limit, form = settings.decoding.max_tokens, settings.prompt_format
        encoded = {
            prompt.puzzle: prompt_tokens(runner.codec, form, prompt.text)
            for prompt in prompts[slice(*settings.puzzles)]
        }
        if (longest := max(map(len, encoded.values()))) >= limit:
            raise InputError(f"decoding.max_tokens is {limit}, but a prompt alone takes {longest}")
        self.requests = {
            (puzzle, sample): generation_request(settings, task, puzzle, sample, tokens)
            for puzzle, tokens in encoded.items()
            for sample in range(settings.decoding.samples)
        }
        self.archive_keys = [
            digest(runner.model.revision, form.stop, request.key_with(None))
            for request in self.requests.values()
        ]
        archived = read_archived(Path(fill(archive, naming=task.naming.name))) if archive else {}
        starts = [archived.get(key) for key in self.archive_keys]
        self.drafts = runner.drafts([*self.requests.values()], Journal(journal), archived=starts)


def rollout(
    provenance: Provenance,
    settings: RolloutJob,
    reuse: RolloutReuse,
    hardware: Hardware,
    model: Path,
    prompts: Path,
    journal: Path,
    out: Path,
) -> None:
    runner = Runner(provenance, settings, hardware, model)
    rollout_of = partial(NamingRollout, runner, settings, archive=reuse.archive)
    # The first of a shard's jobs writes for them all, and the others find it in their journals.
    turn = FileLock(journal.with_name(f".{settings.puzzles[0]}.lock"))
    with turn if reuse.other_namings else nullcontext():
        own = rollout_of(*read_prompts(prompts), journal)
        every = [own.drafts]
        for wording in reuse.other_namings if own.drafts.unfinished() else ():
            task, worded = word_puzzles(wording, reuse.kind, reuse.puzzles)
            every.append(rollout_of(task, worded, journal.with_name(task.naming.name)).drafts)
        runner.finish(every, partial(runner.engine, settings.decoding.max_tokens, hooks=False))
    drafts, traces = own.drafts.latest(), []
    for ((puzzle, sample), request), draft in zip(own.requests.items(), drafts, strict=True):
        result = draft.within(request)
        tokens = [*request.tokens, *result.tokens]
        trace = Trace(
            puzzle=puzzle,
            sample=sample,
            tokens=tokens,
            pieces=runner.codec.pieces(tokens),
            prompt_length=len(request.tokens),
            truncated=result.truncated,
            thinking_tag=settings.prompt_format.thinking_end,
        )
        traces.append(trace)
    facts = {
        "mean_tokens": {
            "prompt": fmean(trace.prompt_length for trace in traces),
            "total": fmean(len(trace.tokens) for trace in traces),
        },
        "written_with": sorted({engine for draft in drafts for engine in draft.engines}),
    }
    about = Authorship(tokenizer=runner.model.tokenizer)
    write_records(out, "traces", runner.provenance | facts, traces, about)


STAGE = Stage(
    rollout,
    version=1,
    tracked={"settings": RolloutJob.of},
    untracked={
        "reuse": RolloutReuse.of,
        "hardware": lambda study, author: study.hardware(author),
        "journal": journal_of("rollout"),
    },
)
