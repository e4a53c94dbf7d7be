"""Download a model's files, and record exactly which files they are."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tenacity
from tokenizers import Tokenizer

from frr import limits
from frr.base import digest, log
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
"""The seconds to wait before each retry when Hugging Face is busy."""


class FetchedModel(Weights):
    """A model as it was fetched. Its `revision` is a commit, or a hash of a folder's files."""

    architecture: str
    width: int
    stop_tokens: tuple[int, ...]
    tokenizer: str
    """A hash that is equal for two models whose token ids mean the same."""
    unbatched: bool = False
    """Whether the model has chunked attention or LongRoPE, so transformers cannot batch it."""

    def folder(self) -> Path:
        """Return the model's folder, or raise InputError if its files are gone or have changed."""
        if not self.is_folder:
            return _snapshot(self, self.file_patterns, local_files_only=True)
        if _hash_files(self) != self.revision:
            raise InputError(f"the files in {self.source} changed during the run. Start it again.")
        return Path(self.source)


def description_folder(settings: Source) -> Path:
    """Return a folder with the model's config and chat template, but perhaps no weights."""
    return Path(settings.source) if settings.is_folder else _snapshot(settings, _DESCRIPTIONS)


def text_config(settings: Source, folder: Path) -> dict[str, Any]:
    """Return the part of config.json that describes the language model."""
    if not (whole := read_json(folder / "config.json")):
        raise InputError(f"{settings.source} has no config.json")
    return dict(whole.get("text_config", whole))


def _first_of(config: Mapping[str, Any], *keys: str) -> int:
    """Return a size that architectures name differently, or 0 if none of the keys is set."""
    return int(next((config[key] for key in keys if config.get(key)), 0))


def width_of(config: Mapping[str, Any]) -> int:
    return int(config.get("hidden_size") or config["n_embd"])


def depth_of(config: Mapping[str, Any]) -> int:
    return _first_of(config, "num_hidden_layers", "n_layer", "num_layers")


def context_of(config: Mapping[str, Any]) -> int:
    return _first_of(config, "max_position_embeddings", "n_positions")


def weights_bytes(settings: Source, folder: Path) -> int:
    """Return the stored size of the weights without downloading them, or 0 if it is unknown."""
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
    """Return the model's text config, or raise InputError if its registry entry is wrong.

    This catches a wrong entry before the weights are downloaded.
    """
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
    """Download the files that the cache lacks, and return a record of the model."""
    config = checked_config(settings)
    # The tokenizer comes first, so that a model without one costs no download.
    downloads = {"tokenizer.json": ["tokenizer.json"], "*.safetensors": settings.file_patterns}
    for needed, patterns in downloads.items():
        folder = Path(settings.source) if settings.is_folder else _snapshot(settings, patterns)
        if not any(folder.glob(needed)):
            raise InputError(f"{settings.source} has no {needed}")
    tokenizer = read_json(folder / "tokenizer.json")
    revision = _hash_files(settings) if settings.is_folder else folder.name
    return FetchedModel(
        **dict(settings, revision=revision),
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
    """Return the cache folder that holds the matching files, retrying while the hub is busy."""
    import huggingface_hub as hub

    with_retries = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_hub_is_busy),
        wait=tenacity.wait_chain(*map(tenacity.wait_fixed, PAUSES)),
        stop=tenacity.stop_after_attempt(1 + len(PAUSES)),
        before_sleep=lambda _: log.warning("Hugging Face is busy: waiting"),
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
    """Return the object in a JSON file, or an empty dict if there is no such file."""
    return dict(json.loads(read_text(path, limits.DATA_BYTES))) if path.exists() else {}


def _hash_files(weights: Weights) -> str:
    return digest({path.name: hash_file(path) for path in weights.local_files()})


def _stop_tokens(folder: Path, config: dict[str, Any]) -> tuple[int, ...]:
    """Return the end-of-sequence tokens, which a model may name in up to three files."""
    named = [config, read_json(folder / "generation_config.json")]
    tokens = [source.get("eos_token_id") for source in named]
    if text := read_json(folder / "tokenizer_config.json").get("eos_token"):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokens.append(tokenizer.token_to_id(text["content"] if isinstance(text, dict) else text))
    flat = {one for some in tokens for one in (some if isinstance(some, list) else [some])}
    return tuple(sorted(token for token in flat if token is not None))


def read_model(path: Path) -> FetchedModel:
    return read_about(path, "model", FetchedModel)
