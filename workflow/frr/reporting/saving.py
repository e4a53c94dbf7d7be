"""Draw a figure and save its files."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from frr.reporting import style
from frr.reporting.style import Canvas
from frr.storage.files import Provenance, stamped_beside
from frr.storage.formats import stamp


def save_figure(
    draw: Callable[[Canvas, pd.DataFrame], None],
    rows: pd.DataFrame,
    png: Path,
    pdf: Path,
    provenance: Provenance,
    dpi: int,
    font_size: float,
    panel_inches: tuple[float, float],
) -> None:
    """Draw `rows` and save the figure as a PNG and a PDF, each with its provenance embedded."""
    import matplotlib.figure  # Imported late, since Snakemake imports every stage at startup.

    note = json.dumps(stamp("figure", provenance))  # Embedded, as figures get copied elsewhere.
    with matplotlib.rc_context(style.parameters(font_size)):
        figure = matplotlib.figure.Figure(layout="constrained")
        draw(Canvas(figure, panel_inches), rows)
        with stamped_beside(png, "figure", provenance) as scratch:
            figure.savefig(scratch, format="png", dpi=dpi, metadata={"Comment": note})
        with stamped_beside(pdf, "figure", provenance) as scratch:
            figure.savefig(scratch, format="pdf", metadata={"Subject": note, "CreationDate": None})
