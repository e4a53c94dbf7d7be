"""Set a study's values beside those that the paper reports."""

from pathlib import Path

import pandas as pd
from pydantic import RootModel

from frr.paper.comparison import matches, side_by_side
from frr.paper.reported import Match
from frr.storage.tables import read_table
from frr.study.stage import Stage

Matches = RootModel[list[Match]]
"""The paper's values that have a counterpart in this study."""


def paper_comparison(rows: Matches, tables: list[Path]) -> pd.DataFrame:
    ours = {path.stem: read_table(path) for path in tables}
    return side_by_side(rows.root, ours)


STAGE = Stage(paper_comparison, version=1, tracked={"rows": lambda study: Matches(matches(study))})
