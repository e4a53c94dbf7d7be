"""How far a run has come, by step, and how long it should still take."""

from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from humanfriendly import format_timespan

from frr.driver.steps import STEPS

SMALL_JOB_SECONDS = 3.0
_TRUSTED_SECONDS = 20
"""For about this long after the start, the forecast counts for more than the measured pace."""


class Planned(NamedTuple):
    """A job that the run will start."""

    rule: str
    step: str
    seconds: float
    """How long the job is forecast to take."""
    log: Path | None


class Tracker:
    """Counts a run's jobs by Snakemake's job number, and estimates the time left."""

    def __init__(self, jobs: Mapping[int, Planned], clock: Callable[[], float]) -> None:
        self.jobs, self._clock, self._began = jobs, clock, clock()
        self.running: dict[int, float] = {}
        self.done: set[int] = set()
        self.failed: set[int] = set()
        self._totals = Counter(job.step for job in jobs.values())

    @property
    def is_finished(self) -> bool:
        return len(self.done) >= len(self.jobs)

    def start(self, job: int) -> None:
        self.running[job] = self._clock()
        self.failed.discard(job)

    def end(self, job: int, succeeded: bool) -> None:
        self.running.pop(job, None)
        (self.done if succeeded else self.failed).add(job)

    def done_in(self, step: str) -> tuple[int, int]:
        """Return how many of a step's jobs are done, and how many it has."""
        return sum(self.jobs[job].step == step for job in self.done), self._totals[step]

    def seconds_left(self) -> float:
        """Scale the forecast of the remaining jobs by this run's pace, parallel jobs included."""
        now = self._clock()
        covered = sum(self.jobs[job].seconds for job in self.done)
        covered += sum(
            min(now - at, 0.9 * self.jobs[job].seconds) for job, at in self.running.items()
        )
        pace = (now - self._began + _TRUSTED_SECONDS) / (covered + _TRUSTED_SECONDS)
        return pace * (sum(job.seconds for job in self.jobs.values()) - covered)

    def line(self) -> str:
        active = {self.jobs[job].step for job in self.running}
        steps = ["{} {}/{}".format(step, *self.done_in(step)) for step in STEPS if step in active]
        seconds = self.seconds_left()
        left = format_timespan(60 * round(seconds / 60), max_units=2)
        parts = [f"{len(self.done)} of {len(self.jobs)} jobs", *steps]
        parts += [f"{len(self.failed)} failed"] if self.failed else []
        return ", ".join([*parts, f"about {left} left" if seconds >= 45 else "under a minute left"])
