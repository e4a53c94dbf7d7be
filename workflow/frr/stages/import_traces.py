"""Import a shard of traces that were written elsewhere, rewriting them if need be."""

from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from frr import limits
from frr.base import Record, added, digest, log, narrow
from frr.errors import InputError
from frr.families import built_in
from frr.inputs.traces.planbench import read_results
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite, without_own_uses
from frr.prompts.records import Task
from frr.storage.files import Provenance
from frr.storage.hashes import hash_file
from frr.storage.pages import read_slice
from frr.storage.records import read_about, write_records
from frr.study.config.imports import is_url
from frr.study.stage import Stage, journal_of
from frr.study.study import Study, shard_bounds
from frr.traces.importing import FieldMap, misfit, planbench_traces, read_trace_records, traces_of
from frr.traces.records import Authorship, TextTrace


class ImportJob(Record):
    """The file to import, how its fields are named, and which of its traces make up this shard."""

    location: str
    puzzles: tuple[int, int]
    """The shard's puzzles, as [start, end)."""
    skipped: int
    """How many of the file's traces go to other namings first."""
    layout: FieldMap = added(FieldMap())

    @classmethod
    def of(cls, study: Study, author: str, family: str, naming: str, shard: str) -> Self:
        imported, rewritten = study.config.imports[author], study.rewritten(author)
        has_own_turn = imported.separate_traces is not False and naming in rewritten
        turn = rewritten.index(naming) + 1 if has_own_turn else 0
        return cls(
            location=imported.location(study.written_in(author, naming)),
            puzzles=shard_bounds(shard),
            skipped=turn * study.config.families[family].puzzles,
            layout=narrow(FieldMap, imported),
        )


def import_traces(
    provenance: Provenance,
    settings: ImportJob,
    files: list[Path],
    download: list[Path],
    prompts: Path,
    written_in: Path,
    journal: Path,
    out: Path,
) -> None:
    """Write one shard of imported traces in the naming of `prompts`.

    Args:
        files: The user's local file, or nothing if the file is downloaded.
        download: The downloaded file, or nothing if the file is local.
        written_in: The prompts of the naming that the file's traces were written in.
        journal: The folder that caches the parsed file for all its shards.
    """
    [file] = [*files, *download]
    task = read_about(prompts, "prompts", Task)
    source = read_about(written_in, "prompts", Task)
    start, end = (settings.skipped + bound for bound in settings.puzzles)
    sha256 = hash_file(file)
    key = digest(sha256, STAGE.version, settings.layout.model_dump(), source.model_dump_json())
    own, count = read_slice(
        journal, key, TextTrace, lambda: _read(file, settings, source), (start, end)
    )
    if end > count:
        why = " Each rewritten naming takes traces of its own, unless `separate_traces` is false."
        raise InputError(
            f"{settings.location} has {count} traces, and naming {task.naming.name} needs "
            f"{end}.{why if settings.skipped else ''} Lower families.{task.family}.puzzles."
        )
    numbered = enumerate(own, settings.puzzles[0])
    traces = [trace.model_copy(update={"puzzle": number}) for number, trace in numbered]
    about = Authorship()
    if source.naming != task.naming:
        traces = [_rewritten(trace, source.naming, task.naming) for trace in traces]
        about = Authorship(rewritten_from=source.naming)
    write_records(out, "traces", {**provenance, "sha256": sha256}, traces, about)


def _read(file: Path, settings: ImportJob, task: Task) -> list[TextTrace]:
    """Parse and check all the traces in a file."""
    location, layout = settings.location, settings.layout
    suffix = Path(urlsplit(location).path if is_url(location) else location).suffix.lower()
    records = read_trace_records(file, suffix, layout)
    if records is not None:
        traces = traces_of(records, location, layout, task)
    else:
        results = read_results(file)
        kind, naming = results.language.kind, results.language.naming
        if task.domain != built_in(kind).domain or task.naming.name != naming:
            raise InputError(
                f"{location} is {kind} in the naming {naming}, but is imported as {task.family} "
                f"in {task.naming.name}"
            )
        traces = planbench_traces(results, location, task)
    for trace in traces:
        length = len(trace.prompt) + len(trace.response)
        limits.check(f"{location}: the length of trace {trace.id}", length, limits.TRACE_CHARACTERS)
        fault = misfit(task, trace.problem) if trace.problem else None
        if fault:
            raise InputError(f"{location}, trace {trace.id}: {fault}")
    if not any(any(task.naming.find(trace.prompt + trace.response)) for trace in traces):
        raise InputError(f"no trace in {location} has a word of {task.naming.name}: check `files`")
    return traces


def _rewritten(trace: TextTrace, source: Naming, target: Naming) -> TextTrace:
    prompt = rewrite(without_own_uses(trace.prompt, source, target), source, target)
    response = rewrite(without_own_uses(trace.response, source, target), source, target)
    before = sum(1 for text in (trace.prompt, trace.response) for _ in source.find(text))
    after = sum(1 for text in (prompt, response) for _ in target.find(text))
    if after != before:
        log.warning("trace %s had %d mentions, and has %d once rewritten", trace.id, before, after)
    update = {"prompt": prompt, "response": response, "original_response": trace.response}
    return trace.model_copy(update=update)


def _journal(study: Study, author: str, family: str, naming: str) -> str:
    """Return the journal's folder. Namings that are rewritten from one file share it."""
    return journal_of("import")(study, author, family, study.written_in(author, naming))


STAGE = Stage(
    import_traces,
    version=2,
    why_this_version="may hold traces that an earlier release misread, and is imported again.",
    tracked={"settings": ImportJob.of},
    untracked={"journal": _journal},
)
