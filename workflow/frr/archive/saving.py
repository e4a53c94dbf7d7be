"""Writing a study's archive."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from frr import __version__
from frr.archive import contents
from frr.running.runner import Runner
from frr.stages import rollout
from frr.storage.files import atomic
from frr.study.layout import Layout, existing_files, fill, paths
from frr.study.leftovers import set_aside
from frr.study.provenance import how_run
from frr.study.study import Study
from frr.study.wording import PromptsJob, word_puzzles
from frr.traces.archive import ArchivedTrace, read_archived, write_archived


def save_traces(study: Study, outdated: Collection[Path]) -> Iterator[str]:
    """Add every token written so far to the archive, and remove none.

    Yield a line of progress for each naming. `outdated` holds the results that a run would remake:
    a model and family are skipped if the model or the puzzles are among them.
    """
    for author, family in study.config.generated_writings():
        needed = [
            Path(fill(one, model=author, family=family))
            for one in (study.layout.model, study.layout.puzzles)
        ]
        if author not in study.config.steerable or not all(map(Path.exists, needed)):
            continue
        if any(path in outdated for path in needed):
            yield f"{author}, {family}: not archived, since the puzzles or the model have changed"
            continue
        for naming in study.config.cell(author, family).namings:
            path = Path(fill(str(study.archived_traces(author, family)), naming=naming))
            archived = read_archived(path)
            finished = tokens = 0
            for shard in study.shards(family):
                for trace, complete in _shard_traces(study, author, family, naming, shard):
                    archived[trace.key] = _further(archived.get(trace.key, trace), trace)
                    finished += complete
                    tokens += len(trace.response)
            if archived:
                write_archived(path, archived.values(), study.list_order(family))
            wanted = study.config.families[family].puzzles * study.config.decoding.samples
            yield f"{author}, {family}, {naming}: {finished} of {wanted} traces, {tokens:,} tokens"


def _further(old: ArchivedTrace, new: ArchivedTrace) -> ArchivedTrace:
    """Return the new trace, unless it is a prefix of the old one, as under a lower token limit."""
    return old if old.response[: len(new.response)] == new.response else new


def _shard_traces(
    study: Study, author: str, family: str, naming: str, shard: str
) -> Iterator[tuple[ArchivedTrace, bool]]:
    """Yield each trace of a shard that has been started, and whether it is finished."""

    def path(pattern: str) -> Path:
        where = {"author": author, "family": family, "naming": naming, "shard": shard}
        return Path(fill(pattern, model=author, stage="rollout", **where))

    layout = study.layout
    settings = rollout.RolloutJob.of(study, author, shard)
    version = {"journal_version": rollout.STAGE.journal_version}
    runner = Runner(version, settings, study.hardware(author), path(layout.model))
    archive = study.archived_traces(author, family)
    prompts = word_puzzles(PromptsJob.of(study, family, naming), path(layout.puzzles))
    journal, stored = path(layout.journal), path(layout.traces)
    begun = rollout.NamingRollout(runner, settings, *prompts, journal, stored, archive)
    every = zip(begun.requests.items(), begun.archive_keys, begun.drafts.latest(), strict=True)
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


def save_tables(study: Study, archive: Path) -> None:
    """Copy every file that a finished study's figures and report are made from into `archive`."""
    models = how_run(study)
    index = contents.ArchivedStudy(frr=__version__, settings=study.as_given(), models=models)
    # Without its index, an archive that was half replaced cannot be drawn.
    (archive / contents.INDEX).unlink(missing_ok=True)
    _set_aside_leftovers(study, archive)
    for path in contents.archived_files(study):
        with atomic(archive / path.relative_to(study.results)) as scratch:
            shutil.copyfile(path, scratch)
    with atomic(archive / contents.INDEX) as scratch:
        scratch.write_text(index.model_dump_json(indent=1) + "\n", encoding="utf-8")


def _set_aside_leftovers(study: Study, archive: Path) -> None:
    """Move what the study no longer gives out of its archive, and into its `superseded/`."""
    layout = Layout(archive)
    current = {archive / path.relative_to(study.results) for path in contents.archived_files(study)}
    for author, family in study.config.writings():
        namings = study.config.cell(author, family).namings
        traces = paths(layout.archived_traces, author=author, family=family, naming=namings)
        current.update(map(Path, traces))
    kinds = (layout.table, layout.analysis, layout.statistics, layout.behaviour, layout.excerpts)
    stored = {path for one in (*kinds, layout.archived_traces) for path in existing_files(one)}
    set_aside(stored - current, archive, Path(study.layout.superseded, "archive"))
