"""Finding damage in a stored result, and leaving word of it for Snakemake's next start.

At its start, Snakemake checks only each result's stamp. The rest is checked by whoever reads it.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from frr.base import digest
from frr.errors import DamagedFileError


def with_checksum(values: Mapping[str, Any]) -> dict[str, Any]:
    """JSON values, such as a stamp, that `verified` can vouch for."""
    return {**values, "checksum": digest(json.loads(json.dumps(values)))}


def parse_note(text: bytes, path: Path) -> dict[str, Any]:
    """A stamp or a seal of the file at `path`."""
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise DamagedFileError(f"{path} is damaged: its stamp cannot be read") from error


def verified(note: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Check a stamp or seal against its checksum, and return it without the checksum."""
    values = {key: value for key, value in note.items() if key != "checksum"}
    if note.get("checksum") != digest(values):
        raise DamagedFileError(f"{path} is damaged: its stamp does not match its checksum")
    return values


def found_damaged(path: Path, cause: str) -> DamagedFileError:
    """The error for damage behind a whole stamp. The file is marked, to be checked in full."""
    with suppress(OSError):  # Someone else's results may be read-only.
        suspicion_of(path).touch()
    return DamagedFileError(f"{path} is damaged: {cause}. The next run of Snakemake repairs it.")


def suspicion_of(path: Path) -> Path:
    """The mark beside a file that was found damaged."""
    return path.with_name(f".{path.name}.damaged")
