"""Tracking which process runs a study, so that a lock can be lifted once its owner is dead."""

import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from frr.base import Record
from frr.cluster.queue import SlurmError, own_jobs, study_label
from frr.cluster.relay import DRIVER_JOB
from frr.storage.files import atomic

SILENT_MINUTES = 10
"""A process on another machine counts as dead once its heartbeat file is this old."""
_HEARTBEAT_SECONDS = 60


class Owner(Record):
    """A process that holds the lock of a study."""

    host: str
    process: int
    started: float
    slurm_job: str | None

    def __str__(self) -> str:
        job = f", in SLURM job {self.slurm_job}" if self.slurm_job else ""
        return f"process {self.process} on {self.host}{job}"

    def is_alive(self, silent_seconds: float) -> bool:
        """Whether the process still runs, according to SLURM, this machine or its heartbeat.

        `silent_seconds` is the time since the last heartbeat.
        """
        if self.slurm_job:
            with suppress(SlurmError):
                job = own_jobs().get(self.slurm_job)
                return job is not None and job.is_at_work
        if self.host != socket.gethostname():
            return silent_seconds < 60 * SILENT_MINUTES
        try:
            process = psutil.Process(self.process)
            # Process ids are reused. The start time shifts a little when the clock is set.
            same = abs(process.create_time() - self.started) < 60
            return bool(same and process.status() != psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return False


def owners(results: Path) -> dict[Path, Owner | None]:
    """Map the file of each process that holds a study's lock to its owner, or to None if dead."""
    found: dict[Path, Owner | None] = {}
    for path in _folder(results).glob("*.json"):
        with suppress(FileNotFoundError):
            owner = Owner.model_validate_json(path.read_bytes())
            found[path] = owner if owner.is_alive(time.time() - path.stat().st_mtime) else None
    return found


@contextmanager
def owning(results: Path) -> Iterator[None]:
    """Record this process as an owner of the study, and keep a heartbeat until the block ends."""
    owner = Owner(
        host=socket.gethostname(),
        process=os.getpid(),
        started=psutil.Process().create_time(),
        slurm_job=os.environ.get(DRIVER_JOB),
    )
    path = _folder(results) / f"{owner.host}-{owner.process}.json"
    done = threading.Event()
    with atomic(path) as scratch:
        scratch.write_text(owner.model_dump_json())

    def beat() -> None:
        while not done.wait(_HEARTBEAT_SECONDS):
            with suppress(OSError):
                os.utime(path)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        path.unlink(missing_ok=True)


def _folder(results: Path) -> Path:
    return Path(".snakemake", "owners", study_label(results))
