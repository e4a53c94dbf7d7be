"""A pack: model jobs that one process works through in turn, so that they share one load.

Snakemake writes the file, and the process reads it. Each job still has its own command, log and
result, and its log says how far the pack has come.
"""

from pathlib import Path
from typing import Self

from frr.base import Record
from frr.jobs.log import JobStatus, read_status
from frr.storage.files import atomic

PACK_VARIABLE = "FRR_PACK"
"""Gives the file's path to a job on a cluster, whose command Snakemake builds on the node."""


class PackedJob(Record):
    output_key: str
    settings_key: str
    command: tuple[str, ...]
    """The arguments of `python -m frr.stages`."""
    log: Path
    log_bytes: int
    """The log's size when the pack was made. What lies before is of earlier attempts."""

    def status(self) -> JobStatus | None:
        """None until the pack has started it."""
        return read_status(self.log, since=self.log_bytes)

    def is_settled(self) -> bool:
        """Whether a pack that goes on in a new process passes over it."""
        return (status := self.status()) is not None and status.event in ("finished", "refused")


class Pack(Record):
    jobs: tuple[PackedJob, ...]

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def write(self, path: Path) -> None:
        with atomic(path) as scratch:
            scratch.write_text(self.model_dump_json(), encoding="utf-8")
