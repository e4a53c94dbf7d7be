"""Results too large for a journal. It holds only where each was written, and a checksum."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from frr.storage.files import atomic, finished_name, new_scratch_file, scratch_files
from frr.storage.journal import Journal

Part = bytes | memoryview


@contextmanager
def filling(output: Path, journal: Journal) -> Iterator["Extents"]:
    """Writes `output` atomically. If it fails, one scratch file stays, for the next attempt."""
    earlier = _last_written(output)
    with atomic(output, keep_unfinished=True) as scratch:
        extents = None
        try:
            with scratch.open("w+b") as file:
                yield (extents := Extents(output, file, journal))
        except BaseException:
            # Whatever has been written to meanwhile belongs to a copy of this job that still runs.
            dead = [path for path, _ in earlier & _last_written(output)]
            for path in dead if extents and extents.recovered else [scratch]:
                path.unlink(missing_ok=True)
            raise


def _last_written(output: Path) -> set[tuple[Path, int]]:
    found = set()
    for path in scratch_files(output):
        with suppress(FileNotFoundError):
            found.add((path, path.stat().st_mtime_ns))
    return found


class Extents:
    """Fills in the scratch file of `output`, with what earlier attempts left wherever possible."""

    def __init__(self, output: Path, file: BinaryIO, journal: Journal) -> None:
        self._output, self.file, self._journal = output, file, journal
        self.recovered = False
        """Whether the file holds all that is of use in earlier attempts'."""

    def write(self, key: str, offsets: Sequence[int], parts: Sequence[Part]) -> None:
        self.place(offsets, parts)
        extents = [(offset, len(part)) for offset, part in zip(offsets, parts, strict=True)]
        name = Path(self.file.name).name
        self._journal.add(key, {"file": name, "extents": extents, "crc": _checksum(parts)})

    def place(self, offsets: Sequence[int], parts: Sequence[Part]) -> None:
        """Writes with no note in the journal."""
        for offset, part in zip(offsets, parts, strict=True):
            self.file.seek(offset)
            self.file.write(part)
        self.file.flush()

    def recover(self, keys: Mapping[int, str]) -> Iterator[tuple[int, list[bytes]]]:
        """The number and parts of each key that is still on disk. The caller writes them again."""
        notes = self._journal.find_all(keys.values())
        for number, key in keys.items():
            if parts := next(filter(None, map(self._read, reversed(notes.get(key, [])))), None):
                yield number, parts
        self.recovered = True

    def _read(self, note: Mapping[str, Any]) -> list[bytes] | None:
        """Read a result from the scratch file that it was written to, or from what that became.

        That file may belong to another shard, so a new `shard_size` captures nothing again.
        """
        for path in map(self._output.with_name, (note["file"], finished_name(note["file"]))):
            with suppress(FileNotFoundError), path.open("rb") as file:
                parts = []
                for offset, size in note["extents"]:
                    file.seek(offset)
                    parts.append(file.read(size))
                if _checksum(parts) == note["crc"]:
                    return parts
        return None


class Scratch:
    """Results for an output that a later job will write. That job clears them when it ends."""

    def __init__(self, output: Path, journal: Journal) -> None:
        self._output, self._journal, self._path = output, journal, new_scratch_file(output)

    def append(self, key: str, parts: Sequence[Part]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            offsets = list(accumulate(map(len, parts[:-1]), initial=file.tell()))
            Extents(self._output, file, self._journal).write(key, offsets, parts)


def _checksum(parts: Sequence[Part]) -> list[int]:
    return [zlib.crc32(part) for part in parts]
