"""CSV files as people save them from a spreadsheet."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from frr import limits
from frr.errors import InputError
from frr.inputs.files import read_text

TABLE_SUFFIXES = (".csv", ".tsv")


class Spreadsheet(NamedTuple):
    """The cells of a CSV file, as text."""

    headings: list[str]
    rows: list[tuple[int, list[str]]]
    """Each non-empty row, padded to the length of the headings, after its spreadsheet number."""
    delimiter: str


def read_table(
    path: Path, one_of: Collection[str], limit: int = limits.WRITTEN_BYTES
) -> Spreadsheet:
    """Read a CSV file whose delimiter is a comma, a semicolon, a tab or declared by `sep=`.

    Args:
        path: The file.
        one_of: Column names. The header is the first row that has one of them, so titles may stand
            above it.
        limit: The largest file to accept, in bytes.
    """
    text = read_text(path, limit)
    cell = rf"(?:^|[,;\t])[ \"]*(?:{'|'.join(map(re.escape, one_of))})[ \"]*(?=[,;\t]|$)"
    headed = [line for line in text[:100_000].split("\n") if re.search(cell, line, re.IGNORECASE)]
    if not headed:
        names = " or ".join(f"`{name}`" for name in one_of)
        raise InputError(f"{path} has no column with the heading {names}")
    # A title may consist of a column's name alone, so prefer a line that has several cells.
    header = next((line for line in headed[:2] if re.search(r"[^,;\t][,;\t]+[^,;\t]", line)), "")
    unquoted = re.sub(r'"[^"]*"', "", header)
    declared = re.match(r'"?sep=(.)', text)
    delimiter = declared[1] if declared else max("\t;,", key=unquoted.count)
    csv.field_size_limit(limits.TRACE_CHARACTERS)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV at line {reader.line_num}: {error}") from error
    wanted = {name.casefold() for name in one_of}
    min_cells = 2 if header else 1
    for number, headings in enumerate(rows, 1):
        if wanted & set(map(str.casefold, headings)) and sum(map(bool, headings)) >= min_cells:
            return _padded(path, headings, list(enumerate(rows[number:], number + 1)), delimiter)
    raise InputError(f"{path} has no header row. Separate columns with commas, semicolons or tabs.")


def _padded(
    path: Path, headings: list[str], rows: list[tuple[int, list[str]]], delimiter: str
) -> Spreadsheet:
    for number, row in rows:
        if any(row[len(headings) :]):
            raise InputError(
                f"{path}, row {number}: a cell has no heading. Put a text that holds "
                f"{delimiter!r} in double quotes."
            )
    padded = [(n, (row + [""] * len(headings))[: len(headings)]) for n, row in rows if any(row)]
    return Spreadsheet(headings, padded, delimiter)
