"""Lifting Snakemake's lock on a study when the process that took it is dead."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from frr.cluster.owners import SILENT_MINUTES, owners, owning
from frr.driver.rules import study_of


@contextmanager
def lock_with_owner(original: Callable[..., Any], persistence: Any) -> Iterator[None]:
    """Take Snakemake's lock and record its owner, after lifting a dead owner's lock."""
    results = study_of(persistence.dag.workflow).results
    known = owners(results)
    living = [str(owner) for owner in known.values() if owner]
    if known and persistence.locked:
        if living:
            raise WorkflowError(
                f"The study is being run by {' and '.join(living)}. If that was killed on another "
                f"machine, wait {SILENT_MINUTES} minutes, or run `snakemake --unlock`."
            )
        logger.info("The run that locked the study is dead, so its lock is lifted.")
        persistence.cleanup_locks()
        Path(persistence.path, "locks").mkdir(exist_ok=True)  # `cleanup_locks` removes it.
    with owning(results), original(persistence):
        for path in (path for path, owner in known.items() if not owner):
            path.unlink(missing_ok=True)
        yield
