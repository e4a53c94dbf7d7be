"""Complete the registry for models that are given by a Hugging Face id or a partial entry."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from frr.base import Name
from frr.errors import InputError
from frr.models.gpus import GPUS
from frr.models.registry import Source
from frr.models.settings import EngineSettings
from frr.study.layout import Layout, fill, results_folder


class _Needed(BaseModel):
    """The settings that are needed before the whole study can be validated."""

    study: Name
    models: list[str | dict[str, Any]]
    registry: dict[str, dict[str, Any]]
    engine: EngineSettings = EngineSettings()


def with_whole_entries(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings with a name and a complete registry entry for each model of the study.

    An entry that gives both `layers` and `context` counts as complete, and is left as it is.
    """
    try:
        needed = _Needed.model_validate(settings)
    except ValidationError:
        return dict(settings)  # Validating against `Config` gives a better message.
    registry, models = needed.registry, []
    for given in needed.models:
        use = {"name": given} if isinstance(given, str) else given
        name = source = str(use.get("name"))
        if "/" in source:
            name = source.rstrip("/").rpartition("/")[2]
            registry[name] = {"source": source, **registry.get(name, {})}
            if registry[name]["source"] != source:
                raise InputError(
                    f"models: {source} would be called {name}, which is taken. Give it an entry "
                    "under `registry`, with another name and this `source`."
                )
            use = use | {"name": name}
        models.append(use)
        if _is_partial(registry.get(name, {})):
            registry[name] = _completed(registry[name], name, needed)
    used = {str(use.get("name")) for use in models}
    kept = {name: one for name, one in registry.items() if name in used or not _is_partial(one)}
    return {**settings, "models": models, "registry": kept}


def _is_partial(entry: Mapping[str, Any]) -> bool:
    return (
        "source" in entry and "endpoint" not in entry and not entry.keys() >= {"layers", "context"}
    )


def _completed(entry: Mapping[str, Any], name: str, needed: _Needed) -> dict[str, Any]:
    from frr.models.description import described

    source = Source.model_validate({key: entry[key] for key in Source.model_fields if key in entry})
    stored = Path(fill(Layout(results_folder(needed.study)).description, model=name))
    try:
        return described(entry, source, stored, GPUS[needed.engine.gpu_model].gigabytes)
    except InputError as error:
        raise InputError(f"models.{name}: {error}") from error
