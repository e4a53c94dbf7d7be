"""Set a study's values beside those that the paper reports."""

from pathlib import Path
from typing import Self

import pandas as pd

from frr.base import Record
from frr.paper.comparison import matches, side_by_side
from frr.paper.reported import Match
from frr.storage.tables import read_table
from frr.study.stage import Stage
from frr.study.study import Study


class ComparisonJob(Record):
    """The paper's values that have a counterpart in this study."""

    rows: tuple[Match, ...]

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(rows=tuple(matches(study)))


def paper_comparison(settings: ComparisonJob, tables: list[Path]) -> pd.DataFrame:
    ours = {path.stem: read_table(path) for path in tables}
    return side_by_side(settings.rows, ours)


STAGE = Stage(paper_comparison, version=1, tracked={"settings": ComparisonJob.of})
