"""Submit a study to SLURM as a batch job, which survives a logout, a time limit or a kill."""

import shlex
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from frr.cli.options import add_profile_argument, add_study_arguments, study_folder
from frr.cluster.owners import owners
from frr.cluster.relay import Relay, live_drivers
from frr.cluster.site import Site
from frr.driver.folder import Job, StudyFolder
from frr.errors import InputError

_DRIVER_MINUTES = 24 * 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="default: the whole study")
    add_study_arguments(parser)
    add_profile_argument(parser)
    parser.add_argument(
        "--memory-gb",
        type=int,
        default=16,
        metavar="N",
        help="memory for Snakemake and the small jobs that run beside it (default: 16)",
    )


def run(options: Namespace) -> None:
    folder = study_folder(options)
    site = Site.read(options.profile)
    study = folder.load()
    size = {
        "cpus_per_task": site.profile.get("local-cores", 1),
        "mem_mb": 1000 * options.memory_gb,
        "runtime": _DRIVER_MINUTES,
    }
    relay = Relay(
        results=study.results,
        log=Path(study.layout.driver_log),
        options=tuple(site.options(site.resources("driver", size))),
        arguments=(*options.targets, "--profile", str(options.profile), *folder.options),
    )
    if _is_submitted(relay):
        return
    jobs = folder.jobs_to_run(*options.targets)
    if not jobs:
        print("Nothing to be done.")
        return
    _fetch(folder, jobs)
    if any(job.rule == "ask" for job in jobs):
        print("The driver calls the study's endpoints, so its node must be able to reach them.")
    driver = relay.submit()
    flags = shlex.join(folder.options)
    print(f"Submitted {len(jobs):,} jobs, under the driver {driver}. Its log: {relay.log}")
    print(f"To follow it: frr status {flags}\nTo stop it:   frr cancel {flags}")


def _is_submitted(relay: Relay) -> bool:
    """Whether the same submission is queued already. Raise an error if another run is active."""
    if drivers := live_drivers(relay.results):
        cause = f"the study already has a driver, SLURM job {drivers[0].number}"
        if drivers[0].comment != relay.comment:
            raise InputError(f"{cause}, with other targets or options. Wait, or `frr cancel` it.")
        print(f"Nothing was submitted: {cause}.")
    elif living := next(filter(None, owners(relay.results).values()), None):
        raise InputError(f"the study is being run by {living}")
    return bool(drivers)


def _fetch(folder: StudyFolder, jobs: Sequence[Job]) -> None:
    """Run the jobs that need the internet on this machine, since compute nodes may lack it."""
    if files := [str(path) for job in jobs if job.online for path in job.outputs]:
        print("Fetching models and data first.", flush=True)
        command = [
            sys.executable,
            "-P",
            "-m",
            "snakemake",
            *files,
            "--cores",
            "2",
            "--quiet",
            "rules",
        ]
        if subprocess.run([*command, *folder.options]).returncode:
            raise InputError("fetching failed, so nothing was submitted")
