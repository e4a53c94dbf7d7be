"""Getting a model's files, and recording exactly which they are."""

import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tenacity
from tokenizers import Tokenizer

from frr import limits
from frr.base import digest
from frr.engines.traits import attends_in_blocks, rotary_boundary
from frr.errors import InputError
from frr.inputs.files import read_text
from frr.models.registry import Source, Weights
from frr.storage.hashes import hash_file
from frr.storage.records import read_about

_DESCRIPTIONS = [
    "config.json",
    "generation_config.json",
    "tokenizer_config.json",
    "*.jinja",
    "*.index.json",
]
# Some repositories hold a second copy of their weights, in Mistral's own layout.
_NOT_NEEDED = ["*/*", "consolidated*"]
PAUSES = (10, 60, 300)
"""Seconds to wait for a hub that is too busy."""


class FetchedModel(Weights):
    """A model as it was fetched. Its `revision` is a commit, or a hash of a folder's files."""

    architecture: str
    width: int
    stop_tokens: tuple[int, ...]
    tokenizer: str
    """Equal for two models whose token ids mean the same."""
    unbatched: bool = False
    """Whether it has chunked attention or LongRoPE, and so transformers cannot batch it."""

    def folder(self) -> Path:
        if not self.is_folder:
            return _snapshot(self, self.file_patterns, local_files_only=True)
        if _hash_files(self) != self.revision:
            raise InputError(f"the files in {self.source} changed during the run. Start it again.")
        return Path(self.source)


def description_folder(settings: Source) -> Path:
    """A folder that has the model's config and chat template, and perhaps no more."""
    return Path(settings.source) if settings.is_folder else _snapshot(settings, _DESCRIPTIONS)


def text_config(settings: Source, folder: Path) -> dict[str, Any]:
    """The part of its config.json that is about the language model."""
    if not (whole := read_json(folder / "config.json")):
        raise InputError(f"{settings.source} has no config.json")
    return dict(whole.get("text_config", whole))


def _first_of(config: Mapping[str, Any], *keys: str) -> int:
    """Architectures have their own names for a size. 0 if it has none of these."""
    return int(next(filter(None, map(config.get, keys)), 0))


def width_of(config: Mapping[str, Any]) -> int:
    return int(config.get("hidden_size") or config["n_embd"])


def depth_of(config: Mapping[str, Any]) -> int:
    return _first_of(config, "num_hidden_layers", "n_layer", "num_layers")


def context_of(config: Mapping[str, Any]) -> int:
    return _first_of(config, "max_position_embeddings", "n_positions")


def weights_bytes(settings: Source, folder: Path) -> int:
    """As stored, with no download. 0 if nothing says."""
    import huggingface_hub as hub

    index = read_json(folder / "model.safetensors.index.json")
    size = index.get("metadata", {}).get("total_size")
    size = size or sum(path.stat().st_size for path in folder.glob("model*.safetensors"))
    if not size and not settings.is_folder:
        with suppress(OSError, hub.errors.EntryNotFoundError):
            url = hub.hf_hub_url(settings.source, "model.safetensors", revision=settings.revision)
            size = hub.get_hf_file_metadata(url).size
    return int(size or 0)


def checked_config(settings: Weights, folder: Path | None = None) -> dict[str, Any]:
    """The model's config.json, which shows a wrong entry before the weights are downloaded."""
    folder = folder or description_folder(settings)
    config, whole = text_config(settings, folder), read_json(folder / "config.json")
    depth, context = depth_of(config), context_of(config) or settings.context
    if depth != settings.layers or context < settings.context:
        raise InputError(
            f"the registry gives {settings.source} `layers: {settings.layers}` and `context: "
            f"{settings.context}`, but its config.json says {depth} and {context}"
        )
    if "auto_map" in whole and not settings.remote_code:
        from transformers import CONFIG_MAPPING

        if whole.get("model_type") not in CONFIG_MAPPING:
            raise InputError(
                f"{settings.source} cannot load without running its own Python files. Read them, "
                "and if you trust them, set `remote_code: true` and a `revision` in its entry."
            )
    return config


def fetch(settings: Weights) -> FetchedModel:
    """Downloads what the cache lacks."""
    config, source = checked_config(settings), Path(settings.source)
    # The tokenizer comes first, so that a model without one costs no download.
    for needed in ("tokenizer.json", "*.safetensors"):
        patterns: list[str] = [needed] if needed == "tokenizer.json" else settings.file_patterns
        folder = source if settings.is_folder else _snapshot(settings, patterns)
        if not any(folder.glob(needed)):
            raise InputError(f"{settings.source} has no {needed}")
    tokenizer = read_json(folder / "tokenizer.json")
    return FetchedModel(
        **dict(settings)
        | {"revision": _hash_files(settings) if settings.is_folder else folder.name},
        architecture=config.get("model_type", ""),
        width=width_of(config),
        stop_tokens=_stop_tokens(folder, config),
        tokenizer=digest(
            tokenizer["model"], [(t["id"], t["content"]) for t in tokenizer["added_tokens"]]
        ),
        unbatched=cannot_be_batched(config),
    )


def cannot_be_batched(config: dict[str, Any]) -> bool:
    return attends_in_blocks(config) or rotary_boundary(config) is not None


def _snapshot(weights: Source, patterns: list[str], local_files_only: bool = False) -> Path:
    import huggingface_hub as hub

    with_retries = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_hub_is_busy),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
        stop=tenacity.stop_after_attempt(1 + len(PAUSES)),
        before_sleep=lambda _: logging.getLogger("frr").warning("Hugging Face is busy: waiting"),
        reraise=True,
    )
    try:
        folder = with_retries(
            hub.snapshot_download,
            weights.source,
            revision=weights.revision,
            allow_patterns=patterns,
            ignore_patterns=_NOT_NEEDED,
            local_files_only=local_files_only,
        )
    except (OSError, hub.errors.HFValidationError) as error:
        raise InputError(
            f"cannot get {weights.source} at revision {weights.revision} from Hugging Face or its "
            f"cache. (The path of a local folder must start with `.` or `/`.) {error}"
        ) from error
    return Path(str(folder))


def _hub_is_busy(error: BaseException) -> bool:
    replies = (getattr(one, "response", None) for one in (error, error.__cause__))
    return any(getattr(reply, "status_code", 0) in (429, 502, 503, 504) for reply in replies)


def read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(read_text(path, limits.DATA_BYTES))) if path.exists() else {}


def _hash_files(weights: Weights) -> str:
    return digest({path.name: hash_file(path) for path in weights.local_files()})


def _stop_tokens(folder: Path, config: dict[str, Any]) -> tuple[int, ...]:
    """Models name their end tokens in up to three places."""
    named = [config, read_json(folder / "generation_config.json")]
    tokens = [source.get("eos_token_id") for source in named]
    if text := read_json(folder / "tokenizer_config.json").get("eos_token"):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokens.append(tokenizer.token_to_id(text["content"] if isinstance(text, dict) else text))
    flat = {one for some in tokens for one in (some if isinstance(some, list) else [some])}
    return tuple(sorted(token for token in flat if token is not None))


def read_model(path: Path) -> FetchedModel:
    return read_about(path, "model", FetchedModel)
