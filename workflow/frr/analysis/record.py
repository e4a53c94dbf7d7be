"""The `Analysis` record, which is all that a new table of activations has to define."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

from frr.analysis.reading import Reading
from frr.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Reads = Literal["representations", "dumps", "rereadings", "mention_states"]
STANDARD_KEYS = (
    *("model", "traces_of", "family", "experiment", "rewritten", "unit"),
    *("naming", "kind", "layer", "timestamp", "concept", "puzzle", "sample"),
)
Tables = Mapping[str, "Iterable[dict[str, Any]] | pd.DataFrame"]


@dataclass(frozen=True)
class Analysis:
    """A function that makes tables from one model's activations on one family's traces.

    Example:
        def measure(activations):
            return {"layers": [{"layer": layer} for layer in activations.layers]}

        LAYERS = Analysis("list_layers", measure, tables={"layers": "The stored layers."})
    """

    name: str
    """The name of its Snakemake rule, which must differ from every figure's. A verb works well."""
    run: Callable[[Any], Tables]
    """Takes the activations that `reads` selects, and returns each table's rows by the table's
    name. frr adds the columns for the model and the family.
    """
    tables: Mapping[str, str]
    """Each table's caption, by the table's name. The report prints the tables that have one."""
    reads: Reads = "representations"
    """Selects what `run` receives: in the order of `Reads`, a `MeanActivations`,
    `TraceActivations`, `RereadActivations` or `MentionActivations`.
    """
    applies: Callable[[Reading], bool] = lambda _: True
    """Returns whether a reading has what the analysis needs."""
    needs: str = ""
    """Describes what `applies` requires, for error messages."""
    version: int = 1
    """Raise this when a change to a built-in analysis changes its results."""
    settings: type[Reading] = Reading
    """The type of `activations.settings`. A subclass of `Reading` can add the fields
    `reference_timestamp` and `pca_layers`.
    """
    memory_mb: int = 8000
    minutes: int = 60
    keys: tuple[str, ...] = ()
    """The columns that identify a row of its tables, such as ("measure",). `frr compare` matches
    rows by these, and by the columns of `STANDARD_KEYS` that a table has.
    """

    def __post_init__(self) -> None:
        if self.reads not in get_args(Reads) or not self.tables:
            raise InputError(
                f"analysis {self.name} needs a table in `tables`, and `reads` must be one of "
                f"{get_args(Reads)}"
            )
