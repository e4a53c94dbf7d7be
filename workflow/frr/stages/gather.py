"""Join the parts of a table."""

from pathlib import Path

import pandas as pd

from frr.storage.tables import read_tables
from frr.study.stage import Stage


def gather(parts: list[Path]) -> pd.DataFrame:
    table = read_tables(parts)
    # An empty cell makes a whole column of integers read as floats.
    dtypes = {name: "Int64" for name in ("layer", "seed", "continuation_tokens") if name in table}
    return table.astype(dtypes)


STAGE = Stage(gather, version=1)
