"""Records from a user's JSON Lines, JSON or table, and their fields by name."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from frr import limits
from frr.errors import InputError
from frr.inputs.cells import usable
from frr.inputs.files import binary_format, parse_json, read_json_lines, read_text
from frr.inputs.parquet import read_parquet
from frr.inputs.tables import TABLE_SUFFIXES, read_table

Placed = tuple[str, dict[str, Any]]
"""A record's place in its file ("line 3", "row 3" or "entry 3"), and then the record."""
_NAMED_BY = (
    "Name the prompts' column in a family's `columns.prompt`, or an import's `fields.prompt`."
)
_SUFFIX_BY_START = {"{": ".jsonl", "[": ".json", "": ".jsonl"}


def read_user_records(path: Path, suffix: str, heading: Collection[str]) -> list[Placed]:
    """Read the records of a user's file, each with its place.

    Args:
        path: The file, which may be gzipped.
        suffix: The file extension that decides the format of text. With any other than `.jsonl`,
            `.json`, `.csv` and `.tsv`, its first character does.
        heading: Column names, any one of which identifies a table's header row. A table's empty
            cells are left out of its records.
    """
    kind = binary_format(path)
    if kind == "parquet":
        return [(f"row {number}", record) for number, record in enumerate(read_parquet(path), 1)]
    if kind is None and suffix not in (".jsonl", ".json", *TABLE_SUFFIXES):
        suffix = _SUFFIX_BY_START.get(read_text(path, limits.DATA_BYTES).lstrip()[:1], ".csv")
    if kind == "workbook" or suffix in TABLE_SUFFIXES:
        return _table_records(path, heading)
    if suffix == ".jsonl":
        return [(f"line {number}", record) for number, record in read_json_lines(path)]
    return entries_of(parse_json(read_text(path, limits.DATA_BYTES), str(path)), path)


def entries_of(content: Any, path: Path) -> list[Placed]:
    """Number the objects of a parsed JSON list, and raise an error for any other content."""
    if not isinstance(content, list) or not all(isinstance(one, dict) for one in content):
        raise InputError(f"{path} must hold a list of JSON objects")
    return [(f"entry {number}", record) for number, record in enumerate(content, 1)]


def _table_records(path: Path, heading: Collection[str]) -> list[Placed]:
    table = read_table(path, heading, limits.DATA_BYTES, _NAMED_BY)
    names = [name.casefold() for name in table.headings]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path} has two columns with the heading `{repeated[0]}`")
    records = []
    for number, row in table.rows:
        record = {name: cell for name, cell in zip(names, row, strict=True) if cell}
        if [cell.strip().casefold() for cell in row] == names:
            raise InputError(f"{path}, row {number}: it repeats the headings")
        if "" in record and names[0]:  # pandas writes its index under no heading.
            raise InputError(f"{path}, row {number}: a cell has no heading")
        records.append((f"row {number}", record))
    return records


def field(record: Any, name: str) -> Any:
    """Return a record's field by name, or None if the record lacks it.

    A dotted name such as `a.0.b` reaches into lists and objects, and `-1` is a list's last item.
    """
    if isinstance(record, Mapping) and (name in record or name.casefold() in record):
        return usable(record.get(name, record.get(name.casefold())))
    first, _, rest = name.partition(".")
    if isinstance(record, Mapping):
        return field(record.get(first), rest) if rest else None
    if isinstance(record, list) and first.removeprefix("-").isdecimal():
        item = record[int(first)] if -len(record) <= int(first) < len(record) else None
        return field(item, rest) if rest else item
    return None


def first_field(record: Mapping[str, Any], names: Sequence[str]) -> Any:
    """Return the value of the first of `names` that is present and not None, or else None."""
    values = (field(record, name) for name in names)
    return next((value for value in values if value is not None), None)


def sole_score(scores: Mapping[str, Any]) -> Any:
    """Return the only score, or None if there is none.

    Several scores are returned as a mapping, so that the user can be asked to choose one.
    """
    return dict(scores) if len(scores) > 1 else next(iter(scores.values()), None)
