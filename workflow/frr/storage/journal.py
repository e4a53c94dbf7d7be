"""The results of requests, kept by key so that no job computes one twice."""

import json
import os
import threading
import time
import uuid
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from frr.errors import InputError


class Journal:
    """A folder of append-only files with lines of `key checksum [time, result]`.

    Each writer has a file of its own, so jobs can share a folder without locks.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._own_file: Path | None = None

    def find(self, keys: Collection[str]) -> dict[str, Any]:
        """Return the earliest result of each key that has one.

        Taking the earliest makes two copies of a job agree on what they write.
        """
        return {key: results[0] for key, results in self.find_all(keys).items()}

    def find_all(self, keys: Collection[str]) -> dict[str, list[Any]]:
        """Return all the results of each key that has any, earliest first."""
        found: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        wanted = set(keys)
        for key, payload in self._entries():
            if key in wanted:
                found[key].append(json.loads(payload))
        return {
            key: [result for _, result in sorted(timed, key=lambda one: one[0])]
            for key, timed in found.items()
        }

    def _entries(self) -> Iterator[tuple[str, bytes]]:
        for path in sorted(self._folder.glob("*.journal")):
            with path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if not line.endswith(b"\n"):
                        break  # The line's writer was killed, or is still writing.
                    key, _, rest = line[:-1].partition(b" ")
                    checksum, _, payload = rest.partition(b" ")
                    if checksum != _checksum(key, payload):
                        raise InputError(
                            f"{path} is damaged at line {number}. Delete that line, or the "
                            "file, and the lost results will be computed again."
                        )
                    yield key.decode(), payload

    def add(self, key: str, result: Any) -> None:
        """Append one result, and wait until it is on disk."""
        self.add_all([(key, result)])

    def add_all(self, results: Sequence[tuple[str, Any]]) -> None:
        """Append (key, result) pairs, and wait once until all are on disk."""
        lines = [_line(key.encode(), result) for key, result in results]
        if not lines:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with self._lock:
            # After a failed write the next one starts a new file, so a torn line is always last.
            path = self._own_file or self._folder / f"{uuid.uuid4().hex}.journal"
            self._own_file = None
            with path.open("ab") as file:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())
            self._own_file = path


def _line(key: bytes, result: Any) -> bytes:
    payload = json.dumps([time.time_ns(), result], separators=(",", ":")).encode()
    return b" ".join([key, _checksum(key, payload), payload]) + b"\n"


def _checksum(key: bytes, payload: bytes) -> bytes:
    return b"%08x" % zlib.crc32(key + payload)
