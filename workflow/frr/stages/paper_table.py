"""Make one of the paper's numbered tables."""

from pathlib import Path
from typing import Self

import pandas as pd

from frr.base import Record
from frr.errors import InputError
from frr.paper.numbering import TABLES
from frr.paper.tables import PAPER_TABLES
from frr.paper.targets import scope_of
from frr.study.config.scope import Scope
from frr.study.stage import Stage
from frr.study.study import Study


class PaperTableJob(Record):
    """The table to make, and the part of the study that it shows."""

    name: str
    scope: Scope

    @classmethod
    def of(cls, study: Study, number: str) -> Self:
        return cls(name=TABLES[number], scope=scope_of(study, number))


def paper_table(settings: PaperTableJob, parts: list[Path]) -> pd.DataFrame:
    table = PAPER_TABLES[settings.name].make(parts, settings.scope)
    if table.empty:
        raise InputError(f"the table {settings.name} has no row. Check its entry under `paper`.")
    return table


STAGE = Stage(paper_table, version=1, tracked={"settings": PaperTableJob.of})
