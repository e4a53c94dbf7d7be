"""A cache of a parsed file, in pages, so that each shard reads only its own records."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from frr.base import R
from frr.storage.journal import Journal

_PAGE_SIZE = 50


def read_slice(
    folder: Path, key: str, kind: type[R], parse: Callable[[], Sequence[R]], bounds: tuple[int, int]
) -> tuple[list[R], int]:
    """Return `records[start:end]` and the total count, parsing the file only if it is not cached.

    Args:
        folder: The cache's folder. A new parse deletes the entries of other keys.
        key: A hash of everything that `parse` depends on.
        kind: The type of the records.
        parse: Returns all the records.
        bounds: `start` and `end`.
    """
    start, end = bounds
    if count := Journal(folder / key).find([key]).get(key):
        wanted = range(start, min(end, count))
        found: dict[str, Any] = {}
        for page in {number // _PAGE_SIZE for number in wanted}:
            found |= Journal(folder / key / str(page)).find(list(map(str, wanted)))
        if len(found) == len(wanted):
            return [kind.model_validate(found[str(number)]) for number in wanted], count
    records = parse()
    for earlier in folder.glob("*"):
        if earlier.name != key:
            shutil.rmtree(earlier, ignore_errors=True)
    for first in range(0, len(records), _PAGE_SIZE):
        numbered = enumerate(records[first : first + _PAGE_SIZE], first)
        entries = [(str(number), record.model_dump(mode="json")) for number, record in numbered]
        Journal(folder / key / str(first // _PAGE_SIZE)).add_all(entries)
    Journal(folder / key).add(key, len(records))
    return list(records[start:end]), len(records)
