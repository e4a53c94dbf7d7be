"""The last lines of a run and of `frr status`: the verdicts, or what failed and what to do."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from frr.analysis.criteria import LACKS_DATA
from frr.jobs.log import JobStatus
from frr.reporting.findings import CLAIMS
from frr.reporting.style import READING, groups, subject
from frr.reporting.words import with_interval
from frr.storage.tables import read_table

_MOST_CAUSES, _WIDTH = 3, 100
RUN_AGAIN = "run the same command again. Finished work is kept."
_NEXT_STEPS = {
    "refused": f"Correct that, and {RUN_AGAIN}",
    "killed": f"If memory ran out, raise `memory_gb` or the rule's `mem_mb`. Then {RUN_AGAIN}",
    "stopped": f"If it was out of time, lower the model's `tokens_per_second`. Then {RUN_AGAIN}",
    "failed": f"Read the log, and check the set-up with `frr doctor`. Then {RUN_AGAIN}",
}


def verdict_lines(criteria: Path, most: int | None = None) -> Iterator[str]:
    """Yield a line for each verdict and its scope, or past `most` lines one for each model."""
    table = read_table(criteria)
    readings = groups(table, READING)
    for rows in readings[:most]:
        if most and len(table) + len(readings) > most:
            said = rows["criterion"] + " " + rows["verdict"]
            yield f"{subject(rows, READING)}: {', '.join(said)}"
            yield from _scope_lines(rows)
            continue
        yield subject(rows, READING)
        for row in rows.to_dict("records"):
            known = row["verdict"] != LACKS_DATA
            effect = with_interval(row["effect"], row["low"], row["high"]) if known else ""
            claim = f"{row['criterion']}, {CLAIMS[row['criterion']].short}:"
            yield f"  {claim:45} {row['verdict']:14} {effect}".rstrip()
        yield from _scope_lines(rows)
    if most and len(readings) > most:
        yield f"and {len(readings) - most} more"


def _scope_lines(rows: pd.DataFrame) -> Iterator[str]:
    """Yield each scope once, with the criteria that have it."""
    for scope, own in rows.groupby("scope", sort=False):
        said = f"Scope of {' and '.join(own['criterion'])}: {scope}"
        yield from textwrap.wrap(said, _WIDTH, initial_indent="  ", subsequent_indent="    ")


class Unfinished(NamedTuple):
    """A job that has started or failed, and has not finished."""

    rule: str
    log: Path | None
    status: JobStatus | None
    from_outside: str = ""
    """What SLURM or Snakemake said, which is all there is if the job never started."""


def failure_lines(jobs: Sequence[Unfinished]) -> Iterator[str]:
    """Yield each cause of failure once, with a log, and then the next step to take."""
    by_cause: dict[tuple[str, str, str], list[tuple[str, Path | None]]] = defaultdict(list)
    # Sorted, so that a run and `frr status` show the same job as the example of a cause.
    for job in sorted(jobs, key=lambda job: str(job.log)):
        event, cause = (job.status.event, job.status.detail) if job.status else ("", "")
        if event not in _NEXT_STEPS:
            event, cause = "failed", job.from_outside or "see Snakemake's own message"
        elif event in ("killed", "stopped"):
            cause = f"{cause}. {job.from_outside}"
        log = job.log if job.status else None
        by_cause[job.rule, event, re.sub(r"\d+", "", cause)].append((cause, log))
    for (rule, _, _), [(cause, log), *rest] in list(by_cause.items())[:_MOST_CAUSES]:
        count = f"{1 + len(rest)} jobs of {rule}" if rest else rule
        said = textwrap.shorten(f"{count} failed: {cause}", 6 * _WIDTH)
        yield textwrap.fill(
            said, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        if log:
            yield f"  Log: {log}"
    if len(by_cause) > _MOST_CAUSES:
        yield f"and {len(by_cause) - _MOST_CAUSES} more causes, which `frr status --json` lists"
    if by_cause:
        yield f"Next: {_NEXT_STEPS[next(iter(by_cause))[1]]}"
