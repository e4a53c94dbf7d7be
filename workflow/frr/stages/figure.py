"""Draw one figure from its tables."""

from pathlib import Path

import pandas as pd

from frr.errors import InputError
from frr.reporting.figure import FigureSettings
from frr.reporting.saving import save_figure
from frr.storage.files import Provenance
from frr.storage.tables import read_table, read_tables, rows_where
from frr.study.catalogue import Catalogue
from frr.study.config.scope import Scope
from frr.study.stage import Stage


def figure(
    provenance: Provenance,
    settings: FigureSettings,
    name: str,
    scope: Scope,
    catalogue: Catalogue,
    tables: list[Path],
    png: Path,
) -> None:
    """Draw the figure as PNG and PDF, and write the rows that it shows to `csv`."""
    record = catalogue.figures[name]
    if record.more_tables:
        parts = [read_table(path).assign(table=path.stem) for path in tables]
        table = pd.concat(parts, ignore_index=True)
    else:
        table = read_tables(tables)
    rows = record.select(rows_where(table, layer=scope.layers, kind=scope.kinds))
    if rows.empty:
        raise InputError(f"{png} has nothing to show. Check `layers` and `kinds` under `paper`.")
    save_figure(record.draw, rows, png, provenance, settings)


STAGE = Stage(
    figure,
    version=3,
    tracked={
        "settings": lambda study: study.config.figures,
        "name": lambda _, figure: figure,
        "scope": lambda _, scope: scope,
    },
)
