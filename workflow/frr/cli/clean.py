"""List a study's superseded dumps, tables and figures, or delete them."""

from argparse import ArgumentParser, Namespace

from humanfriendly import format_size

from frr.cli.options import add_study_arguments, study_folder
from frr.errors import InputError
from frr.study.leftovers import superseded_files


def add_arguments(parser: ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("--delete", action="store_true", help="delete the files that are listed")


def run(options: Namespace) -> None:
    folder = study_folder(options)
    study, jobs = folder.load(), folder.jobs()
    files = superseded_files(study.layout, {path for job in jobs for path in job.outputs})
    if not files:
        print("No file is superseded.")
        return
    if options.delete and any(job.to_run for job in jobs):
        raise InputError(
            "the study is not finished, and its jobs may still copy activations from these files. "
            "Run it to the end, and then delete them."
        )
    size = format_size(sum(path.stat().st_size for path in files))
    for path in files:
        print(path)
        if options.delete:
            path.unlink()
    ending = "were deleted." if options.delete else "are superseded. `--delete` deletes them."
    print(f"{len(files)} files ({size}) {ending}")
