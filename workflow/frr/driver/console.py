"""The console of a run: progress by step, and then the verdicts or the cause of a failure.

It is a log handler that the Snakefile installs. One of Snakemake's logger plug-ins would need
`--logger` on every command.
"""

import logging
import os
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from frr.driver.ending import Unfinished, failure_lines, verdict_lines
from frr.driver.rules import options_of
from frr.driver.steps import OTHER, step_of
from frr.driver.tracking import SMALL_JOB_SECONDS, Planned, Tracker
from frr.forecast.costs import Costs
from frr.jobs.log import JobStatus, read_status
from frr.study.budgets import MODEL_RULES
from frr.study.layout import fill
from frr.study.study import Study

FULL_LOG_VARIABLE = "FRR_FULL_LOG"
_QUIET_SECONDS = 60
"""Between lines of progress, where they cannot replace each other."""
_NOTHING_TO_DO, _LAST_WORDS = "Nothing to be done", "Complete log"
_BEFORE_A_RUN = (
    *("Assuming unrestricted", "Building DAG", "Using shell", "Conda environments: ignored"),
    *("Config file", "host:", "Group jobs", "Singularity containers"),
)
_ECHOES_OF_A_FAILURE = (
    *("CalledProcessError", "Exiting because a job", "At least one job did not"),
    "Job failed, going on",
)


def install(workflow: Any, study: Study) -> None:
    """A dry run keeps Snakemake's own console, and so does a user's `--logger` or `--quiet`."""
    settings = workflow.output_settings
    own = [one for one in logger.handlers if one.name == "DefaultStreamHandler"]
    if own and workflow.is_main_process and not (settings.dryrun or settings.quiet):
        full = settings.verbose or settings.printshellcmds or os.environ.get(FULL_LOG_VARIABLE)
        logger.addHandler(console := Console(workflow, study, brief=not full))
        if not full:
            own[0].addFilter(console.lets_through)


