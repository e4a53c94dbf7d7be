"""CSV tables."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from frr.storage.files import Provenance, stamped_beside

# Names such as "1.5" or "NA" must come back as they were written.
_TEXT_COLUMNS = ("model", "traces_of", "family", "naming", "reference_naming", "experiment")


def as_csv(table: pd.DataFrame) -> str:
    """Format a table as CSV, escaping any text cell that a spreadsheet would run as a formula."""
    return table.replace(r"^([=+\-@\t\r])", r"'\1", regex=True).to_csv(
        index=False, lineterminator="\n"
    )


def write_table(path: Path, table: pd.DataFrame, provenance: Provenance) -> None:
    """Write a table as CSV atomically, with its stamp in a sidecar file."""
    with stamped_beside(path, "table", provenance) as scratch:
        scratch.write_text(as_csv(table), encoding="utf-8")


def read_table(path: Path) -> pd.DataFrame:
    """Read a stored table, keeping names as text and floats exact."""
    return pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )


def read_tables(paths: Sequence[Path]) -> pd.DataFrame:
    """Read tables that have the same columns, and concatenate them."""
    parts = [read_table(path) for path in paths]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def rows_where(table: pd.DataFrame, **allowed: Sequence[object]) -> pd.DataFrame:
    """Return the rows whose value in each named column is among the allowed ones.

    An empty list of values, or a column that the table lacks, excludes no row.
    """
    for column, values in allowed.items():
        if values and column in table:
            table = table[table[column].isin(values)]
    return table
