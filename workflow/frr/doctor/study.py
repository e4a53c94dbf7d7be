"""Check a study's disk space, its models and their GPU memory."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from frr.doctor.entry import check_entry
from frr.doctor.findings import Diagnosis, judged
from frr.errors import InputError
from frr.forecast.costs import Costs
from frr.forecast.limits import gpu_fit
from frr.models.fetching import read_model
from frr.models.registry import EndpointEntry
from frr.study.engines import engine_warnings
from frr.study.layout import fill
from frr.study.preflight import family_warnings
from frr.study.study import Study

Jobs = Sequence[tuple[str, Mapping[str, str]]]
"""The rule and wildcards of each job that is still to run."""


def check_disk(study: Study, jobs: Jobs) -> Iterator[Diagnosis]:
    """Check that the disk has room for the results of these jobs."""
    costs = Costs(study)
    needed = sum(costs.of(*job).bytes for job in jobs)
    folder = next(p for p in (study.results, study.results.parent, Path()) if p.exists())
    free = shutil.disk_usage(folder).free
    detail = f"results need about {needed / 1e9:,.1f} GB more, and {free / 1e9:,.1f} GB are free"
    yield judged(needed < free, "disk", f"{detail} (quotas and model downloads are not counted)")


def check_models(study: Study) -> Iterator[Diagnosis]:
    """Check each model's entry and weights, or its API key, and that it fits on its GPUs."""
    for name in (use.name for use in study.config.models):
        entry = study.config.registry[name]
        if not isinstance(entry, EndpointEntry):
            yield from check_entry(name, entry)
            yield _check_weights(name, Path(fill(study.layout.model, model=name)))
        elif variable := entry.key_variable:
            found = bool(os.environ.get(variable))
            yield judged(
                found, name, f"its API key, {variable}, is {'set' if found else 'not set'}"
            )
    for warning in (*family_warnings(study), *engine_warnings(study)):
        yield Diagnosis("note", "engine", warning)
    for row in gpu_fit(study):
        detail = f"weights and KV cache fit on {row['gpus']} GPU(s): {row['fits']}"
        if "full_traces" in row:
            yield judged(row["full_traces"] > 0, row["model"], detail)
        else:
            yield Diagnosis("skip", row["model"], detail)


def _check_weights(name: str, fetched: Path) -> Diagnosis:
    """Check the names and shapes of a model's weights, as its first job will."""
    if not fetched.exists():
        return Diagnosis("skip", name, "run `snakemake fetch` first to check the model's weights")
    from transformers.utils.logging import disable_progress_bar

    from frr.engines.hf.weights import check_weights

    disable_progress_bar()
    try:
        is_checked = check_weights(read_model(fetched).files())
    except InputError as error:
        return Diagnosis("FAIL", name, str(error))
    if not is_checked:
        return Diagnosis("skip", name, "only a job can check the weights of this architecture")
    return Diagnosis("ok", name, "its weights match its config.json")
