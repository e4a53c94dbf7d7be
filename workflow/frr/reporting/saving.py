"""Draw a figure and save its files."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from frr.reporting import style
from frr.reporting.figure import FigureSettings
from frr.reporting.style import Canvas
from frr.storage.files import Provenance, stamped_beside
from frr.storage.formats import stamp
from frr.storage.tables import write_table


def save_figure(
    draw: Callable[[Canvas, pd.DataFrame], None],
    rows: pd.DataFrame,
    png: Path,
    provenance: Provenance,
    settings: FigureSettings,
) -> None:
    """Draw the rows, and save the PNG with a PDF and a CSV of those rows beside it."""
    import matplotlib.figure  # Imported late, since Snakemake imports every stage at startup.

    note = json.dumps(stamp("figure", provenance))  # Embedded, as figures get copied elsewhere.
    with matplotlib.rc_context(style.parameters(settings.font_size)):
        figure = matplotlib.figure.Figure(layout="constrained")
        draw(Canvas(figure, settings.panel_inches), rows)
        with stamped_beside(png, "figure", provenance) as scratch:
            figure.savefig(scratch, format="png", dpi=settings.dpi, metadata={"Comment": note})
        with stamped_beside(png.with_suffix(".pdf"), "figure", provenance) as scratch:
            figure.savefig(scratch, format="pdf", metadata={"Subject": note, "CreationDate": None})
    write_table(png.with_suffix(".csv"), rows, provenance)
