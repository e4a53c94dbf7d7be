"""Prints how often each verdict is wrong, where the truth is known. It fails on a bad rate."""

import argparse
import gc
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from validation.controls import control_rows
from validation.worlds import World, worlds

REPORTED_SEEDS = 10_000
"""The first of the seeds that the docs report. The rules were fixed on seeds under 1,000."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m validation", description=__doc__)
    parser.add_argument("--seeds", type=int, default=200, help="for each world")
    parser.add_argument("--first-seed", type=int, default=REPORTED_SEEDS)
    parser.add_argument("--only", default="", help="the worlds whose description has this text")
    parser.add_argument("--controls", type=Path, help="the tables of config/rising.yaml")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--out", type=Path, default=Path("results/validation.csv"))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    rows = control_rows(options.controls) if options.controls else []
    chosen = [world for world in worlds() if options.only in world.description]
    # statsmodels collects garbage in every call, which is slow unless the imports are frozen.
    with ProcessPoolExecutor(options.cores, initializer=gc.freeze) as pool:
        rows += [row for each in pool.map(partial(World.rows, seeds=seeds), chosen) for row in each]
    table = pd.DataFrame(rows)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(options.out, index=False)
    print(table.to_string(index=False))
    return 0 if table["passes"].all() else 1


if __name__ == "__main__":
    sys.exit(main())
