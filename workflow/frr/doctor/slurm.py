"""Check that the cluster would accept the study's jobs, and that its nodes could run them."""

import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from frr.cluster.queue import SlurmError, slurm
from frr.cluster.site import Resources, Site, capped_minutes
from frr.doctor.findings import Diagnosis, judged
from frr.doctor.node import FINDINGS, Needs
from frr.doctor.study import Jobs
from frr.forecast.costs import Costs
from frr.forecast.packs import plan_packs
from frr.study import budgets
from frr.study.study import Study

_MIN_JOB_AGE = 180
_NODE_CHECK_MINUTES = 10


def check_slurm(study: Study, jobs: Jobs, profile: Path, on_nodes: bool) -> Iterator[Diagnosis]:
    """Test each kind of job with `sbatch --test-only`, which submits nothing.

    Args:
        on_nodes: Also queue a short job like each model's, and check the node that it gets.
    """
    if Path("profiles/default").exists():
        yield Diagnosis("FAIL", "SLURM", "profiles/default overrides any --profile: remove it")
    if not shutil.which("sbatch"):
        yield Diagnosis("FAIL" if on_nodes else "skip", "SLURM", "sbatch was not found here")
        return
    try:
        settings = slurm("scontrol", "show", "config")
    except SlurmError as error:
        yield Diagnosis("FAIL", "SLURM", str(error))
        return
    site = Site.read(profile)
    age = re.search(r"MinJobAge\s*= (\d+)", settings)
    if age and site.profile.get("slurm-status-command") == "squeue":
        enough = not 0 < int(age[1]) <= _MIN_JOB_AGE
        yield judged(enough, "SLURM", f"MinJobAge is {age[1]} s; squeue needs over {_MIN_JOB_AGE}")
    yield _try("jobs with no GPU", site, site.resources("", {"mem_mb": 16000, "runtime": 120}))
    attempts = 1 + site.profile.get("retries", 0)
    nodes: dict[tuple[str, tuple[str, ...]], None] = {}
    for (rule, model), minutes in _longest_jobs(study, jobs).items():
        first = site.resources(rule, _size(study, model, minutes, 1))
        last = site.resources(rule, _size(study, model, minutes, attempts))
        subject = f"{rule} of {model}"
        found = _try(subject, site, first)
        yield found
        if found.level != "ok":
            continue
        cap = capped_minutes(first)
        if cap and cap < minutes:
            detail = f"{subject} may take {minutes} minutes, split into jobs of {cap} minutes"
            yield Diagnosis("note", "SLURM", detail)
        retried = _try(subject, site, last)
        if retried.level != "ok":
            yield Diagnosis("note", "SLURM", f"on its last retry, {retried.detail}")
        nodes[model, tuple(site.options({**first, "runtime": _NODE_CHECK_MINUTES}))] = None
    if on_nodes:
        for model, options in nodes:
            yield from _on_a_node(Needs.of(study, model), options)
    elif nodes:
        yield Diagnosis("skip", "compute node", "add --node to check its GPUs, driver and compiler")


def _longest_jobs(study: Study, jobs: Jobs) -> dict[tuple[str, str], int]:
    """Return the time limit in minutes of the longest pack, by rule and model."""
    longest: dict[tuple[str, str], int] = {}
    for indices in plan_packs(study, Costs(study), jobs):
        rule, first = jobs[indices[0]]
        model = first[budgets.MODEL_RULES[rule]]
        limits = [budgets.time_limit(study, *jobs[index]) for index in indices]
        minutes = budgets.pack_limit(study, model, limits)
        longest[rule, model] = max(longest.get((rule, model), 0), minutes)
    return longest


def _size(study: Study, model: str, minutes: int, attempt: int) -> Resources:
    entry = study.config.entry(model)
    return {
        "gpu": entry.gpus,
        "cpus_per_task": entry.cpus,
        "mem_mb": budgets.grown_memory(1000 * entry.memory_gb, attempt),
        "runtime": budgets.grown_time(minutes, attempt),
    }


def _try(subject: str, site: Site, resources: Resources) -> Diagnosis:
    options = site.options(resources)
    asked = f"{subject} ({' '.join(options)})"
    try:
        slurm("sbatch", "--test-only", *options, "--wrap=true")
    except SlurmError as error:
        return Diagnosis("FAIL", "SLURM", f"{asked} is refused: {error}")
    return Diagnosis("ok", "SLURM", f"{asked} is accepted")


def _on_a_node(needs: Needs, options: tuple[str, ...]) -> list[Diagnosis]:
    """Run the node check through srun. It waits in the queue, as the model's jobs will."""
    command = (sys.executable, "-P", "-m", "frr.doctor.node", needs.model_dump_json())
    try:
        printed = slurm("srun", "--job-name=frr-doctor", *options, *command)
    except SlurmError as error:
        return [Diagnosis("FAIL", needs.name, f"frr does not start on a compute node: {error}")]
    # The cluster's prolog script may print other lines.
    return FINDINGS.validate_json(next(x for x in printed.splitlines() if x.startswith("[[")))
