"""What a result was made from. Jobs store it, and Snakemake compares it with the study's.

A fingerprint holds no path or time, so results can be moved and copied.
"""

import json
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from frr.base import digest
from frr.errors import DamagedFileError, InputError
from frr.storage.damage import suspicion_of
from frr.storage.files import sidecar
from frr.storage.formats import parse_stamp
from frr.storage.hashes import hash_file
from frr.storage.records import checked_lines, read_header

USER_FILES = "files"
"""The name of the input that holds files which no rule makes. All others hold results."""
SELECTED_BY = "selected_by"
"""The name of the input that holds scores which a job uses only to select its traces."""


class Fingerprint(NamedTuple):
    settings: str
    """Covers the stage's version and settings and the user's files, and those of all before it."""
    data: str | None
    """Also covers what its inputs hold, such as a model's revision. None if one is gone."""


class Stored(NamedTuple):
    fingerprint: Fingerprint
    content: str | None
    """Changes whenever the result does, other than by rounding."""


Inputs = Mapping[str, Sequence[Path]]
"""A job's input files, by name."""


def fingerprint(
    stage: tuple[str, int],
    values: Mapping[str, str],
    inputs: Inputs,
    read: Callable[[Path], Stored],
    selection: object,
) -> Fingerprint:
    """Return the fingerprint of a job's results.

    Args:
        stage: The name and version of the job's stage.
        values: The job's tracked arguments, as text.
        inputs: The job's input files.
        read: Gives the fingerprint and content of an input that is itself a result.
        selection: The traces that the scores under `SELECTED_BY` select, as JSON values. It stands
            in for those files. None means that it is not known yet.
    """
    files = [(path.name, hash_file(path)) for path in inputs.get(USER_FILES, [])]
    result_inputs = [name for name in inputs if name not in (USER_FILES, SELECTED_BY)]
    results = [read(path) for name in result_inputs for path in inputs[name]]
    settings = digest(stage, values, files, [result.fingerprint.settings for result in results])
    contents = [result.content for result in results]
    if not all(contents) or selection is None:
        return Fingerprint(settings, None)
    # A job that selects by no score, such as `fetch_model`, hashes its inputs alone.
    selected = [selection] if inputs.get(SELECTED_BY) else []
    return Fingerprint(settings, digest(settings, contents, *selected))


def is_reproducible(path: Path) -> bool:
    """Whether the same inputs give the same result, up to rounding. Generated text may differ."""
    return path.suffix == ".h5"


def when_missing(path: Path, expected: Fingerprint) -> Stored:
    """Stands in for a result that is gone. What a deleted dump gave can be checked without it."""
    return Stored(expected, expected.data if is_reproducible(path) else None)


def read_stored(path: Path) -> Stored:
    try:
        found = read_stamp(path)
        made = Fingerprint(**found["provenance"]["fingerprint"])
        if suspicion_of(path).exists():
            _check_in_full(path)
    except InputError:
        raise
    # A stamp of version 1 may have no checksum, so damage to it can show as any of these.
    except (KeyError, TypeError, ValueError, RuntimeError, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise DamagedFileError(f"{path} is damaged: it gives no fingerprint") from error
    return Stored(made, found.get("sha256", made.data))


def _check_in_full(path: Path) -> None:
    """Clears the mark of a file that has since been made again or restored."""
    if path.suffix == ".h5":
        from frr.storage.hdf5 import check_arrays

        check_arrays(path)
    else:
        deque(checked_lines(path, None), maxlen=0)
    suspicion_of(path).unlink(missing_ok=True)


def read_stamp(path: Path) -> dict[str, Any]:
    """The format and provenance of any result, once it is known to be whole."""
    if path.suffix in (".json", ".jsonl"):
        return read_header(path, None)
    if path.suffix == ".h5":
        from frr.storage.hdf5 import open_hdf5

        with open_hdf5(path, None) as file:
            return {"provenance": json.loads(file.attrs["provenance"])}
    try:
        found = parse_stamp(sidecar(path).read_bytes(), None, path)
    except FileNotFoundError as error:
        raise DamagedFileError(f"{sidecar(path)} is missing") from error
    if hash_file(path) != found["sha256"]:
        raise DamagedFileError(f"{path} has changed since it was made")
    return found
