"""What an analysis is: the one record that a new table of activations has to define."""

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
    """A function from one model's activations on one family's traces, to tables."""

    name: str
    """Of its rule, so it must differ from every figure's. A verb does well."""
    run: Callable[[Any], Tables]
    """Takes what `reads` says, and gives each table's rows. frr adds the model and family."""
    tables: Mapping[str, str]
    """The caption of each table, by its name. The report prints those that have one."""
    reads: Reads = "representations"
    """It is given `MeanActivations`, or `Trace`, `Reread` or `MentionActivations`."""
    applies: Callable[[Reading], bool] = lambda _: True
    """Whether a reading has what it needs."""
    needs: str = ""
    """In words, what `applies` asks for."""
    version: int = 1
    """To be raised when a built-in analysis changes its results."""
    settings: type[Reading] = Reading
    """A subclass can ask for `reference_timestamp` and `pca_layers` as well."""
    memory_mb: int = 8000
    minutes: int = 60
    keys: tuple[str, ...] = ()
    """The columns of its tables that say what a row is about, such as ("measure",). `frr compare`
    matches rows by these, and by the columns of `STANDARD_KEYS` that a table has."""

    def __post_init__(self) -> None:
        if self.reads not in get_args(Reads) or not self.tables:
            raise InputError(
                f"analysis {self.name} needs a table, and reads one of {get_args(Reads)}"
            )
