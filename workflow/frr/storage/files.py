"""Atomic writes, and the stamp that every stored result carries."""

import glob
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

from frr.errors import DamagedFileError, InputError
from frr.storage.damage import parse_note, verified, with_checksum
from frr.storage.hashes import sha256_of

Provenance = Mapping[str, Any]

FORMAT_VERSIONS = {
    "model": 1,
    "download": 1,
    "puzzles": 1,
    "prompts": 1,
    "traces": 1,
    "archived_traces": 1,
    "scores": 1,
    "dump": 2,
    "representations": 2,
    "interventions": 1,
    "outcomes": 1,
    "table": 1,
    "figure": 1,
    "excerpts": 1,
    "report": 1,
    "export": 1,
}


@contextmanager
def atomic(path: Path, keep_unfinished: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes.

    The first writer to finish clears the others' scratch files, and they then yield to it.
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
    return path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")


def scratch_files(path: Path) -> list[Path]:
    """Those of every attempt at this file, running or failed."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.{'?' * 32}.partial"))


@contextmanager
def stamped_beside(path: Path, format: str, provenance: Provenance) -> Iterator[Path]:
    """As `atomic`, for a kind of file that has no room for a stamp."""
    with atomic(path) as scratch:
        yield scratch
        note = with_checksum(stamp(format, provenance) | {"sha256": sha256_of(scratch)})
        with atomic(sidecar(path)) as beside:
            beside.write_text(json.dumps(note, indent=1), encoding="utf-8")


def sidecar(path: Path) -> Path:
    return path.parent / "provenance" / f"{path.name}.json"


def stamp(format: str, provenance: Provenance) -> dict[str, Any]:
    return {"format": format, "version": FORMAT_VERSIONS[format], "provenance": dict(provenance)}


def parse_stamp(text: bytes, format: str | None, path: Path) -> dict[str, Any]:
    """The version is checked first, so that a later frr's file is never taken for a damaged one."""
    check_stamp(found := parse_note(text, path), format, path)
    return verified(found, path)


def check_stamp(found: Mapping[str, Any], format: str | None, path: Path) -> None:
    """With no `format`, any of frr's will do."""
    actual = found.get("format", "")
    if actual != (format or actual) or actual not in FORMAT_VERSIONS:
        raise DamagedFileError(f"{path} is not an frr {format or 'result'} file")
    if not isinstance(version := found.get("version"), Integral) or int(version) < 1:
        raise DamagedFileError(f"{path} is damaged: its stamp gives no version")
    if int(version) > FORMAT_VERSIONS[actual]:
        raise InputError(
            f"{path} has version {version} of the {actual} format, and this frr "
            f"reads version {FORMAT_VERSIONS[actual]}. Upgrade frr, or delete the file if it is "
            "damaged."
        )
