"""The `Figure` record, which is all that a new figure has to define."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from frr import limits
from frr.base import Record

if TYPE_CHECKING:
    import pandas as pd

    from frr.reporting.style import Canvas


@dataclass(frozen=True)
class Figure:
    """A drawing of one of a study's tables."""

    name: str
    """The name of the figure's rule and of its files."""
    table: str
    draw: "Callable[[Canvas, pd.DataFrame], None]"
    caption: str
    title: str = ""
    """If empty, the title is made from `name`."""
    select: "Callable[[pd.DataFrame], pd.DataFrame]" = lambda table: table
    """Selects the rows that are drawn, which are also saved as a CSV beside the figure."""
    compares_readers: bool = False
    """Whether the figure shows only traces that several models read."""
    shows_experiment: Callable[[Any], bool] = lambda _: True
    """For a table of experiments, says whether the figure shows the experiment with this design."""
    needs: str = ""
    """What `shows_experiment` requires, in words for the user."""
    more_tables: tuple[str, ...] = ()
    """Tables whose rows are appended to `table`. A column named `table` gives each row's source."""


_Inches = Annotated[float, Field(gt=0, le=limits.PANEL_INCHES)]


class FigureSettings(Record):
    """The resolution and size of every figure."""

    dpi: Annotated[int, Field(gt=0, le=limits.DPI)] = 200
    font_size: Annotated[float, Field(gt=0, le=limits.FONT_POINTS)] = 9
    panel_inches: tuple[_Inches, _Inches] = (3.4, 2.6)
