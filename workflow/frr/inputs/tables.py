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
    headings: list[str]
    rows: list[tuple[int, list[str]]]
    """Each with its number in a spreadsheet, and as long as the headings. None is empty."""
    delimiter: str


def read_table(
    path: Path, one_of: Collection[str], limit: int = limits.WRITTEN_BYTES
) -> Spreadsheet:
    """The headings are the first row with a cell that is `one_of` these. Titles may stand above."""
    text, wanted = read_text(path, limit), {name.casefold() for name in one_of}
    cell = rf"(?:^|[,;\t])[ \"]*(?:{'|'.join(map(re.escape, one_of))})[ \"]*(?=[,;\t]|$)"
    headed = [line for line in text[:100_000].split("\n") if re.search(cell, line, re.IGNORECASE)]
    if not headed:
        names = " or ".join(f"`{name}`" for name in one_of)
        raise InputError(f"{path} has no column with the heading {names}")
    # A title may be that word alone.
    line = next((line for line in headed[:2] if re.search(r"[^,;\t][,;\t]+[^,;\t]", line)), "")
    declared = re.match(r'"?sep=(.)', text)
    delimiter = declared[1] if declared else max("\t;,", key=re.sub(r'"[^"]*"', "", line).count)
    csv.field_size_limit(limits.TRACE_CHARACTERS)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV at line {reader.line_num}: {error}") from error
    least = 2 if line else 1
    for number, headings in enumerate(rows, 1):
        if wanted & set(map(str.casefold, headings)) and sum(map(bool, headings)) >= least:
            return _under(path, headings, list(enumerate(rows[number:], number + 1)), delimiter)
    raise InputError(f"{path}: its headings are not parted by one of comma, semicolon and tab")


def _under(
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
