"""Check a registry entry against its model's own files, without downloading the weights."""

from collections.abc import Iterator, Mapping
from typing import Any

from frr import limits
from frr.doctor.findings import Diagnosis, judged
from frr.errors import InputError
from frr.inputs.files import read_text
from frr.inputs.traces.thinking import thinking_ends
from frr.models.description import kv_width_of
from frr.models.fetching import checked_config, description_folder, width_of
from frr.models.registry import ModelEntry


def check_entry(name: str, entry: ModelEntry) -> Iterator[Diagnosis]:
    """Compare an entry's layers, context, widths and `thinking_end` with the model's files."""
    try:
        folder = description_folder(entry)
        config = checked_config(entry, folder)
    except InputError as error:
        yield Diagnosis("FAIL", name, str(error))
        return
    yield Diagnosis("ok", name, f"{entry.source} matches the entry's `layers` and `context`")
    yield from _check_widths(name, entry, config)
    files = [*folder.glob("tokenizer_config.json"), *folder.glob("*.jinja")]
    template = "".join(read_text(path, limits.DATA_BYTES) for path in files)
    yield from check_thinking_end(name, entry.thinking_end, template)


def _check_widths(name: str, entry: ModelEntry, config: Mapping[str, Any]) -> Iterator[Diagnosis]:
    """Check the widths, which decide the disk forecast and whether the KV cache fits."""
    for key, actual in (("width", width_of(config)), ("kv_width", kv_width_of(config))):
        given = getattr(entry, key)
        if given and actual:
            detail = f"`{key}` is {given} in the registry and {actual} in the model's config.json"
            yield judged(given == actual, name, detail)
        elif given:
            yield Diagnosis("skip", name, f"the model's config.json does not give `{key}`")


def check_thinking_end(name: str, given: str | None, template: str) -> Iterator[Diagnosis]:
    """Check that the entry's `thinking_end` tag occurs in the model's template or tokenizer.

    With a wrong tag, no trace would ever stop thinking, so none would have an answer.
    """
    ends = thinking_ends(template)
    tags = " or ".join(ends)
    if given is None:
        if tags:
            yield Diagnosis("note", name, f"if the model thinks, set its `thinking_end` to {tags}")
    elif given in template or given in ends:  # A template may hold only the opening mark.
        yield Diagnosis("ok", name, f"`thinking_end`, {given}, fits the template or tokenizer")
    elif tags:
        yield Diagnosis("FAIL", name, f"`thinking_end` is {given}, but the model uses {tags}")
    else:
        yield Diagnosis("skip", name, "the model's files have no tag to check `thinking_end` by")
