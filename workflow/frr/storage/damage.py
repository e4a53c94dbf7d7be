"""Detecting damage in a stored result, and marking the file for Snakemake's next start.

When Snakemake starts, it checks only each result's stamp. The rest of a file is checked by the code
that reads it.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from frr.base import digest
from frr.errors import DamagedFileError


def with_checksum(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return JSON values, such as a stamp, with a checksum added for `verified` to check."""
    return {**values, "checksum": digest(json.loads(json.dumps(values)))}


def parse_note(text: bytes, path: Path) -> dict[str, Any]:
    """Parse the JSON text of a stamp or a seal. `path` names its file in the error."""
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
    """Mark a file as damaged, and return the error to raise.

    This is for damage behind an intact stamp. The mark makes Snakemake check the whole file.
    """
    with suppress(OSError):  # Someone else's results may be read-only.
        suspicion_of(path).touch()
    return DamagedFileError(f"{path} is damaged: {cause}. The next run of Snakemake repairs it.")


def suspicion_of(path: Path) -> Path:
    """Return the path of the marker file that says that `path` was found damaged."""
    return path.with_name(f".{path.name}.damaged")
