"""The text that self-checks read, and the certificate files that record a passed check."""

from collections.abc import Callable
from pathlib import Path

from frr import RESOURCES
from frr.base import log
from frr.inputs.files import read_text
from frr.storage.files import atomic


def sample_text() -> str:
    return read_text(RESOURCES / "blocksworld" / "domain.pddl")


def check_once(certificate: Path | None, longest: int, check: Callable[[], list[str]]) -> list[str]:
    """Return the faults that `check` finds, and record a pass in `certificate` if it finds none.

    The check is skipped if it has already passed at a length of `longest` or more.
    """
    if certificate and certificate.exists() and int(certificate.read_text()) >= longest:
        return []
    if faults := check():
        return faults
    log.info("the self-check passed")
    if certificate:
        with atomic(certificate) as scratch:
            scratch.write_text(f"{longest}\n")
    return []
