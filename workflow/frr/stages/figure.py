"""Draw one figure from its tables."""

from pathlib import Path
from typing import Self

import pandas as pd

from frr.base import narrow
from frr.errors import InputError
from frr.reporting.saving import save_figure
from frr.storage.files import Provenance
from frr.storage.tables import read_table, read_tables, rows_where, write_table
from frr.study.catalogue import Catalogue
from frr.study.config.schema import FigureSettings
from frr.study.config.scope import Scope
from frr.study.stage import Stage
from frr.study.study import Study


class FigureJob(FigureSettings):
    """The figure to draw, the part of the study that it shows, and its style."""

    name: str
    scope: Scope

    @classmethod
    def of(cls, study: Study, figure: str, scope: Scope) -> Self:
        return narrow(cls, study.config.figures, name=figure, scope=scope)


def figure(
    provenance: Provenance,
    settings: FigureJob,
    catalogue: Catalogue,
    tables: list[Path],
    png: Path,
    pdf: Path,
    csv: Path,
) -> None:
    """Draw the figure as PNG and PDF, and write the rows that it shows to `csv`."""
    record, scope = catalogue.figures[settings.name], settings.scope
    if record.more_tables:
        parts = [read_table(path).assign(table=path.stem) for path in tables]
        table = pd.concat(parts, ignore_index=True)
    else:
        table = read_tables(tables)
    rows = record.select(rows_where(table, layer=scope.layers, kind=scope.kinds))
    if rows.empty:
        raise InputError(f"{png} has nothing to show. Check `layers` and `kinds` under `paper`.")
    save_figure(record.draw, rows, png, pdf, provenance, **dict(narrow(FigureSettings, settings)))
    write_table(csv, rows, provenance)


STAGE = Stage(figure, version=3, tracked={"settings": FigureJob.of})
