"""The cells of an Excel workbook, as text."""

import io
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from frr import limits
from frr.errors import InputError
from frr.inputs.cells import SpoiltCell
from frr.inputs.files import read_bytes

_UNREADABLE = (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError)


def read_sheets(path: Path, limit: int) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name. `limit` bounds the unpacked size."""
    from openpyxl import load_workbook

    content = read_bytes(path, limit)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check(f"the unpacked size of {path}", size, limit)
        with (
            closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as values,
            closing(load_workbook(io.BytesIO(content), read_only=True)) as formulas,
        ):
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _rows(sheet, formulas[sheet.title]) for sheet in visible}
    except _UNREADABLE as error:
        raise InputError(
            f"{path} is damaged, or is a zip file other than an Excel workbook. Unpack it, or save "
            "it as .xlsx or .csv."
        ) from error


def _rows(values: Any, formulas: Any) -> list[list[str]]:
    # Some programs record too small a size, at which the reader would stop.
    values.reset_dimensions()
    formulas.reset_dimensions()
    rows = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    return [[_text(*cell) for cell in zip(*row, strict=True)] for row in rows]


def _text(cell: Any, as_typed: Any) -> str:
    """Return a cell's text. `as_typed` is the same cell, with any formula in place of its value."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None and as_typed.data_type == "f" and cell.data_type != "str":
        advice = "Open and save the workbook in a spreadsheet program, or store the cell as text."
        fault = f"cell {as_typed.coordinate} is a formula with no saved value. {advice}"
        return SpoiltCell.of(str(as_typed.value), fault)
    if value is None:
        return ""
    if cell.data_type == "e":
        return SpoiltCell.of(value, f"cell {cell.coordinate} holds the error {value}")
    if cell.is_date:
        advice = (
            "Excel makes dates of text such as 1/2. Format the cell as text, and type it again."
        )
        return SpoiltCell.of(str(value), f"cell {cell.coordinate} is a date or a time. {advice}")
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n").rstrip()
    if isinstance(value, bool):
        return str(value).upper()
    # Excel shows 15 digits, and the rest are rounding errors.
    if "%" in cell.number_format:
        return f"{100 * value:.15g}%"
    return str(value) if isinstance(value, int) else f"{value:.15g}"
