"""The `frr` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from frr import __version__
from frr.cli import (
    archive,
    cancel,
    clean,
    compare,
    doctor,
    export,
    init,
    plan,
    redraw,
    score,
    status,
    submit,
)
from frr.errors import InputError

_COMMANDS = {
    "init": init,
    "plan": plan,
    "doctor": doctor,
    "submit": submit,
    "status": status,
    "cancel": cancel,
    "clean": clean,
    "archive": archive,
    "redraw": redraw,
    "compare": compare,
    "export": export,
    "score": score,
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="frr", description="Tools beside the pipeline, which itself runs with `snakemake`."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # As with `frr plan | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"frr: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
