"""An executor plug-in that extends Snakemake's SLURM one, so that a run outlasts a queue's upsets.

Every driver of a study gives its jobs one name, and each job's comment says what it makes and
from which settings, or names its pack. So the queue tells a new driver which jobs to take over.
"""

import asyncio
import re
import shlex
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake.iocontainers import ResourceList
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from frr.cluster.queue import QueuedJob, SlurmError, cancel, live_jobs, own_jobs, study_label
from frr.cluster.site import capped_minutes
from frr.driver.packing import running_pack
from frr.driver.rules import options_of, output_key, settings_key, study_of
from frr.jobs.log import JobStatus, read_status
from frr.jobs.packs import PACK_VARIABLE, Pack
from frr.study.budgets import MODEL_RULES
from frr.study.layout import fill

# Snakemake looks for these two names, and for `Executor`, in a plug-in's module.
ExecutorSettings, common_settings = plugin.ExecutorSettings, plugin.common_settings

_COMMENT_ENDING = re.compile(r":frr:(\w+):(\w+)$")
_OTHER_CLUSTER = ("cluster", "clusters", "slurm_cluster")


def register() -> None:
    """Make `executor: slurm` mean this plug-in, so that profiles and SLURM's flags still apply."""
    ExecutorPluginRegistry().register_plugin(plugin.__name__, sys.modules[__name__])


@dataclass
class _AdjustedJob:
    """A job with other resources, from which the base class writes its `sbatch` command."""

    original: Any
    resources: Any

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)


