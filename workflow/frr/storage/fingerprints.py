"""Fingerprints: hashes of everything that a result was made from.

A job stores the fingerprint in its result, and Snakemake compares it with the one that the study
now gives. A fingerprint holds no path or time, so results can be moved and copied.
"""

import json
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
"""The name of the input that holds files which no rule makes. All other inputs hold results."""
SELECTED_BY = "selected_by"
"""The name of the input that holds scores which a job uses only to select its traces."""


class Fingerprint(NamedTuple):
    """The hashes that decide whether a result is up to date."""

    settings: str
    """A hash of the stage version, settings and user's files of this job and all jobs upstream."""
    data: str | None
    """A hash that also covers the inputs' contents, such as a model's revision.

    It is None if an input is missing.
    """


class Stored(NamedTuple):
    """What a stored result contributes to the fingerprints of the jobs that read it."""

    fingerprint: Fingerprint
    content: str | None
    """A hash that changes whenever the result does, other than by rounding."""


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
    """Return a stand-in for a missing result.

    It lets the results that were made from a deleted dump be checked without the dump.
    """
    return Stored(expected, expected.data if is_reproducible(path) else None)


def read_stored(path: Path) -> Stored:
    """Read the hash of what a result was made from, and the hash of its own content.

    Only the header is read, unless some job has found damage in the file. Then all is checked.
    """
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
        raise DamagedFileError(f"{path} is damaged: its stamp has no fingerprint") from error
    return Stored(made, found.get("sha256", made.data))


def _check_in_full(path: Path) -> None:
    """Verify a whole file, and clear its damage mark if it has since been remade or restored."""
    if path.suffix == ".h5":
        from frr.storage.hdf5 import check_arrays

        check_arrays(path)
    else:
        for _ in checked_lines(path, None):
            pass
    suspicion_of(path).unlink(missing_ok=True)


def read_stamp(path: Path) -> dict[str, Any]:
    """Verify and return the stamp of a result of any format. For HDF5, return only provenance."""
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
