"""Show a study's progress and its running and failed jobs, or its verdicts once it is finished."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from frr.cli.options import add_study_arguments, study_folder
from frr.driver.folder import Job
from frr.jobs.log import JobStatus, read_status
from frr.study.layout import fill

if TYPE_CHECKING:
    from frr.driver.ending import Unfinished

_MOST_VERDICTS = 20
_STATES = ("done", "partial", "outdated", "missing")


def add_arguments(parser: ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the status as JSON")


def run(options: Namespace) -> None:
    from frr.driver.ending import Unfinished, failure_lines, verdict_lines
    from frr.driver.steps import step_of
    from frr.driver.unparsed import SCORE_RULE, unparsed_lines

    folder = study_folder(options)
    study = folder.load()
    stages: dict[str, Counter[str]] = defaultdict(lambda: Counter(dict.fromkeys(_STATES, 0)))
    steps: dict[str, Counter[str]] = defaultdict(Counter)
    unfinished = []
    scores: list[Path] = []
    finished = True
    for job in folder.jobs():
        if job.log is None:
            continue
        # Snakemake does not remake a missing file while everything made from it exists.
        done = not job.to_run and _is_stored(job)
        last = None if done else read_status(job.log)
        state = "done" if done else _state(job, last)
        finished = finished and not job.to_run
        stages[job.rule][state] += 1
        steps[step_of(study, job.outputs)][state] += 1
        if done and job.rule == SCORE_RULE:
            scores += [folder.path / path for path in job.outputs]
        if last and last.event != "finished":
            unfinished.append(Unfinished(job.rule, job.log, last))
    if options.json:
        jobs = [
            {"stage": rule, **(last._asdict() if last else {}), "log": str(log)}
            for rule, log, last, _ in unfinished
        ]
        print(json.dumps({"stages": stages, "unfinished": jobs, "finished": finished}, indent=1))
    elif finished:
        deleted = sum(counts["missing"] for counts in steps.values())
        note = f" Missing results that it does not need: {deleted}." if deleted else ""
        print(f"The study {study.config.study} is finished.{note}")
        if study.config.readings():
            criteria = folder.path / fill(study.layout.table, table="criteria")
            print(*verdict_lines(criteria, _MOST_VERDICTS), sep="\n")
        failed = [job for job in unfinished if job.status and job.status.event != "started"]
        problems = [*unparsed_lines(scores), *failure_lines(failed)]
        print(*problems, f"Report: {study.layout.report}", sep="\n")
    else:
        print(*_describe(study.config.study, steps, scores, unfinished), sep="\n")


def _state(job: Job, last: JobStatus | None) -> str:
    if last and last.progress:
        return "partial"
    return "outdated" if _is_stored(job) else "missing"


def _is_stored(job: Job) -> bool:
    return all(path.exists() for path in job.outputs)


def _describe(
    study: str, steps: dict[str, Counter[str]], scores: list[Path], unfinished: list["Unfinished"]
) -> Iterator[str]:
    from frr.driver.ending import failure_lines
    from frr.driver.steps import STEPS
    from frr.driver.unparsed import unparsed_lines

    total = sum(steps.values(), Counter())
    yield f"The study {study} is not finished: {total['done']} of {total.total()} jobs are done."
    rows = [(step, *(steps[step][state] for state in _STATES)) for step in STEPS if step in steps]
    for name, *cells in [("", *_STATES), *rows]:
        yield f"{name:14}" + "".join(f"{cell or '':>10}" for cell in cells).rstrip()
    yield from unparsed_lines(scores)
    started = [job for job in unfinished if job.status and job.status.event == "started"]
    if started:
        rule, log, last, _ = started[0]
        progress = f" ({last.progress})" if last and last.progress else ""
        yield f"Running, or killed: {len(started)}, such as {rule}{progress}\n  Log: {log}"
    yield from failure_lines([job for job in unfinished if job not in started])
