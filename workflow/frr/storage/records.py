"""JSON Lines results: a header line, then one record a line."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel
from pydantic_core import to_json, to_jsonable_python

from frr.base import R
from frr.errors import DamagedFileError
from frr.storage import migrations
from frr.storage.damage import found_damaged, with_checksum
from frr.storage.files import Provenance, atomic
from frr.storage.formats import parse_stamp, stamp


def write_records(
    path: Path,
    format: str,
    provenance: Provenance,
    records: Sequence[BaseModel] = (),
    about: Mapping[str, Any] | BaseModel | None = None,
) -> None:
    """Write records atomically, under a header with their stamp, size and checksum.

    `about` holds the facts that all the records share, and is stored in the header.
    """
    lines = [to_json(record) + b"\n" for record in records]
    facts = to_jsonable_python(about or {})
    content = _hash_of(facts)
    for line in lines:
        content.update(line)
    sizes = {"records": len(lines), "bytes": sum(map(len, lines)), "sha256": content.hexdigest()}
    header = to_jsonable_python(stamp(format, provenance) | {"about": facts} | sizes)
    with atomic(path) as scratch, scratch.open("wb") as file:
        file.writelines([to_json(with_checksum(header)), b"\n", *lines])


def read_header(path: Path, format: str | None) -> dict[str, Any]:
    """Return a file's verified header, upgraded to the current version of its format."""
    with path.open("rb") as file:
        return migrations.upgraded_stamp(_header(file, path, format))


def read_about(path: Path, format: str, about_type: type[R]) -> R:
    """Return the facts that all of a file's records share, without reading the records."""
    return about_type.model_validate(read_header(path, format)["about"])


def read_records(path: Path, format: str, record_type: type[R]) -> list[R]:
    """Return all of a file's records, verified against its checksum."""
    return list(stream_records(path, format, record_type))


def stream_records(path: Path, format: str, record_type: type[R]) -> Iterator[R]:
    """Yield a file's records one at a time. The checksum is verified only after the last one."""
    for line in checked_lines(path, format):
        try:
            yield record_type.model_validate_json(line)
        except ValueError as error:
            raise found_damaged(path, str(error)) from error


def checked_lines(path: Path, format: str | None) -> Iterator[bytes]:
    """Yield each record's line. The checksum is verified only after the last one."""
    with path.open("rb") as file:
        header = _header(file, path, format)
        content = _hash_of(header["about"])
        for line in file:
            content.update(line)
            yield line
    if content.hexdigest() != header["sha256"]:
        raise found_damaged(path, "its checksum is wrong")


def _header(file: BinaryIO, path: Path, format: str | None) -> dict[str, Any]:
    header = parse_stamp(file.readline(), format, path)
    size = os.fstat(file.fileno()).st_size - file.tell()
    if size != header["bytes"]:
        raise DamagedFileError(f"{path} is damaged: it has {size} of {header['bytes']} bytes")
    return header


def _hash_of(about: Any) -> Any:
    return hashlib.sha256(json.dumps(about).encode())