class Console(logging.Handler):
    def __init__(self, workflow: Any, study: Study, brief: bool) -> None:
        super().__init__()
        self._workflow, self._study, self._brief = workflow, study, brief
        self._tracker: Tracker | None = None
        self._log_starts: dict[Path, int] = {}
        """Where this run starts in each job's log."""
        self._said_by_executor: dict[int, str] = {}
        self._succeeded, self._closing = False, threading.Event()
        self._live, self._last_line = brief and sys.stderr.isatty(), time.monotonic()

    def lets_through(self, record: logging.LogRecord) -> bool:
        """Which of Snakemake's own messages a brief console shows. Its log file has them all."""
        event, text = getattr(record, "event", None), str(record.msg)
        if event == LogEvent.JOB_ERROR:
            shown = self._is_users_own(vars(record)["jobid"])
        elif record.levelno >= logging.WARNING:
            shown = self._tracker is None or not any(one in text for one in _ECHOES_OF_A_FAILURE)
        elif self._tracker is None:
            shown = event is None and not text.startswith(_BEFORE_A_RUN)
        else:
            # What a user's own rule says, and what frr says of the queue.
            shown = record.pathname.endswith(("Snakefile", ".smk", "slurm.py"))
        if shown:
            self._clear()
        return shown

    def emit(self, record: logging.LogRecord) -> None:
        event, given = getattr(record, "event", None), vars(record)
        if event == LogEvent.RUN_INFO and self._tracker is None and self._is_a_run():
            self._begin()
        elif self._tracker and event in (
            LogEvent.JOB_INFO,
            LogEvent.JOB_ERROR,
            LogEvent.JOB_FINISHED,
        ):
            self._note(self._tracker, event, given.get("jobid", given.get("job_id")))
            if event == LogEvent.JOB_ERROR:
                self._said_by_executor[given["jobid"]] = given["rule_msg"] or ""
        elif str(record.msg).startswith((_NOTHING_TO_DO, _LAST_WORDS)):
            self._succeeded = self._tracker is None or len(self._tracker.done) >= len(
                self._tracker.jobs
            )
        elif event == LogEvent.ERROR:
            self._succeeded = False

    def close(self) -> None:
        """Snakemake closes its handlers last of all, so this ends the console."""
        if not self._closing.is_set():
            self._closing.set()
            if lines := self._success() if self._succeeded else self._failure():
                self._say("", *lines)
        super().close()

    def _is_a_run(self) -> bool:
        return not (self._workflow.dryrun or self._workflow.touch)

    def _is_users_own(self, job: int) -> bool:
        planned = self._tracker.jobs.get(job) if self._tracker else None
        return planned is None or planned.step == OTHER or planned.log is None

    def _begin(self) -> None:
        dag, costs = self._workflow.dag, Costs(self._study)

        def planned(job: Any) -> Planned:
            rule, seconds = job.rule.name, SMALL_JOB_SECONDS
            if rule in MODEL_RULES:
                seconds += 3600 * costs.hours(rule, dict(job.wildcards.items()))
            log = Path(job.log[0]) if options_of(job) else None
            return Planned(rule, step_of(self._study, job.output), seconds, log)

        jobs = {dag.jobid(job): planned(job) for job in dag.needrun_jobs()}
        logs = (job.log for job in jobs.values() if job.log and job.log.exists())
        self._log_starts = {log: log.stat().st_size for log in logs}
        self._tracker = Tracker(jobs, time.monotonic)
        if self._brief:
            self._say(f"{self._study.config.study}: {len(jobs)} job{'s' * (len(jobs) != 1)} to run")
            threading.Thread(target=self._tick, args=[self._tracker], daemon=True).start()

    def _note(self, tracker: Tracker, event: Any, job: Any) -> None:
        if job not in tracker.jobs:  # A user's checkpoint has added it.
            return
        if event == LogEvent.JOB_INFO:
            tracker.start(job)
            return
        tracker.end(job, succeeded=event == LogEvent.JOB_FINISHED)
        done, total = tracker.done_in(step := tracker.jobs[job].step)
        if self._brief and done == total and step != OTHER:
            self._say(f"  {step + ' done':20}{'' if self._live else tracker.line()}".rstrip())

    def _tick(self, tracker: Tracker) -> None:
        while not self._closing.wait(2):
            assert self.lock is not None
            with self.lock:
                if self._closing.is_set():
                    return
                if self._live:
                    width = shutil.get_terminal_size().columns - 1
                    print(
                        f"\r\x1b[K  {self._progress(tracker)}"[: width + 4], end="", file=sys.stderr
                    )
                    sys.stderr.flush()
                elif time.monotonic() - self._last_line > _QUIET_SECONDS:
                    self._say(f"  {self._progress(tracker)}")

    def _progress(self, tracker: Tracker) -> str:
        """With the last word of the model job that has run longest."""
        jobs = (tracker.jobs[job] for job in tracker.running)
        log = next((job.log for job in jobs if job.rule in MODEL_RULES), None)
        status = self._status(log)
        return tracker.line() + (f" ({status.progress})" if status and status.progress else "")

    def _success(self) -> list[str]:
        layout = self._study.layout
        checked = {str(path) for job in self._workflow.dag.jobs for path in job.output}
        criteria = fill(layout.table, table="criteria")
        lines = (
            list(verdict_lines(Path(criteria)))
            if criteria in checked and Path(criteria).exists()
            else []
        )
        if layout.report in checked and Path(layout.report).exists():
            return [*lines, f"Report: {layout.report}"]
        return [*lines, f"Done. The results are in {self._study.results}."]

    def _failure(self) -> list[str]:
        if (tracker := self._tracker) is None or len(tracker.done) >= len(tracker.jobs):
            return []
        failed = [
            Unfinished(job.rule, job.log, self._status(job.log), self._said_by_executor[number])
            for number, job in tracker.jobs.items()
            if number in tracker.failed
        ]
        logs = ", ".join(map(os.path.relpath, self._workflow.logger_manager.get_logfile()))
        return [
            f"Stopped with {len(tracker.done)} of {len(tracker.jobs)} jobs done. Full log: {logs}",
            *(
                list(failure_lines(failed))
                or ["Next: run the same command again. Finished work is kept."]
            ),
        ]

    def _status(self, log: Path | None) -> JobStatus | None:
        return read_status(log, since=self._log_starts.get(log, 0)) if log else None

    def _clear(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr)

    def _say(self, *lines: str) -> None:
        self._clear()
        print(*lines, sep="\n", file=sys.stderr, flush=True)
        self._last_line = time.monotonic()
