"""Print one table of two studies side by side, as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from frr.storage.tables import as_csv


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", type=Path, help="the first study's YAML file")
    parser.add_argument("second", type=Path, help="the second study's YAML file")
    parser.add_argument("--table", default="criteria", help="the table (default: criteria)")
    parser.add_argument(
        "--ignore", nargs="+", default=[], metavar="COLUMN", help="columns that need not match"
    )


def run(options: Namespace) -> None:
    from frr.api import open_study, side_by_side

    first, second = open_study(options.first), open_study(options.second)
    sys.stdout.write(as_csv(side_by_side(first, second, options.table, tuple(options.ignore))))
