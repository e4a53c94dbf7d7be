"""Join the parts of a table."""

from pathlib import Path

from frr.storage.files import Provenance
from frr.storage.tables import read_tables, write_table
from frr.study.stage import Stage


def gather(provenance: Provenance, parts: list[Path], out: Path) -> None:
    table = read_tables(parts)
    # An empty cell makes a whole column of integers read as floats.
    dtypes = {name: "Int64" for name in ("layer", "seed", "continuation_tokens") if name in table}
    write_table(out, table.astype(dtypes), provenance)


STAGE = Stage(gather, version=1)
