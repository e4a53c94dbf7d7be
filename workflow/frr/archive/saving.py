"""Writing a study's archive."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from frr import __version__
from frr.archive import contents
from frr.running.drafts import Draft
from frr.running.engine_choice import EngineChoice
from frr.running.runner import Runner
from frr.stages import rollout
from frr.stages.prompts import PromptsJob, word_puzzles
from frr.storage.files import atomic
from frr.storage.records import read_header, read_records
from frr.study.layout import fill
from frr.study.provenance import how_run
from frr.study.study import Study
from frr.traces.archive import ArchivedTrace, read_archived, write_archived
from frr.traces.records import Trace


def save_traces(study: Study, outdated: Collection[Path]) -> Iterator[str]:
    """Adds every token written so far, and takes none out. Yields a line for each naming."""
    for author, family in study.config.writings():
        needed = [
            Path(fill(one, model=author, family=family))
            for one in (study.layout.model, study.layout.puzzles)
        ]
        if author not in study.config.steerable or not all(map(Path.exists, needed)):
            continue
        if any(path in outdated for path in needed):
            yield f"{author}, {family}: left as it is, since the puzzles or the model have changed"
            continue
        for naming in study.config.cell(author, family).namings:
            path = Path(fill(str(study.archived_traces(author, family)), naming=naming))
            archived, finished, tokens = read_archived(path), 0, 0
            for shard in study.shards(family):
                for trace, complete in _shard(study, author, family, naming, shard, outdated):
                    archived[trace.key] = _further(archived.get(trace.key, trace), trace)
                    finished, tokens = finished + complete, tokens + len(trace.response)
            if archived:
                write_archived(path, archived.values(), study.list_order(family))
            wanted = study.config.families[family].puzzles * study.config.decoding.samples
            yield f"{author}, {family}, {naming}: {finished} of {wanted} traces, {tokens:,} tokens"


def _further(old: ArchivedTrace, new: ArchivedTrace) -> ArchivedTrace:
    """The new trace, unless it is only the start of the old one, as under a lower token limit."""
    return old if old.response[: len(new.response)] == new.response else new


def _shard(
    study: Study, author: str, family: str, naming: str, shard: str, outdated: Collection[Path]
) -> Iterator[tuple[ArchivedTrace, bool]]:
    """Each trace that is begun, and whether it is finished."""

    def path(pattern: str) -> Path:
        where = {"author": author, "family": family, "naming": naming, "shard": shard}
        return Path(fill(pattern, model=author, stage="rollout", **where))

    layout, settings = study.layout, rollout.RolloutJob.of(study, author, shard)
    version = {"stage_version": rollout.STAGE.version}
    runner = Runner(version, settings, study.hardware(author), path(layout.model))
    kind, archive = study.config.families[family].kind, study.archived_traces(author, family)
    prompts = word_puzzles(PromptsJob.of(study, family, naming), kind, path(layout.puzzles))
    begun = rollout.NamingRollout(runner, settings, *prompts, path(layout.journal), archive)
    # A journal is found by its engine, which need not be this machine's.
    whole = (stored := path(layout.traces)).exists() and stored not in outdated
    drafts = _as_drafts(stored) if whole else begun.drafts.latest()
    every = zip(begun.requests.items(), begun.archive_keys, drafts, strict=True)
    for ((puzzle, sample), request), key, draft in every:
        if draft.tokens:
            trace = ArchivedTrace(
                key=key,
                puzzle=puzzle,
                sample=sample,
                prompt=list(request.tokens),
                response=draft.tokens,
                stopped=draft.stopped,
                engines=tuple(sorted(draft.engines)),
            )
            yield trace, draft.completes(request)


def _as_drafts(path: Path) -> list[Draft]:
    made = read_header(path, "traces")["provenance"]
    engines = frozenset(made.get("written_with") or [str(EngineChoice.of(made["model"]))])
    return [
        Draft(trace.tokens[trace.prompt_length :], not trace.truncated, engines)
        for trace in read_records(path, "traces", Trace)
    ]


def save_tables(study: Study, archive: Path) -> None:
    """Copies all that a finished study's figures and report are made from."""
    models = how_run(study)
    index = contents.ArchivedStudy(frr=__version__, settings=study.as_given(), models=models)
    # Without its index, an archive that was half replaced cannot be drawn.
    (archive / contents.INDEX).unlink(missing_ok=True)
    for path in contents.archived_files(study):
        with atomic(archive / path.relative_to(study.results)) as scratch:
            shutil.copyfile(path, scratch)
    with atomic(archive / contents.INDEX) as scratch:
        scratch.write_text(index.model_dump_json(indent=1) + "\n", encoding="utf-8")
