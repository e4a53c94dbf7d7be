"""The lines of a job's log that record its start and end. Each attempt appends to the same log."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, get_args

Event = Literal["started", "finished", "refused", "failed", "stopped", "killed"]
"""`refused` is for bad input, which another attempt would not mend."""

_MARK = re.compile(
    rf"^== (\d{{4}}-\d\d-\d\d \d\d:\d\d:\d\d) ({'|'.join(get_args(Event))}):? ?(.*)", re.MULTILINE
)
_PROGRESS = re.compile(r"^\S+ \S+ (\w+: \d+/\d+ done(?:, \d+ tokens written)?)", re.MULTILINE)
WHY_STOPPED = "it was cancelled, preempted or out of time"
"""A signal does not say which."""


class JobStatus(NamedTuple):
    """The last thing that a job's log says of it."""

    time: str
    event: str
    detail: str
    progress: str | None
    """The latest, since the job last finished."""
    seconds: float = 0
    """From its last start to that last word."""

    @property
    def has_advanced(self) -> bool:
        return re.search(r"[1-9]\d*(/| tokens)", self.progress or "") is not None


def mark(log: Path, event: Event, detail: str = "") -> None:
    now, line = datetime.now().isoformat(" ", "seconds"), " ".join(detail.split())
    with suppress(OSError), log.open("a", encoding="utf-8") as file:  # The disk may be full.
        file.write(f"\n== {now} {event}{': ' if line else ''}{line}\n")


def events(log: Path) -> list[str]:
    return [one[2] for one in _MARK.finditer(_text(log))]


def _text(log: Path, since: int = 0) -> str:
    return log.read_bytes()[since:].decode(errors="replace") if log.exists() else ""


def read_status(log: Path, slurm_job: str | None = None, since: int = 0) -> JobStatus | None:
    """None if the job has not started since `slurm_job`, or since that byte of its log."""
    text = _text(log, since)
    if slurm_job:
        start = re.search(rf"^== .* started: .*as SLURM job {slurm_job}\b", text, re.MULTILINE)
        text = text[start.start() :] if start else ""
    if not (marks := list(_MARK.finditer(text))):
        return None
    finished = max((one.end() for one in marks if one[2] == "finished"), default=0)
    progress, (time, event, detail) = _PROGRESS.findall(text, finished), marks[-1].groups()
    started = next((one[1] for one in reversed(marks) if one[2] == "started"), time)
    seconds = (datetime.fromisoformat(time) - datetime.fromisoformat(started)).total_seconds()
    return JobStatus(time, event, detail, progress[-1] if progress else None, seconds)
