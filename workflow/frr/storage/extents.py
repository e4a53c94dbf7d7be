"""Results too large for a journal, which records only their place on disk and a checksum."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from frr.storage.files import atomic, finished_name, new_scratch_file, scratch_files
from frr.storage.journal import Journal

Part = bytes | memoryview
Name = TypeVar("Name")


@contextmanager
def filling(output: Path, journal: Journal) -> Iterator["Extents"]:
    """Write `output` atomically. After a failure, one scratch file stays for the next attempt."""
    before = _scratch_times(output)
    with atomic(output, keep_unfinished=True) as scratch:
        extents = None
        try:
            with scratch.open("w+b") as file:
                extents = Extents(output, file, journal)
                yield extents
        except BaseException:
            # A scratch file that changed meanwhile belongs to a copy of this job that still runs.
            abandoned = [path for path, _ in before & _scratch_times(output)]
            for path in abandoned if extents and extents.recovered else [scratch]:
                path.unlink(missing_ok=True)
            raise


def _scratch_times(output: Path) -> set[tuple[Path, int]]:
    found = set()
    for path in scratch_files(output):
        with suppress(FileNotFoundError):
            found.add((path, path.stat().st_mtime_ns))
    return found


class Extents:
    """Writes byte ranges of the unfinished `output`, and recovers those of earlier attempts."""

    def __init__(self, output: Path, file: BinaryIO, journal: Journal) -> None:
        self._output, self.file, self._journal = output, file, journal
        self.recovered = False
        """Whether every usable result of earlier attempts has been copied into the file."""

    def write(self, key: str, offsets: Sequence[int], parts: Sequence[Part]) -> None:
        """Write each part at its offset, and record the places in the journal under `key`."""
        self.place(offsets, parts)
        extents = [(offset, len(part)) for offset, part in zip(offsets, parts, strict=True)]
        name = Path(self.file.name).name
        self._journal.add(key, {"file": name, "extents": extents, "crc": _checksum(parts)})

    def place(self, offsets: Sequence[int], parts: Sequence[Part]) -> None:
        """Write each part at its offset, without recording it in the journal."""
        for offset, part in zip(offsets, parts, strict=True):
            self.file.seek(offset)
            self.file.write(part)
        self.file.flush()

    def recover(self, keys: Mapping[Name, str]) -> Iterator[tuple[Name, list[bytes]]]:
        """Yield the name and the parts of each result that is still intact on disk.

        The caller must write the parts again, into this attempt's file.

        Args:
            keys: The journal key of each wanted result, by the caller's name for it.
        """
        notes = self._journal.find_all(keys.values())
        for name, key in keys.items():
            for note in reversed(notes.get(key, [])):
                if parts := self._read(note):
                    yield name, parts
                    break
        self.recovered = True

    def _read(self, note: Mapping[str, Any]) -> list[bytes] | None:
        """Read a result from its scratch file, or from the finished file that this became.

        The file may belong to another shard, so a new `shard_size` captures nothing again. Return
        None if neither file holds the result intact.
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
    """Stores results for an output that a later job will write. That job then deletes them."""

    def __init__(self, output: Path, journal: Journal) -> None:
        self._output, self._journal, self._path = output, journal, new_scratch_file(output)

    def append(self, key: str, parts: Sequence[Part]) -> None:
        """Append a result's parts to the scratch file, and record them in the journal."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            offsets = list(accumulate(map(len, parts[:-1]), initial=file.tell()))
            Extents(self._output, file, self._journal).write(key, offsets, parts)


def _checksum(parts: Sequence[Part]) -> list[int]:
    return [zlib.crc32(part) for part in parts]
