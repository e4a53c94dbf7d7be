"""Draw the figures and the report of an archived study, without a model."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("archive", type=Path, help="a folder that `frr archive` wrote")
    parser.add_argument(
        "--out", type=Path, default=Path("results/example"), help="output (default: %(default)s)"
    )


def run(options: Namespace) -> None:
    from frr.archive.drawing import draw_archive

    print(draw_archive(options.archive, options.out))
