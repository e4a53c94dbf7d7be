"""Seals: a checksum at the end of a file that covers everything except its large arrays.

The large arrays have checksums of their own. HDF5's checksums cover neither contiguous arrays nor
strings, so a file's structure is always checked before the HDF5 library opens it.
"""

import json
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from frr.errors import DamagedFileError
from frr.storage.damage import parse_note, verified, with_checksum

Extent = tuple[int, int]
"""An offset and a size, in bytes."""
_MARK = b"\nfrr seal "
_LONGEST_SEAL = 1 << 16


def seal(file: BinaryIO, arrays: Sequence[Extent]) -> None:
    """Append a seal to a file. Afterwards, only the extents in `arrays` may be written to."""
    arrays = sorted(arrays)
    end = file.seek(0, os.SEEK_END)
    note = with_checksum({"arrays": arrays, "crc32": _checksum(file, arrays, end)})
    file.seek(end)
    file.write(_MARK + json.dumps(note).encode())


def check_seal(path: Path) -> bool:
    """Return whether a file has a seal, and raise an error if the seal does not match the file."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        start = file.seek(max(size - _LONGEST_SEAL, 0))
        before, mark, text = file.read().rpartition(_MARK)
        if mark:
            note = verified(parse_note(text, path), path)
            if _checksum(file, note["arrays"], start + len(before)) != note["crc32"]:
                raise DamagedFileError(f"{path} is damaged: it does not match its checksum")
    return bool(mark)


def _checksum(file: BinaryIO, arrays: Sequence[Extent], end: int) -> int:
    checksum, position = 0, 0
    for offset, size in (*arrays, (end, 0)):
        file.seek(position)
        checksum = zlib.crc32(file.read(max(offset - position, 0)), checksum)
        position = offset + size
    return checksum
