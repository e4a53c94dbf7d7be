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
"""The environment variable that passes the pack file's path to a job on a cluster.

Snakemake builds such a job's command on the node.
"""


class PackedJob(Record):
    """One model job of a pack."""

    output_key: str
    settings_key: str
    command: tuple[str, ...]
    """The arguments of `python -P -m frr.stages`."""
    log: Path
    log_bytes: int
    """The log's size when the pack was made. Earlier bytes belong to earlier attempts."""

    def status(self) -> JobStatus | None:
        """Return the job's last event, or None if the pack has not started the job yet."""
        return read_status(self.log, since=self.log_bytes)

    def is_settled(self) -> bool:
        """Whether the job finished or was refused, so that a resumed pack skips it."""
        status = self.status()
        return status is not None and status.event in ("finished", "refused")


class Pack(Record):
    """The contents of a pack file: its jobs, in the order in which they run."""

    jobs: tuple[PackedJob, ...]

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def write(self, path: Path) -> None:
        with atomic(path) as scratch:
            scratch.write_text(self.model_dump_json(), encoding="utf-8")
