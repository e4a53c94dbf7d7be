"""Hashes of files."""

import hashlib
from pathlib import Path

from frr.base import digest

_CACHE = Path("results", "_hashes")
_LARGE_BYTES = 1 << 24


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_file(path: Path) -> str:
    """Return a file's SHA-256.

    The hash of a large file, such as a model's weights, is cached on disk until the file changes.
    """
    status = path.stat()
    if status.st_size < _LARGE_BYTES:
        return sha256_of(path)
    times = (status.st_mtime_ns, status.st_ctime_ns)
    cached = _CACHE / digest(str(path.resolve()), status.st_size, times)
    sha256 = cached.read_text() if cached.exists() else ""
    if len(sha256) != 64:  # The entry is absent, or only partly written.
        _CACHE.mkdir(parents=True, exist_ok=True)
        sha256 = sha256_of(path)
        cached.write_text(sha256)
    return sha256
