"""Pool all of a naming's dumps for analysis (the paper's Equation 1)."""

from pathlib import Path

from frr.representations.dump import read_view
from frr.representations.reduction import pool_folds, write_representations
from frr.running.engine_choice import engine_of
from frr.storage.files import Provenance
from frr.study.stage import Stage


def reduce(provenance: Provenance, dumps: list[Path], out: Path) -> None:
    views = (view for name in ("depth", "time") for view in pool_folds(read_view(dumps, name)))
    write_representations(out, {**provenance, **engine_of(dumps)}, views)


STAGE = Stage(
    reduce,
    version=2,
    why_this_version="has no means by fold of the puzzles, which alignment now compares. It is "
    "made again from the dumps. A dump that was deleted is captured again.",
)
