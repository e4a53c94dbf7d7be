"""Atomic writes, which leave a file either complete or absent."""

import glob
import json
import os
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from frr.storage.damage import with_checksum
from frr.storage.formats import stamp
from frr.storage.hashes import sha256_of

Provenance = Mapping[str, Any]


@contextmanager
def atomic(path: Path, keep_unfinished: bool = False) -> Iterator[Path]:
    """Yield a scratch path that is renamed to `path` only if the block finishes.

    If several writers race, the first to finish deletes the others' scratch files, and the others
    then accept its result. With `keep_unfinished`, a block that fails leaves its scratch file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = new_scratch_file(path)
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except FileNotFoundError as error:
        if str(error.filename) != str(scratch) or not path.exists():
            raise
    finally:
        if not keep_unfinished:
            scratch.unlink(missing_ok=True)
    for other in scratch_files(path):
        other.unlink(missing_ok=True)


def new_scratch_file(path: Path) -> Path:
    """Return a unique hidden path beside `path`, for one attempt at writing it."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")


def finished_name(name: str) -> str:
    """Return the name that a scratch file gets once it is finished. Any other name stays."""
    return re.sub(r"^\.(.+)\.[0-9a-f]{32}\.partial$", r"\1", name)


def scratch_files(path: Path) -> list[Path]:
    """Return the scratch files of every attempt at `path`, whether running or failed."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.{'?' * 32}.partial"))


@contextmanager
def stamped_beside(path: Path, format: str, provenance: Provenance) -> Iterator[Path]:
    """Write a file as `atomic` does, and its stamp to a sidecar file.

    This is for file types that have no room for a stamp, such as CSV and PNG.
    """
    with atomic(path) as scratch:
        yield scratch
        note = with_checksum(stamp(format, provenance) | {"sha256": sha256_of(scratch)})
        with atomic(sidecar(path)) as beside:
            beside.write_text(json.dumps(note, indent=1), encoding="utf-8")


def sidecar(path: Path) -> Path:
    """Return the path of the JSON file that holds the stamp of `path`."""
    return path.parent / "provenance" / f"{path.name}.json"
