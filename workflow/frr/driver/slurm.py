"""What frr changes in Snakemake's SLURM plugin, so that a run outlasts all that a queue does.

Every driver of a study gives its jobs one name, and each job's comment says what it makes and
from which settings, or names its pack. So the queue tells a new driver which jobs to take over.
"""

import asyncio
import re
import shlex
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from frr.cluster.queue import QueuedJob, SlurmError, cancel, live_jobs, own_jobs, study_label
from frr.cluster.site import capped_minutes
from frr.driver.packing import running_pack
from frr.driver.rules import options_of, output_key, results_of, settings_key, study_of
from frr.jobs.log import JobStatus, read_status
from frr.jobs.packs import PACK_VARIABLE, Pack
from frr.study.budgets import MODEL_RULES
from frr.study.layout import fill

Original = Callable[..., Any]
_MAKES = re.compile(r":frr:(\w+):(\w+)$")
_OTHER_CLUSTER = ("cluster", "clusters", "slurm_cluster")


def _name_and_find_orphans(original: Original, executor: Any, **options: Any) -> None:
    original(executor, **options)
    results = results_of(executor.workflow)
    prefix = executor.workflow.executor_settings.jobname_prefix
    executor.run_uuid = "_".join(filter(None, (prefix, study_label(results))))
    executor.logger.info(f"The study's SLURM jobs are named {executor.run_uuid}")
    executor.frr_stuck, executor.frr_live, executor.frr_reported = set(), set(), set()
    executor.frr_orphans, executor.frr_orphan_packs = {}, {}
    # An array's tasks share one comment.
    for job in (job for job in live_jobs(results) if job.is_at_work and job.number.isdigit()):
        if not (makes := _MAKES.search(job.comment)):
            continue
        pack, keys = None, [makes[1]]
        if makes[1] == "pack":
            pack = Path(fill(study_of(executor.workflow).layout.pack, pack=makes[2]))
            keys = [one.output_key for one in Pack.read(pack).jobs] if pack.exists() else []
        executor.frr_orphans |= dict.fromkeys(keys, job)
        executor.frr_orphan_packs |= dict.fromkeys(keys, pack)


def _makes(job: Any) -> str:
    """The end of the comment of a stage's job. Any other's settings are not known."""
    if job.is_group() or not options_of(job):
        return ""
    pack = running_pack(job)
    return f":frr:pack:{pack.path.stem}" if pack else f":frr:{output_key(job)}:{settings_key(job)}"


def _within_the_sites_limits(
    original: Original, job: Any, params: Mapping[str, Any], **options: Any
) -> str:
    described = {**params, "comment_str": params["comment_str"] + _makes(job)}
    call, resources = str(original(job, described, **options)), dict(job.resources.items())
    if params["partition"]:
        resources["slurm_partition"] = shlex.split(params["partition"])[-1]
    if pack := running_pack(job):
        call = f"{PACK_VARIABLE}={shlex.quote(str(pack.path))} {call}"
        resources["runtime"] = pack.minutes
    # sbatch keeps the last of two options.
    if minutes := resources.get("runtime"):
        call += f" --time={minutes if _is_elsewhere(job) else capped_minutes(resources)}"
    if qos := resources.get("slurm_qos"):
        call += f" --qos={shlex.quote(str(qos))}"
    return call


def _adopt_or_submit(original: Original, executor: Any, job: Any) -> None:
    try:
        orphan = executor.frr_orphans.pop(output_key(job), None)
        if orphan and _still_serves(executor, job, orphan):
            executor.logger.info(f"Job {job.jobid} is already SLURM job {orphan.number}.")
            folder = executor.slurm_logdir / f"rule_{job.name}" / plugin.get_job_wildcards(job)
            log = {"slurm_logfile": folder / f"{orphan.number}.log"}
            executor.report_job_submission(SubmittedJobInfo(job, orphan.number, log))
            return
        cancel([orphan] if orphan else [])
        original(executor, job)
    except Exception as error:  # It would end in a thread that nobody waits for.
        executor.report_job_error(SubmittedJobInfo(job), msg=f"It was not submitted: {error}. ")


def _still_serves(executor: Any, job: Any, orphan: QueuedJob) -> bool:
    """Whether an earlier driver's job has this one's settings and inputs."""
    dag = executor.workflow.dag
    remade = any(map(dag.finished, dag.job_dependencies(job)))
    return orphan.name == executor.run_uuid and orphan.comment.endswith(_makes(job)) and not remade


