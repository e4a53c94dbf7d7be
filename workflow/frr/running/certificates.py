"""What the self-checks share: the text that they read, and the note that one has passed."""

from pathlib import Path

from frr import RESOURCES
from frr.inputs.files import read_text
from frr.storage.files import atomic


def sample_text() -> str:
    return read_text(RESOURCES / "blocksworld" / "domain.pddl")


def has_passed(certificate: Path | None, longest: int) -> bool:
    """Whether a check has passed at this length or a greater one."""
    return bool(certificate and certificate.exists() and int(certificate.read_text()) >= longest)


def note_pass(certificate: Path | None, longest: int) -> None:
    if certificate:
        with atomic(certificate) as scratch:
            scratch.write_text(f"{longest}\n")
