"""Fill in a registry entry from a model's own files, without downloading its weights."""

import json
from collections.abc import Mapping
from contextlib import suppress
from math import ceil
from pathlib import Path
from typing import Any

from frr import limits
from frr.errors import InputError
from frr.inputs.files import read_json, read_text
from frr.inputs.traces.thinking import thinking_ends
from frr.models.fetching import (
    base_of,
    context_of,
    depth_of,
    description_folder,
    text_config,
    weights_bytes,
    width_of,
)
from frr.models.registry import Sampler, Source
from frr.storage.files import atomic

_BASE_MODEL_STOPS = ["[PLAN END]", "[STATEMENT]"]
_WEIGHTS_SHARE = 0.6
"""The fraction of GPU memory that the weights may take. The rest is for the cache."""


def described(
    given: Mapping[str, Any], source: Source, stored: Path, gpu_gb: float
) -> dict[str, Any]:
    """Return the `given` entry, with its missing keys filled in from the model's files.

    Args:
        stored: The study's file for what was read from a model on Hugging Face. With it the study
            needs no internet again, and keeps its settings when the model's files or frr's reading
            of them change.
        gpu_gb: The memory of one GPU, from which the number of GPUs follows.
    """
    note = json.loads(stored.read_bytes()) if stored.exists() and not source.is_folder else {}
    if note.get("of") != source.model_dump():
        note = {"of": source.model_dump(), "entry": _read_entry(source)}
        if not source.is_folder:
            with suppress(OSError), atomic(stored) as scratch:  # The results may be read-only.
                scratch.write_text(json.dumps(note, indent=1), encoding="utf-8")
    entry = {**note["entry"], **given}
    if not given.get("chat", True) and "thinking_end" not in given:
        entry.pop("thinking_end", None)
    if isinstance(entry.get("thinking_end"), list):
        tags = " and ".join(entry["thinking_end"])
        raise InputError(f"the model's chat template has {tags}: set `thinking_end` in its entry")
    for key in ("layers", "context"):
        if not entry[key]:
            raise InputError(f"the model's config.json does not give `{key}`: set it in its entry")
    gigabytes = 2 * (note["entry"].get("billion_parameters") or 0)
    gpus = next((n for n in (1, 2, 4) if gigabytes <= n * gpu_gb * _WEIGHTS_SHARE), 8)
    return {"gpus": gpus, "cpus": 4 * gpus, "memory_gb": 8 + ceil(2 * gigabytes), **entry}


def _read_entry(source: Source) -> dict[str, Any]:
    folder = description_folder(source)
    config = text_config(source, folder)
    template = _chat_templates(folder)
    stored_as = read_json(folder / "config.json")
    size = 4 if "float32" in (stored_as.get("dtype"), stored_as.get("torch_dtype")) else 2
    stored_bytes = weights_bytes(base_of(source) or source, folder)
    entry: dict[str, Any] = {
        "layers": depth_of(config),
        "context": context_of(config),
        "width": width_of(config),
        "kv_width": kv_width_of(config),
        "billion_parameters": stored_bytes / size / 1e9 or None,
        "chat": bool(template),
        "stop": [] if template else _BASE_MODEL_STOPS,
    }
    if tags := sorted(thinking_ends(template)):
        entry["thinking_end"] = tags[0] if len(tags) == 1 else tags
    generation = read_json(folder / "generation_config.json")
    if generation.get("do_sample"):
        given = {key: generation[key] for key in Sampler.model_fields if generation.get(key)}
        entry["sampling"] = {"temperature": 1.0, **given}
    return entry


def _chat_templates(folder: Path) -> str:
    """Return all of the model's chat templates as one text, which is empty if it has none."""
    own = read_json(folder / "tokenizer_config.json").get("chat_template") or []
    texts = [own] if isinstance(own, str) else [one["template"] for one in own]
    texts += [read_text(path, limits.DATA_BYTES) for path in folder.glob("*.jinja")]
    return "".join(texts)


def kv_width_of(config: Mapping[str, Any]) -> int | None:
    """Return half of the numbers cached for one token at one layer, or None if unknown."""
    if latent := config.get("kv_lora_rank"):
        return int(latent + config.get("qk_rope_head_dim", 0)) // 2
    if not (heads := config.get("num_attention_heads")):
        return None
    size = config.get("head_dim") or width_of(config) // heads
    return int((config.get("num_key_value_heads") or heads) * size)
