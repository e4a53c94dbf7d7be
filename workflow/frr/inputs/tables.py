"""Tables as people save them: CSV, Excel workbooks and Parquet."""

import csv
import io
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from frr import limits
from frr.errors import InputError
from frr.inputs.files import binary_format, read_text
from frr.inputs.parquet import read_parquet
from frr.inputs.workbooks import read_sheets

TABLE_SUFFIXES = (".csv", ".tsv")
_Rows = list[list[str]]


class Spreadsheet(NamedTuple):
    """The cells of a table, as text. A cell keeps its indentation, which CSV must quote."""

    headings: list[str]
    rows: list[tuple[int, list[str]]]
    """Each non-empty row, padded to the length of the headings, after its spreadsheet number."""


def is_table(path: Path) -> bool:
    """Whether a file is a table, by its name or else by its first bytes."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix in TABLE_SUFFIXES or binary_format(path) is not None


def read_table(
    path: Path, one_of: Collection[str], limit: int = limits.WRITTEN_BYTES, advice: str = ""
) -> Spreadsheet:
    """Read a workbook, a Parquet file, or CSV with commas, semicolons, tabs or a `sep=` line.

    Args:
        path: The file.
        one_of: Column names. The header is the first row that has one of them, so titles may stand
            above it. With no names, any row can be the header.
        limit: The largest file to accept, in bytes.
        advice: What the error tells the user to do if no column has one of those names.
    """
    sheets = _read_cells(path, one_of, limit)
    headers = {name: _header_number(rows, one_of) for name, rows in sheets.items()}
    found = [name for name, number in headers.items() if number]
    if len(found) > 1:
        raise InputError(
            f"{path} has such a table on the sheets {', '.join(found)}. Hide or delete all but one."
        )
    if not found:
        names = " or ".join(f"`{name}`" for name in one_of)
        raise InputError(
            f"{path} has no column with the heading {names}. {_columns_of(sheets.values())}. "
            f"{advice or 'Rename the column.'}"
        )
    return _below_header(path, sheets[found[0]], headers[found[0]])


def _read_cells(path: Path, one_of: Collection[str], limit: int) -> dict[str, _Rows]:
    """Return the rows of each sheet. Only a workbook has more than one."""
    kind = binary_format(path)
    if kind == "workbook":
        return read_sheets(path, limit)
    if kind is None:
        return {"": _read_csv(path, one_of, limit)}
    records = read_parquet(path, limit)
    names = list(dict.fromkeys(name for record in records for name in record))
    return {"": [names, *([_as_cell(one.get(name, "")) for name in names] for one in records)]}


def _as_cell(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)


def _read_csv(path: Path, one_of: Collection[str], limit: int) -> _Rows:
    text = read_text(path, limit)
    declared = re.match(r'"?sep=(.)', text)
    delimiter = declared[1] if declared else _delimiter(text[:100_000].split("\n"), one_of)
    csv.field_size_limit(limits.TRACE_CHARACTERS)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[cell.rstrip() for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV at line {reader.line_num}: {error}") from error
    # A table that is copied from a chat or a README comes inside a code fence.
    return [[] if re.fullmatch(r"```\w*", "".join(row)) else row for row in rows]


def _delimiter(lines: list[str], one_of: Collection[str]) -> str:
    """Return the commonest delimiter in the line that is most likely the header."""
    cell = rf"(?:^|[,;\t])[ \"]*(?:{'|'.join(map(re.escape, one_of))})[ \"]*(?=[,;\t]|$)"
    headed = [line for line in lines if one_of and re.search(cell, line, re.IGNORECASE)]
    # A title may consist of a column's name alone, so prefer a line that has several cells.
    several = (line for line in (headed or lines)[:2] if re.search(r"[^,;\t][,;\t]+[^,;\t]", line))
    header = next(several, headed[0] if headed else "")
    return max("\t;,", key=re.sub(r'"[^"]*"', "", header).count)


def _header_number(rows: _Rows, one_of: Collection[str]) -> int:
    """Return the number of the header row, counting from 1, or 0 if there is none."""
    wanted = {name.casefold() for name in one_of}
    headed = (
        (number, row)
        for number, row in enumerate(rows, 1)
        if any(cell and (not wanted or cell.strip().casefold() in wanted) for cell in row)
    )
    first, second = next(headed, (0, [])), next(headed, (0, []))
    is_title = _filled(first[1]) == 1 and _filled(second[1]) > 1
    return second[0] if is_title else first[0]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _columns_of(sheets: Iterable[_Rows]) -> str:
    """Describe the columns that a file does have. The widest early row is taken for its header."""
    headers = (max(rows[:10], key=_filled, default=[]) for rows in sheets)
    names = [cell.strip()[:40] for header in headers for cell in header if cell]
    return f"Its columns are {', '.join(f'`{name}`' for name in names)}" if names else "It is empty"


def _below_header(path: Path, rows: _Rows, header: int) -> Spreadsheet:
    headings = [cell.strip() for cell in rows[header - 1]]
    below = [(number, row) for number, row in enumerate(rows[header:], header + 1) if any(row)]
    width = len(headings)
    for number, row in below:
        if any(row[width:]):
            raise InputError(
                f"{path}, row {number}: a cell has no heading. In CSV, put a text that holds the "
                "delimiter in double quotes."
            )
    return Spreadsheet(headings, [(number, (row + [""] * width)[:width]) for number, row in below])