class Executor(plugin.Executor):  # type: ignore[misc]
    """Takes over an earlier driver's jobs, keeps to the site's limits, and notices every end."""

    def __post_init__(self, test_mode: bool = False) -> None:
        super().__post_init__(test_mode)
        study = study_of(self.workflow)
        prefix = self.workflow.executor_settings.jobname_prefix
        self.run_uuid = "_".join(filter(None, (prefix, study_label(study.results))))
        self.logger.info(f"The study's SLURM jobs are named {self.run_uuid}")
        # Each of these holds the numbers of SLURM jobs.
        self._stuck: set[str] = set()
        self._live: set[str] = set()
        self._reported: set[str] = set()
        self._orphans: dict[str, QueuedJob] = {}
        """The jobs that an earlier driver left in the queue, by the key of their outputs."""
        self.orphan_packs: dict[str, Path | None] = {}
        """The file of the pack that each of those jobs belongs to, by the same key."""
        for job in live_jobs(study.results):
            ending = _COMMENT_ENDING.search(job.comment)
            # The tasks of an array, whose numbers are not plain digits, share one comment.
            if not (ending and job.is_at_work and job.number.isdigit()):
                continue
            pack, keys = None, [ending[1]]
            if ending[1] == "pack":
                pack = Path(fill(study.layout.pack, pack=ending[2]))
                keys = [one.output_key for one in Pack.read(pack).jobs] if pack.exists() else []
            self._orphans |= dict.fromkeys(keys, job)
            self.orphan_packs |= dict.fromkeys(keys, pack)

    def run_job(self, job: Any) -> None:
        """Take over the job if an earlier driver has submitted it, and otherwise submit it."""
        try:
            orphan = self._orphans.pop(output_key(job), None)
            if orphan and self._still_serves(job, orphan):
                self.logger.info(f"Job {job.jobid} is already SLURM job {orphan.number}.")
                folder = self.slurm_logdir / f"rule_{job.name}" / plugin.get_job_wildcards(job)
                log = {"slurm_logfile": folder / f"{orphan.number}.log"}
                self.report_job_submission(SubmittedJobInfo(job, orphan.number, log))
                return
            cancel([orphan] if orphan else [])
            super().run_job(self._within_site_limits(job))
        except Exception as error:  # It would end in a thread that nobody waits for.
            self.report_job_error(SubmittedJobInfo(job), msg=f"It was not submitted: {error}. ")

    def run_array_jobs(self, jobs: Sequence[Any]) -> None:
        """Submit an array. The base class escapes nothing there, so odd names go one by one."""
        if not any(re.search(r'["$`\\]', self._command(job)) for job in jobs):
            super().run_array_jobs(list(map(self._within_site_limits, jobs)))
            return
        for job in jobs:
            self.run_job(job)

    def get_partition_arg(self, job: Any) -> str:
        """Add frr's comment. It follows the base class's own, and sbatch keeps the last of two."""
        partition, job = str(super().get_partition_arg(job)), _unadjusted(job)
        ending = _comment_ending(job)
        comment = f"rule_{job.name}_wildcards_{plugin.get_job_wildcards(job)}{ending}"
        return f"{partition} --comment {shlex.quote(comment)}" if ending else partition

    def get_job_exec_prefix(self, job: Any) -> str:
        prefix = str(super().get_job_exec_prefix(job))
        pack = running_pack(job)
        export = f"export {PACK_VARIABLE}={shlex.quote(str(pack.path))}" if pack else ""
        return " && ".join(filter(None, (prefix, export)))

    def format_job_exec(self, job: Any) -> str:
        """Escape the command for `--wrap="..."`, where the base class escapes only the quotes."""
        if self.workflow.executor_settings.pass_command_as_script:
            return self._command(job)
        return re.sub(r"([$`\\])", r"\\\1", self._command(job))

    def _command(self, job: Any) -> str:
        return str(super().format_job_exec(_unadjusted(job)))

    def report_job_submission(self, job_info: Any, *rest: Any, **options: Any) -> None:
        job_info.job = _unadjusted(job_info.job)
        super().report_job_submission(job_info, *rest, **options)

    def report_job_success(self, job_info: Any) -> None:
        self._reported.add(job_info.external_jobid)
        super().report_job_success(job_info)

    def report_job_error(self, job_info: Any, *rest: Any, **options: Any) -> None:
        # The base class asks the queue after frr does. A job that ended in between waits for the
        # next round, which may submit it again at no cost.
        if job_info.external_jobid not in self._live:
            job_info.job = _unadjusted(job_info.job)
            self._reported.add(job_info.external_jobid)
            super().report_job_error(job_info, *rest, **options)

    async def check_active_jobs(self, active_jobs: Sequence[Any]) -> AsyncIterator[Any]:
        """Report the jobs that have ended, and yield the others.

        The base class waits for ever for a job that was preempted, or that SLURM has forgotten.
        And when its own query fails, as `sacct` does with no database, it loses every job.
        """
        queue: Mapping[str, QueuedJob] = {}
        try:
            queue = own_jobs() if active_jobs else {}
        except SlurmError as error:
            self.logger.debug(str(error))
            self._live, left = set(), list(active_jobs)
        else:
            self._live = {number for number, queued in queue.items() if queued.is_live}
            left = [one for one in active_jobs if not await self._handle_end(one, queue)]
        kept = {one.external_jobid async for one in super().check_active_jobs(left)}
        for submitted in (one for one in left if one.external_jobid not in self._reported):
            queued = queue.get(submitted.external_jobid)
            if submitted.external_jobid not in kept and queued and queued.state == "COMPLETED":
                self.report_job_success(submitted)
            else:
                yield submitted

    def _within_site_limits(self, job: Any) -> _AdjustedJob:
        """Return the job with its pack's time limit, capped as the site and partition demand."""
        resources = dict(job.resources.items())
        if pack := running_pack(job):
            resources["runtime"] = pack.minutes
        if resources.get("runtime") and not _is_elsewhere(job):
            partition = shlex.split(super().get_partition_arg(job))
            chosen = {"slurm_partition": partition[-1]} if partition else {}
            resources["runtime"] = capped_minutes(resources | chosen)
        if qos := resources.get("slurm_qos"):
            resources["qos"] = qos
        return _AdjustedJob(job, ResourceList(fromdict=resources))

    def _still_serves(self, job: Any, orphan: QueuedJob) -> bool:
        """Whether an earlier driver's job has the same settings and inputs as this one."""
        dag = self.workflow.dag
        has_new_inputs = any(map(dag.finished, dag.job_dependencies(job)))
        is_same = orphan.name == self.run_uuid and orphan.comment.endswith(_comment_ending(job))
        return is_same and not has_new_inputs

    async def _handle_end(self, submitted: Any, queue: Mapping[str, QueuedJob]) -> bool:
        """Deal with a job that has ended. Return False if it is left to the base class."""
        job, number = submitted.job, submitted.external_jobid
        queued = queue.get(number)
        if queued and queued.is_stuck and number not in self._stuck:
            self._stuck.add(number)
            self.logger.warning(f"SLURM job {number} will not start by itself: {queued.reason}")
        if queued and (queued.is_live or queued.state in ("COMPLETED", "NODE_FAIL")):
            return False
        is_stage = bool(_comment_ending(job))
        if not queued and (_is_elsewhere(job) or not is_stage):
            return False
        state = queued.state if queued else "forgotten by SLURM"
        pack = running_pack(job)
        logs = [one.log for one in pack.jobs.values()] if pack else job.log if is_stage else []
        begun = [status for log in logs if (status := read_status(Path(log), number))]
        # A pack works on one job at a time, and stops at the first that it cannot end.
        last = next((one for one in begun if one.event not in ("finished", "refused")), None)
        if not queued and begun and not last and (pack or begun[0].event == "finished"):
            self.report_job_success(submitted)
        elif goes_on_free(job.name, queued, last, any(one.event == "finished" for one in begun)):
            self.logger.info(f"SLURM job {number} is {state}, and goes on in a new one.")
            await asyncio.to_thread(self.run_job, job)
        else:
            own = [str(submitted.aux["slurm_logfile"])]
            self.report_job_error(submitted, msg=f"SLURM job {number} is {state}. ", aux_logs=own)
        return True


def _unadjusted(job: Any) -> Any:
    return job.original if isinstance(job, _AdjustedJob) else job


def _comment_ending(job: Any) -> str:
    """Return what a job's comment says it makes, or "" if the job is not one of frr's stages."""
    if job.is_group() or not options_of(job):
        return ""
    pack = running_pack(job)
    return f":frr:pack:{pack.path.stem}" if pack else f":frr:{output_key(job)}:{settings_key(job)}"


def goes_on_free(
    rule: str, ended: QueuedJob | None, last: JobStatus | None, finished_any: bool = False
) -> bool:
    """Whether a job that has ended is submitted again without using a retry.

    A job that ran out of time must have made progress, or it would be submitted for ever.

    Args:
        rule: The name of the job's rule.
        ended: The job's entry in the queue, or None if SLURM has forgotten it.
        last: The last thing that this attempt wrote to its log.
        finished_any: Whether this attempt finished any job of its pack.
    """
    if ended and ended.state != "TIMEOUT":
        return ended.state == "PREEMPTED"
    out_of_time = ended is not None or (last is not None and last.event == "stopped")
    advanced = finished_any or (last is not None and last.has_advanced)
    return out_of_time and rule in MODEL_RULES and advanced


def _is_elsewhere(job: Any) -> bool:
    return any(map(job.resources.get, _OTHER_CLUSTER))
