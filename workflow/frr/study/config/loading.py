"""Load study files into a checked configuration."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from frr.base import describe_invalid
from frr.errors import InputError
from frr.inputs.files import read_yaml_mapping
from frr.study.catalogue import Catalogue
from frr.study.config.checks import find_faults
from frr.study.config.credentials import credential_faults, with_public_urls
from frr.study.config.model_ids import with_whole_entries
from frr.study.config.schema import Config


class _PluginList(BaseModel):
    plugins: tuple[str, ...] = ()


def load_config(
    files: Sequence[Path], registry: Path, overrides: Mapping[str, Any] | None = None
) -> Config:
    """Merge the study files and check the result. Raise InputError with the faults, if any.

    Args:
        files: The study files. Later ones override earlier ones, key by key.
        registry: The file of built-in registry entries.
        overrides: Settings that override those of all the files.
    """
    settings: dict[str, Any] = {"registry": read_yaml_mapping(registry)}
    for layer in (*map(read_yaml_mapping, files), overrides or {}):
        settings = _merge(settings, layer)
    settings = with_public_urls(settings)
    try:
        # Plug-ins come first, since a probe gives the defaults of its experiments.
        catalogue = Catalogue(_PluginList.model_validate(settings).plugins)
        config = Config.model_validate(with_whole_entries(settings), context=catalogue)
        faults = "\n".join([*find_faults(config, catalogue), *credential_faults(config)])
    except ValidationError as error:
        faults = describe_invalid(error)
    if faults:
        raise InputError(f"the settings in {', '.join(map(str, files))} are not valid:\n{faults}")
    return config


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_mappings = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merge(base[key], value) if both_mappings else value
    return merged
