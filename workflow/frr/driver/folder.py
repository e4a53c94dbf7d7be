"""A study in its folder, and the jobs that Snakemake would run for it."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from frr.base import Record
from frr.errors import InputError
from frr.study.config.loading import load_config
from frr.study.study import Study

DEFAULT_CONFIG = Path("config/config.yaml")


class Job(Record):
    """One node of Snakemake's graph."""

    rule: str
    wildcards: dict[str, str]
    log: Path | None
    outputs: tuple[Path, ...]
    needs: tuple[str, ...]
    """The rules that make its inputs."""
    to_run: bool
    online: bool
    """Whether the job may reach Hugging Face."""


JOBS = TypeAdapter(list[Job])


@dataclass(frozen=True)
class StudyFolder:
    """A folder with a Snakefile, and the values of Snakemake's `--configfile` and `--config`."""

    configfiles: Sequence[Path]
    changes: Sequence[str] = ()
    path: Path = Path()

    @property
    def options(self) -> list[str]:
        """The arguments that make `snakemake` run this study."""
        changes = ["--config", *self.changes] if self.changes else []
        return ["--configfile", *map(str, self.configfiles), *changes]

    def load(self) -> Study:
        """Read and check the study's settings."""
        from snakemake.cli import parse_config

        if not (self.path / "Snakefile").is_file():
            raise InputError(
                f"there is no Snakefile in {self.path.resolve()}. Go to a study's folder, or "
                "make one with `frr init`."
            )
        try:
            changes = parse_config(list(self.changes))
        except ValueError as error:
            raise InputError(f"--config: {error}") from error
        with chdir(self.path):
            return Study(load_config(self.configfiles, Path("config/models.yaml"), changes))

    def jobs(self, *targets: str, snakefile: Path = Path("Snakefile")) -> list[Job]:
        """Return every job that the targets depend on, done or not, in an order that could run."""
        with tempfile.TemporaryDirectory() as scratch:
            answer = Path(scratch, "jobs")
            done = subprocess.run(
                [sys.executable, "-P", "-m", "frr.driver.inspection", answer, snakefile],
                input=json.dumps([list(map(str, self.configfiles)), list(self.changes), targets]),
                cwd=self.path,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            if done.returncode:
                raise InputError(f"Snakemake cannot plan the study:\n{done.stdout}")
            return JOBS.validate_json(answer.read_bytes())

    def jobs_to_run(self, *targets: str) -> list[Job]:
        """Return the jobs that a run with these targets would start now."""
        return [job for job in self.jobs(*targets) if job.to_run]
