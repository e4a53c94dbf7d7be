"""Check which engine each model runs on, where its settings leave the choice to the machine."""

from collections.abc import Iterator

from frr.errors import InputError
from frr.running.engine_choice import MIXED_ENGINES, earlier_choices, fallback_warning
from frr.study.study import Study


def check_one_engine(study: Study) -> None:
    """Raise InputError if some model's stored results mix engines or number formats.

    This stops a study before any job starts. Stages that pool results check their own inputs again
    with `engine_of`, since other jobs may have written those in the meantime.
    """
    for model in (use.name for use in study.config.readers):
        choices = earlier_choices(study.model_job(model), study.hardware(model))
        used = list(dict.fromkeys(map(str, choices)))
        if len(used) > 1:
            raise InputError(f"{model}: its results mix {' and '.join(used)}. {MIXED_ENGINES}")


def engine_warnings(study: Study, jobs_run_here: bool = True) -> Iterator[str]:
    """Yield a warning for each model for which `auto` chooses the slow engine.

    Args:
        jobs_run_here: Whether jobs run in this environment. If not, its packages say nothing about
            their engine, so there is no warning.
    """
    if not jobs_run_here:
        return
    limit = study.config.decoding.max_tokens
    for model in (use.name for use in study.config.readers):
        if warning := fallback_warning(study.model_job(model), study.hardware(model), limit):
            yield f"{model}: {warning}"
