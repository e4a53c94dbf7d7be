"""Finding the stored results that differ from what the study would make now."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from frr.driver.rules import JobOptions, options_of
from frr.errors import DamagedFileError, InputError
from frr.scoring.scores import Correctness, read_correctness
from frr.storage.fingerprints import (
    SELECTED_BY,
    USER_FILES,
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
_LISTED_REASONS = 12


class StaleResult(NamedTuple):
    """A stored result that must be made again."""

    job: Any
    path: Path
    reason: str
    """The rest of a sentence that starts with the path."""
    alone: bool = False
    """Whether its job must run without making all later jobs run as well."""


class Audit:
    """Checks the results of Snakemake's jobs. Each file is read once, when it is first needed."""

    def __init__(self, jobs: Any) -> None:
        self._makers = {Path(path): job for job in jobs if options_of(job) for path in job.output}
        self._expected = cache(self._expected_fingerprint)
        self._stored = cache(self._read)
        self._correctness = cache(self._correctness_after_the_run)

    def stale_results(self) -> Iterator[StaleResult]:
        for path, job in self._makers.items():
            stored = self._stored(path)
            if isinstance(stored, DamagedFileError):
                reason = str(stored).removeprefix(f"{path} ")
                yield StaleResult(job, path, reason, alone=is_reproducible(path))
            elif stored is not None and not self._is_fresh(path):
                if stored.fingerprint.settings == self._expected(job).settings:
                    yield StaleResult(job, path, _OTHER_INPUTS)
                else:
                    # Whatever new scores really change is found stale by its own fingerprint.
                    is_scores = job.params.options.stage.correctness_now is not None
                    yield StaleResult(job, path, _why_other_settings(job, path), alone=is_scores)

    def _is_fresh(self, path: Path) -> bool:
        stored, expected = self._stored(path), self._expected(self._makers[path])
        if not isinstance(stored, Stored) or stored.fingerprint.settings != expected.settings:
            return False
        return expected.data in (None, stored.fingerprint.data)

    def _read(self, path: Path) -> Stored | DamagedFileError | None:
        try:
            return read_stored(path) if path.exists() else None
        except DamagedFileError as error:
            return error

    def _expected_fingerprint(self, job: Any) -> Fingerprint:
        options: JobOptions = job.params.options
        scores = [self._correctness(path) for path in options.inputs.get(SELECTED_BY, [])]
        known = [correctness for correctness in scores if correctness is not None]
        selection = options.stage.selection(options.tracked, known) if known == scores else None
        return fingerprint(
            options.identity, options.tracked, options.inputs, self._input, selection
        )

    def _correctness_after_the_run(self, scores: Path) -> Correctness | None:
        """Return what a file of scores will say, or None if its traces are still to be made."""
        options: JobOptions = self._maker_of(scores).params.options
        assert options.stage.correctness_now is not None
        with suppress(DamagedFileError):
            if self._is_fresh(scores):
                return read_correctness([scores])
        results = (paths for name, paths in options.inputs.items() if name != USER_FILES)
        with suppress(DamagedFileError):
            if all(self._is_fresh(path) for paths in results for path in paths):
                return options.stage.correctness_now(options.tracked, options.inputs)
        return None

    def _input(self, path: Path) -> Stored:
        expected, stored = self._expected(self._maker_of(path)), self._stored(path)
        if isinstance(stored, Stored):
            return Stored(expected, stored.content)
        return when_missing(path, expected)

    def _maker_of(self, path: Path) -> Any:
        if path not in self._makers:
            raise InputError(f"{path} cannot be checked, since a file it came from is missing")
        return self._makers[path]


def describe(stale: list[StaleResult]) -> str:
    """Return a line for each distinct reason, with one path that has it. Rare reasons lead."""

    def rank(result: StaleResult) -> tuple[bool, bool]:
        is_usual = result.reason in (_OTHER_SETTINGS, _OTHER_INPUTS)
        return is_usual, result.job.rule.name not in MODEL_RULES

    paths_by_reason: dict[str, list[Path]] = {}
    for result in sorted(stale, key=rank):
        paths_by_reason.setdefault(result.reason, []).append(result.path)
    lines = [
        f"  {first}{f' (and {len(others)} more)' if others else ''} {reason}"
        for reason, (first, *others) in paths_by_reason.items()
    ]
    more = [f"  and {len(lines) - _LISTED_REASONS} more"] if len(lines) > _LISTED_REASONS else []
    return "\n".join([*lines[:_LISTED_REASONS], *more])


def _why_other_settings(job: Any, path: Path) -> str:
    options: JobOptions = job.params.options
    _, version = options.identity
    is_older = read_stamp(path)["provenance"]["stage_version"] < version
    return options.stage.why_this_version if is_older else _OTHER_SETTINGS
