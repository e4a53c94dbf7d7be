"""Whether a registry entry agrees with its model's own files. No weights are downloaded."""

from collections.abc import Iterator, Mapping
from typing import Any

from frr import limits
from frr.doctor.findings import Diagnosis, judged
from frr.errors import InputError
from frr.inputs.files import read_text
from frr.models.description import CLOSING_TAG, kv_width_of
from frr.models.fetching import checked_config, description_folder, width_of
from frr.models.registry import ModelEntry


def check_entry(name: str, entry: ModelEntry) -> Iterator[Diagnosis]:
    try:
        config = checked_config(entry, folder := description_folder(entry))
    except InputError as error:
        yield Diagnosis("FAIL", name, str(error))
        return
    yield Diagnosis("ok", name, f"{entry.source} has the entry's `layers` and `context`")
    yield from _check_widths(name, entry, config)
    files = [*folder.glob("tokenizer_config.json"), *folder.glob("*.jinja")]
    yield from check_thinking_end(
        name, entry.thinking_end, "".join(read_text(path, limits.DATA_BYTES) for path in files)
    )


def _check_widths(name: str, entry: ModelEntry, config: Mapping[str, Any]) -> Iterator[Diagnosis]:
    """They decide the forecast of disk space, and whether the cache fits."""
    actual = {"width": width_of(config), "kv_width": kv_width_of(config)}
    for key in ("width", "kv_width"):
        if (given := getattr(entry, key)) and actual[key]:
            detail = f"`{key}` is {given}, and its config.json gives {actual[key]}"
            yield judged(given == actual[key], name, detail)
        elif given:
            yield Diagnosis("skip", name, f"its config.json does not give `{key}`")


def check_thinking_end(name: str, given: str | None, template: str) -> Iterator[Diagnosis]:
    """With a wrong tag no trace ever stops thinking, and so none has an answer."""
    tags = " or ".join(sorted(set(CLOSING_TAG.findall(template))))
    if given is None:
        if tags:
            yield Diagnosis("note", name, f"it has no `thinking_end`. If it thinks, that is {tags}")
    elif given in template:
        yield Diagnosis("ok", name, f"its template or tokenizer has its `thinking_end`, {given}")
    elif tags:
        yield Diagnosis("FAIL", name, f"`thinking_end` is {given}, but its own files have {tags}")
    else:
        yield Diagnosis("skip", name, "its own files name no tag to compare `thinking_end` with")
