"""One table of two studies, side by side."""

import pandas as pd

from frr.api.results import Results
from frr.errors import InputError

_NAMES = ("model", "traces_of", "family", "experiment")


def side_by_side(
    first: Results, second: Results, table: str, ignore: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Join the same table of two studies, with the difference of each estimate.

    Rows are matched by the columns that say what a row is about. If each study has only one model,
    author, family or experiment, its name may differ between them.

    Args:
        first: A study, from `open_study`.
        second: The study to compare it with.
        table: The name of a table that both studies have.
        ignore: Further columns whose values may differ between matched rows, such as "layer".

    Returns:
        A DataFrame with the matching columns, and each other shared column as `NAME_first` and
        `NAME_second`. A numeric estimate also gets `NAME_difference`: second minus first, with no
        significance test. A row that only one study has is kept.

    Example:
        first, second = open_study("config/a.yaml"), open_study("config/b.yaml")
        both = side_by_side(first, second, "contrasts")
    """
    tables = [study.table(table) for study in (first, second)]
    for one in tables:
        if "timestamp" in one and "unit" not in one:  # The column is written only for percent.
            one["unit"] = "tokens"
    shared = [str(name) for name in tables[0] if name in tables[1]]
    if unknown := [name for name in ignore if name not in shared]:
        raise InputError(f"{table} has no column {unknown[0]}")
    sole = [n for n in _NAMES if n in shared and all(one[n].nunique() <= 1 for one in tables)]
    known = first.key_columns(table)
    keys = [name for name in shared if name in known and name not in (*sole, *ignore)]
    if not keys or any(one.duplicated(keys).any() for one in tables):
        raise InputError(f"cannot pair the studies' rows of {table}: {keys} do not tell them apart")
    left, right = (one[shared].astype(dict.fromkeys(keys, object)) for one in tables)
    both = left.merge(right, "outer", keys, suffixes=("_first", "_second"))
    columns = [both[name] for name in keys]
    for name in shared:
        if name in keys:
            continue
        pair = both[f"{name}_first"], both[f"{name}_second"]
        columns += pair
        # The difference of two bounds, standard errors or p-values has no meaning.
        is_uncertainty = name.endswith(("low", "high", "se")) or name.split("_")[0] in ("p", "se")
        if not is_uncertainty and all(one.dtype.kind in "if" for one in pair):
            columns.append((pair[1] - pair[0]).rename(f"{name}_difference"))
    return pd.concat(columns, axis=1).infer_objects()
