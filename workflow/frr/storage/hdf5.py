"""HDF5 results. File locks are off, since shared file systems often lack them."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from frr.errors import DamagedFileError
from frr.storage import migrations
from frr.storage.damage import found_damaged
from frr.storage.files import Provenance, atomic
from frr.storage.formats import check_stamp, stamp
from frr.storage.seal import check_seal, seal

CHECKSUMS = "_checksums"
"""The suffix of the dataset that holds a checksum for each vector of a large array."""


@contextmanager
def create_hdf5(path: Path, format: str, provenance: Provenance) -> Iterator[Any]:
    """Yield a new HDF5 file, and write it to `path` atomically when the block ends.

    The file is built in memory, since the HDF5 library can crash on a full disk.
    """
    content = BytesIO()
    with new_hdf5(content, format, provenance) as file:
        yield file
    with atomic(path) as scratch:
        scratch.write_bytes(content.getbuffer())


@contextmanager
def new_hdf5(target: Any, format: str, provenance: Provenance) -> Iterator[Any]:
    """Yield a stamped HDF5 file in the open binary file `target`, and seal it at the end."""
    with h5py.File(target, "w") as file:
        file.attrs.update(stamp(format, {}) | {"provenance": json.dumps(provenance)})
        file.attrs["sealed"] = True
        yield file
        names = [name + end for name in _checked_arrays(file) for end in ("", CHECKSUMS)]
        arrays = [(file[n].id.get_offset(), file[n].nbytes) for n in names if file[n].size]
    seal(target, arrays)


@contextmanager
def open_hdf5(path: Path, format: str | None) -> Iterator[Any]:
    """Open an HDF5 result for reading, after checking its seal and its stamp."""
    sealed = check_seal(path)
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        if error.errno:  # The file system failed, so the file itself may be intact.
            raise
        raise DamagedFileError(f"{path} is damaged: {error}") from error
    with file:
        check_stamp(file.attrs, format, path)
        if "sealed" in file.attrs and not sealed:
            raise DamagedFileError(f"{path} is damaged: the checksum at its end is gone")
        yield file


def checksums_of(vectors: NDArray[np.float32]) -> NDArray[np.uint32]:
    """Return the sum of each vector's 32-bit words, a fast checksum that any bit flip changes."""
    return np.asarray(vectors.astype("<f4", copy=False).view("<u4").sum(axis=-1, dtype="<u4"))


class CheckedArray:
    """A float32 dataset of [..., width] whose checksums are verified as it is read."""

    def __init__(self, group: Any, name: str) -> None:
        self._values = group[name]
        self._checksums = migrations.checksums_of_array(group, name + CHECKSUMS)

    def __getitem__(self, index: Any) -> NDArray[np.float32]:
        values = np.asarray(self._values[index])
        if self._checksums is not None and (checksums_of(values) != self._checksums[index]).any():
            cause = f"{self._values.name[1:]} does not match its checksums"
            raise found_damaged(Path(self._values.file.filename), cause)
        return values


class VectorsOnDisk:
    """Reads and verifies chosen vectors of a [row, layer, width] dataset, without HDF5.

    HDF5 takes far longer to select scattered rows than the disk takes to read them. The HDF5 file
    need not stay open.
    """

    def __init__(self, group: Any, name: str) -> None:
        values = group[name]
        checksums = migrations.checksums_of_array(group, name + CHECKSUMS)
        self._path, self._name = Path(values.file.filename), values.name[1:]
        self._start, self._shape = values.id.get_offset(), values.shape
        self._checksums: Any = None if checksums is None else checksums[:]
        self._inode = self._path.stat().st_ino

    def read(self, rows: NDArray[np.int64], layer: int, out: NDArray[np.float32]) -> None:
        """Fill `out`, of shape [..., width], with the vector of each of `rows` at one layer.

        Where a row is -1, `out` is left unchanged.
        """
        _, layers, width = self._shape
        wanted = rows[rows >= 0]
        targets = out.reshape(-1, width, copy=False)
        # An empty dataset has no start.
        offsets = (
            (self._start + 4 * width * (wanted * layers + layer)).tolist() if wanted.size else []
        )
        with self._path.open("rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_ino != self._inode:
                raise RuntimeError(f"{self._path} was replaced while it was being read")
            pairs = zip(np.flatnonzero(rows >= 0).tolist(), offsets, strict=True)
            size = sum(os.preadv(file.fileno(), [targets[i]], offset) for i, offset in pairs)
        whole = size == 4 * width * wanted.size
        if whole and self._checksums is not None:
            whole = (checksums_of(out)[rows >= 0] == self._checksums[wanted, layer]).all()
        if not whole:
            raise found_damaged(self._path, f"{self._name} does not match its checksums")


def check_arrays(path: Path) -> None:
    """Read a whole HDF5 result, and raise an error if any checksum does not match."""
    with open_hdf5(path, None) as file:
        for name in _checked_arrays(file):
            array, rows = CheckedArray(file, name), len(file[name])
            step = max(rows * (1 << 26) // max(file[name].nbytes, 1), 1)
            for start in range(0, rows, step):
                array[start : start + step]


def _checked_arrays(file: Any) -> list[str]:
    names: list[str] = []
    file.visit(names.append)
    return [name.removesuffix(CHECKSUMS) for name in names if name.endswith(CHECKSUMS)]
