"""Which engine each of a study's models runs on, where its settings leave that to the machine."""

from collections.abc import Iterator

from frr.errors import InputError
from frr.running.engine_choice import MIXED_ENGINES, earlier_choices, fallback_warning
from frr.study.study import Study


def engines_used(study: Study, model: str) -> list[str]:
    """Those behind the model's stored results. Empty if its settings allow only one."""
    choices = earlier_choices(study.model_job(model), study.hardware(model))
    return list(dict.fromkeys(map(str, choices)))


def check_one_engine(study: Study) -> None:
    """Refuse a study in which some model's stored results mix engines or number formats."""
    for model in (use.name for use in study.config.readers):
        if len(used := engines_used(study, model)) > 1:
            raise InputError(f"{model}: its results mix {' and '.join(used)}. {MIXED_ENGINES}")


def engine_warnings(study: Study, jobs_run_here: bool = True) -> Iterator[str]:
    """A line for each model that `auto` gives the slow engine."""
    for model in (use.name for use in study.config.readers):
        job, limit = (
            (study.model_job(model), study.hardware(model)),
            study.config.decoding.max_tokens,
        )
        if jobs_run_here and (warning := fallback_warning(*job, limit)):
            yield f"{model}: {warning}"
