"""Makes Snakemake go by fingerprints, and leave a job's outputs to the job.

Snakemake goes by file times and by its records in `.snakemake/`. So it reruns a copied study, and
misses a changed setting once those records are lost. It offers no hook for this decision, so this
file replaces parts of it. Jobs of other rules keep its own behaviour.
"""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import snakemake.api  # noqa: F401  # First, since Snakemake's modules import each other in a ring.
from snakemake import report
from snakemake.dag import DAG
from snakemake.exceptions import WorkflowError
from snakemake.io import _IOFile
from snakemake.jobs import Job
from snakemake.logging import logger
from snakemake.persistence import PersistenceBase

from frr.driver import packing, slurm
from frr.driver.audit import Audit, Fault
from frr.driver.locks import lock_with_owner
from frr.driver.rules import options_of
from frr.errors import InputError
from frr.jobs.log import mark, read_status

Replacement = Callable[..., Any]
"""Takes the original function, and then its arguments."""
_LISTED_FAULTS = 5
_is_file = cache(os.path.isfile)


def install() -> None:
    """Puts each override of Snakemake and of its SLURM plugin in place, once."""
    while table := OVERRIDES or packing.OVERRIDES or slurm.OVERRIDES:
        (owner, name), replacement = table.popitem()
        member = getattr(owner, name)
        ours = partial(replacement, getattr(member, "fget", member))
        setattr(owner, name, property(ours) if isinstance(member, property) else _as_method(ours))


def built_graph(loaded: Any) -> Any:
    """The graph of a workflow from Snakemake's API, which has no public way to give it."""
    workflow = loaded._workflow
    workflow._prepare_dag(forceall=False, ignore_incomplete=False, lock_warn_only=True, nolock=True)
    workflow._build_dag()
    return workflow.dag


def confirm_fresh(dag: Any, advice: str) -> None:
    """Fails if any stored result of the graph is stale."""
    if faults := _faults(dag):
        raise WorkflowError(f"{_listed(faults)}\n{advice}")


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **options: function(*arguments, **options)


def _for_stages(ours: Callable[[Any], Any], when: Callable[[Any], bool] = bool) -> Replacement:
    """Replaces a method whose object or argument is a job, for the jobs of frr's stages alone."""

    def either(original: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        job = next((one for one in arguments if isinstance(one, Job)), None)
        if job is not None and options_of(job) and when(job):
            return ours(job)
        return original(*arguments, **options)

    return either


async def _awaitable(value: Any) -> Any:
    return value


async def _force_stale_results(original: Callable[..., Any], dag: Any) -> None:
    await original(dag)
    if dag.workflow.is_main_process and not dag.workflow.dag_settings.forceall:
        if faults := _faults(dag):
            logger.warning(f"These results will be made again:\n{_listed(faults)}")
        for job, _, alone in faults:
            if alone and all(Path(path).exists() for path in job.input):
                vars(dag).setdefault("repairs", set()).add(job)
            else:
                dag.forcefiles.update(job.output)


async def _add_repairs(original: Callable[..., Any], dag: Any, **options: Any) -> None:
    """Adds jobs to those that must run. Forcing them would rerun all that follows from them."""
    wanted = vars(dag).get("repairs", ())
    repairs = [job for job in wanted if job in dag.jobs and not dag.finished(job)]
    for job in repairs:
        dag.reason(job).clear()
    await original(dag, **options)
    if repairs:
        for job in repairs:
            dag.reason(job).forced = True
        dag._needrun.update(repairs)
        for job in dag._needrun:
            dag._n_until_ready[job] = len(dag._needrun.intersection(dag.job_dependencies(job)))
        dag._len = len(dag._finished | dag._needrun)


async def _report_if_fresh(original: Callable[..., Any], dag: Any, *arguments: Any) -> None:
    confirm_fresh(dag, "Bring the study up to date before you make a report of it.")
    await original(dag, *arguments)


def _keep_braces(original: Callable[..., Any], file: Any, wildcards: Any) -> Any:
    """Snakemake fills in wildcards even in the paths that an input function gives."""
    is_real = not file.is_callable() and "{" in file and _is_file(str(file))
    return file if is_real else original(file, wildcards)


def _faults(dag: Any) -> list[Fault]:
    try:
        return sorted(Audit(dag.jobs).faults(), key=lambda fault: fault.rank)
    except InputError as error:
        raise WorkflowError(str(error)) from None


def _listed(faults: list[Fault]) -> str:
    more = [f"and {len(faults) - _LISTED_FAULTS} more"] if len(faults) > _LISTED_FAULTS else []
    return "\n".join(
        f"  {line}" for line in [*(one.reason for one in faults[:_LISTED_FAULTS]), *more]
    )


def _last_event(job: Any) -> str | None:
    return status.event if (status := read_status(Path(job.log[0]))) else None


async def _note_failure(job: Any) -> None:
    if _last_event(job) == "started":
        mark(Path(job.log[0]), "killed", "it ended with no word, as when memory runs out")


OVERRIDES: dict[tuple[Any, str], Replacement] = {
    # Fingerprints decide what is stale.
    (DAG, "check_incomplete"): _force_stale_results,
    (DAG, "update_needrun"): _add_repairs,
    (report, "auto_report"): _report_if_fresh,
    # File times and the records in `.snakemake/` do not.
    (Job, "output_mintime"): _for_stages(lambda _: _awaitable(None)),
    (PersistenceBase, "incomplete"): _for_stages(lambda _: _awaitable([])),
    (PersistenceBase, "has_metadata"): _for_stages(lambda _: True),
    (PersistenceBase, "has_outdated_metadata"): _for_stages(lambda _: False),
    (PersistenceBase, "params_changed"): _for_stages(lambda _: False),
    (PersistenceBase, "input_changed"): _for_stages(lambda _: ()),
    (PersistenceBase, "code_changed"): _for_stages(lambda _: ()),
    (PersistenceBase, "software_stack_changed"): _for_stages(lambda _: ()),
    # A result is whole or absent, so it is never deleted. A dump that is made again copies from
    # the old one, a duplicate job must not delete a finished result, and attempts share a log.
    (Job, "remove_existing_output"): _for_stages(lambda _: _awaitable(None)),
    (Job, "cleanup"): _for_stages(_note_failure),
    # Another attempt would not mend bad input.
    (Job, "restart_times"): _for_stages(lambda _: 0, lambda job: _last_event(job) == "refused"),
    # A dead run needs no `--unlock`.
    (PersistenceBase, "lock"): lock_with_owner,
    # A user's file may be called `my {traces}.jsonl`.
    (_IOFile, "apply_wildcards"): _keep_braces,
}
"""What is still to be installed. test_overrides.py shows what goes wrong without each."""
