"""Store a study's token ids, finished or not, and its final tables in its `archive` folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from frr.cli.options import add_study_arguments, study_folder
from frr.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_study_arguments(parser)


def run(options: Namespace) -> None:
    from frr.archive.saving import save_tables, save_traces

    folder = study_folder(options)
    study = folder.load()
    if study.config.archive is None:
        raise InputError("the study has no archive folder: add `archive: FOLDER` to its file")
    outdated = {path for job in folder.jobs_to_run() for path in job.outputs}
    for line in save_traces(study, outdated):
        print(line)
    if outdated:
        print("The study is not finished, so no table was stored.")
    else:
        save_tables(study, Path(study.config.archive))
        print(f"Stored the tables. `frr redraw {study.config.archive}` draws them.")
