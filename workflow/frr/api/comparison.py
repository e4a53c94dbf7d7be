"""One table of two studies, side by side."""

import pandas as pd

from frr.api.results import Results
from frr.errors import InputError

_NAMES = ("model", "traces_of", "family", "experiment")


def side_by_side(
    first: Results, second: Results, table: str, ignore: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Each value as `NAME_first` and `NAME_second`, and numbers also as second less first.

    Rows are matched by what they are about. A model, family or experiment of which each study has
    only one may differ, and so may the columns to `ignore`, such as "layer".
    """
    tables = [study.table(table) for study in (first, second)]
    for one in tables:
        if "timestamp" in one and "unit" not in one:  # A table has it only for percent.
            one["unit"] = "tokens"
    shared = [str(name) for name in tables[0] if name in tables[1]]
    if unknown := [name for name in ignore if name not in shared]:
        raise InputError(f"{table} has no column {unknown[0]}")
    sole = [n for n in _NAMES if n in shared and all(one[n].nunique() <= 1 for one in tables)]
    known = first.key_columns(table)
    keys = [name for name in shared if name in known and name not in (*sole, *ignore)]
    if not keys or any(one.duplicated(keys).any() for one in tables):
        raise InputError(
            f"the rows of {table} cannot be matched by {', '.join(keys) or 'anything'}"
        )
    left, right = (one[shared].astype(dict.fromkeys(keys, object)) for one in tables)
    both = left.merge(right, "outer", keys, suffixes=("_first", "_second"))
    columns = [both[name] for name in keys]
    for name in (name for name in shared if name not in keys):
        pair = both[f"{name}_first"], both[f"{name}_second"]
        columns += pair
        # The difference of two bounds or of two p-values is neither.
        is_estimate = not name.endswith(("low", "high", "se")) and name.split("_")[0] not in (
            "p",
            "se",
        )
        if is_estimate and all(one.dtype.kind in "if" for one in pair):
            columns.append((pair[1] - pair[0]).rename(f"{name}_difference"))
    return pd.concat(columns, axis=1).infer_objects()
