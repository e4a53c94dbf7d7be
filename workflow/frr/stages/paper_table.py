"""Make one of the paper's numbered tables."""

from pathlib import Path

import pandas as pd

from frr.errors import InputError
from frr.paper.numbering import TABLES
from frr.paper.tables import PAPER_TABLES
from frr.paper.targets import scope_of
from frr.study.config.scope import Scope
from frr.study.stage import Stage


def paper_table(name: str, scope: Scope, parts: list[Path]) -> pd.DataFrame:
    table = PAPER_TABLES[name].make(parts, scope)
    if table.empty:
        raise InputError(f"the table {name} has no row. Check its entry under `paper`.")
    return table


STAGE = Stage(
    paper_table, version=1, tracked={"name": lambda _, number: TABLES[number], "scope": scope_of}
)
