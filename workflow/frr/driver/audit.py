"""Comparing stored results with what the study would make now."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from frr.driver.rules import JobOptions, options_of
from frr.errors import DamagedFileError, InputError
from frr.storage.fingerprints import (
    Fingerprint,
    Stored,
    fingerprint,
    is_reproducible,
    read_stamp,
    read_stored,
    when_missing,
)
from frr.study.budgets import MODEL_RULES

_OTHER_SETTINGS = "comes from other settings, files or stage versions"
_OTHER_INPUTS = "comes from inputs that have since been replaced"


class Fault(NamedTuple):
    job: Any
    reason: str
    alone: bool = False
    """Whether what was made from the result stays good."""

    @property
    def rank(self) -> tuple[bool, bool]:
        """An unusual reason is told first, and then those of the jobs that load a model."""
        usual = self.reason.endswith((_OTHER_SETTINGS, _OTHER_INPUTS))
        return usual, self.job.rule.name not in MODEL_RULES


class Audit:
    """Checks the results of Snakemake's jobs, each as it is when it is first looked at."""

    def __init__(self, jobs: Any) -> None:
        self._makers = {Path(path): job for job in jobs if options_of(job) for path in job.output}
        self._expected, self._stored = cache(self._work_out), cache(self._read)

    def faults(self) -> Iterator[Fault]:
        """One for each result that exists and must be made again."""
        for path, job in self._makers.items():
            if isinstance(stored := self._stored(path), DamagedFileError):
                yield Fault(job, str(stored), alone=is_reproducible(path))
            elif stored is not None:
                expected = self._expected(job)
                if stored.fingerprint.settings != expected.settings:
                    yield Fault(job, f"{path} {_why_unlike(job, path)}")
                elif expected.data not in (None, stored.fingerprint.data):
                    yield Fault(job, f"{path} {self._why_replaced(job, stored)}")
                elif why := _options(job).stage.superseded(path, _options(job).inputs):
                    yield Fault(job, why)

    def _why_replaced(self, job: Any, stored: Stored) -> str:
        options = _options(job)
        corrections = options.stage.corrections
        for known in range(len(corrections)):  # An earlier release knew only the first few.
            earlier = fingerprint(
                options.identity, options.tracked, options.inputs, self._input, corrections[:known]
            )
            if stored.fingerprint == earlier:
                return next(c.reason for c in corrections[known:] if c.applies(options.inputs))
        return _OTHER_INPUTS

    def _read(self, path: Path) -> Stored | DamagedFileError | None:
        try:
            return read_stored(path) if path.exists() else None
        except DamagedFileError as error:
            return error

    def _work_out(self, job: Any) -> Fingerprint:
        options = _options(job)
        return fingerprint(
            options.identity,
            options.tracked,
            options.inputs,
            self._input,
            options.stage.corrections,
        )

    def _input(self, path: Path) -> Stored:
        if path not in self._makers:
            raise InputError(f"{path} cannot be checked, since a file it came from is missing")
        expected, stored = self._expected(self._makers[path]), self._stored(path)
        if isinstance(stored, Stored):
            return Stored(expected, stored.content)
        return when_missing(path, expected)


def _why_unlike(job: Any, path: Path) -> str:
    stage = _options(job).stage
    if stage.why_this_version and read_stamp(path)["provenance"]["stage_version"] < stage.version:
        return stage.why_this_version
    return _OTHER_SETTINGS


def _options(job: Any) -> JobOptions:
    options = options_of(job)
    assert options is not None
    return options