async def _notice_every_end(
    original: Original, executor: Any, active: Sequence[Any]
) -> AsyncIterator[Any]:
    """The plugin waits for ever for a job that was preempted, or that SLURM has forgotten.

    And when its own query fails, as `sacct` does with no database, it loses every job.
    """
    queue: Mapping[str, QueuedJob] = {}
    try:
        queue = own_jobs() if active else {}
    except SlurmError as error:
        executor.logger.debug(str(error))
        executor.frr_live, left = set(), list(active)
    else:
        executor.frr_live = {number for number, queued in queue.items() if queued.is_live}
        left = [one for one in active if not await _settled(executor, one, queue)]
    kept = {submitted.external_jobid async for submitted in original(executor, left)}
    for submitted in (one for one in left if one.external_jobid not in executor.frr_reported):
        queued = queue.get(submitted.external_jobid)
        if submitted.external_jobid not in kept and queued and queued.state == "COMPLETED":
            executor.report_job_success(submitted)
        else:
            yield submitted


def _note_report(
    original: Original, executor: Any, job_info: Any, *rest: Any, **options: Any
) -> None:
    executor.frr_reported.add(job_info.external_jobid)
    original(executor, job_info, *rest, **options)


def _report_unless_just_live(
    original: Original, executor: Any, job_info: Any, *rest: Any, **options: Any
) -> None:
    """The plugin asks after frr does. A job that ended in between waits for `_settled`."""
    if job_info.external_jobid not in executor.frr_live:
        _note_report(original, executor, job_info, *rest, **options)


async def _settled(executor: Any, submitted: Any, queue: Mapping[str, QueuedJob]) -> bool:
    """Deals with a job that has ended, unless the plugin does so well."""
    job, number = submitted.job, submitted.external_jobid
    queued = queue.get(number)
    if queued and queued.is_stuck and number not in executor.frr_stuck:
        executor.frr_stuck.add(number)
        executor.logger.warning(f"SLURM job {number} will not start by itself: {queued.reason}")
    if queued and (queued.is_live or queued.state in ("COMPLETED", "NODE_FAIL")):
        return False
    if not queued and (_is_elsewhere(job) or not _makes(job)):
        return False
    state = queued.state if queued else "forgotten by SLURM"
    pack = running_pack(job)
    logs = [one.log for one in pack.jobs.values()] if pack else list(job.log) if _makes(job) else []
    begun = [status for log in logs if (status := read_status(Path(log), number))]
    # A pack works on one job at a time, and stops at the first that it cannot end.
    last = next((one for one in begun if one.event not in ("finished", "refused")), None)
    if not queued and begun and not last and (pack or begun[0].event == "finished"):
        executor.report_job_success(submitted)
    elif goes_on_free(job.name, queued, last, any(one.event == "finished" for one in begun)):
        executor.logger.info(f"SLURM job {number} is {state}, and goes on in a new one.")
        await asyncio.to_thread(executor.run_job, job)
    else:
        own = [str(submitted.aux["slurm_logfile"])]
        executor.report_job_error(submitted, msg=f"SLURM job {number} is {state}. ", aux_logs=own)
    return True


def goes_on_free(
    rule: str, ended: QueuedJob | None, last: JobStatus | None, finished_any: bool = False
) -> bool:
    """Whether a job is submitted again at no cost to its retries. `last` is of this attempt.

    One that ran out of time must have finished a job or added to a journal, or it would never end.
    """
    if ended and ended.state != "TIMEOUT":
        return ended.state == "PREEMPTED"
    out_of_time = ended is not None or (last is not None and last.event == "stopped")
    advanced = finished_any or (last is not None and last.has_advanced)
    return out_of_time and rule in MODEL_RULES and advanced


def _is_elsewhere(job: Any) -> bool:
    return any(map(job.resources.get, _OTHER_CLUSTER))


OVERRIDES: dict[tuple[Any, str], Callable[..., Any]] = {
    (plugin.Executor, "__post_init__"): _name_and_find_orphans,
    (plugin, "get_submit_command"): _within_the_sites_limits,
    (plugin.Executor, "run_job"): _adopt_or_submit,
    (plugin.Executor, "check_active_jobs"): _notice_every_end,
    (plugin.Executor, "report_job_success"): _note_report,
    (plugin.Executor, "report_job_error"): _report_unless_just_live,
}
"""What is still to be installed. tests/slurm_suite runs each on a real queue."""
