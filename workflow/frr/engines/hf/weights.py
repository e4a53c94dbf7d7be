"""Checking that a model's files hold exactly the weights that its architecture has.

Both transformers and vLLM run a model that lacks some weights, with random numbers in their place.
"""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError, safe_open

from frr.engines.model_files import WEIGHTS, WEIGHTS_INDEX, ModelFiles
from frr.errors import InputError

_NOT_FOR_TEXT = re.compile(
    # Towers for images and sound, and heads that draft later tokens.
    r"(^|[._])(vision|visual|image|audio|multi_modal|mm_projector|mtp)[._]"
    # Constants that older releases stored, and that are now computed.
    r"|\.(inv_freq|cos_cached|sin_cached|position_ids|masked_bias|causal_mask)$"
    r"|\.(attn|attention)\.bias$"
)
_BLOCK = re.compile(r"\.layers\.(\d+)\.")
_SCALE = re.compile(r"_scale(_inv|_2)?$")


def check_weights(files: ModelFiles) -> bool:
    """Raise InputError if a weight is missing, unused or of the wrong shape, reading none of them.

    Return whether the check could be made. It needs an architecture that transformers has.
    """
    stored = json.loads((files.folder / "config.json").read_bytes())
    has_own_code = files.remote_code and "auto_map" in stored
    if has_own_code or stored.get("model_type") not in transformers.CONFIG_MAPPING:
        return False
    config = transformers.AutoConfig.from_pretrained(files.folder, trust_remote_code=False)
    kinds = (
        transformers.MODEL_FOR_CAUSAL_LM_MAPPING,
        transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    )
    architecture = next((kind[type(config)] for kind in kinds if type(config) in kind), None)
    if architecture is None:
        return False
    if architecture.config_class is type(config.get_text_config()):
        config = config.get_text_config()
    tensors = _empty_tensors(files)
    if is_quantized := bool(stored.get("quantization_config")):
        vars(config).pop("quantization_config", None)
        tensors = _as_unquantized(tensors)
    try:
        _, loaded = architecture.from_pretrained(
            None,
            config=config,
            state_dict=tensors,
            device_map="meta",
            use_kernels=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    except RuntimeError as error:  # For example, one expert of a layer is absent.
        raise InputError(
            f"the weights of {files.source} do not match its config.json: {error}"
        ) from error
    if is_quantized:  # Each method packs its weights in its own shapes, with its own extras.
        loaded |= {"unexpected_keys": (), "mismatched_keys": ()}
    check_loaded(files.source, config, loaded)
    return True


def check_loaded(source: str, config: Any, loaded: Mapping[str, Collection[Any]]) -> None:
    """Raise InputError if transformers' account of a load shows that text would be affected."""
    faults = {
        "are missing": loaded["missing_keys"],
        "are not used": [name for name in loaded["unexpected_keys"] if not _is_spare(name, config)],
        "have the wrong shape": [name for name, _, _ in loaded["mismatched_keys"]],
    }
    if found := describe_faults(faults):
        raise InputError(
            f"the weights of {source} do not match its config.json, so another model would run: "
            f"{found}. Save the language model itself with `save_pretrained`, outside any wrapper, "
            "or correct `source` in its entry."
        )


def describe_faults(faults: Mapping[str, Collection[str]]) -> str:
    """Count the weights for text that have each fault, and name one. Return "" if none has any."""
    phrases = []
    for fault, names in faults.items():
        if needed := [name for name in names if not _NOT_FOR_TEXT.search(name)]:
            phrases.append(f"{len(needed)} weight(s) {fault}, such as {min(needed)}")
    return "; ".join(phrases)


def _is_spare(name: str, config: Any) -> bool:
    """Whether a weight is of a block that only drafts later tokens, or is a quantizer's scale."""
    text, block = config.get_text_config(), _BLOCK.search(name)
    drafting = getattr(text, "num_nextn_predict_layers", None) or 0
    if block and 0 <= int(block[1]) - text.num_hidden_layers < drafting:
        return True
    return bool(getattr(config, "quantization_config", None) and _SCALE.search(name))


def _empty_tensors(files: ModelFiles) -> dict[str, torch.Tensor]:
    """Return a tensor without data for each stored weight."""
    index, names = files.folder / WEIGHTS_INDEX, {WEIGHTS}
    if index.exists():
        names = set(json.loads(index.read_bytes())["weight_map"].values())
    shapes: dict[str, list[int]] = {}
    for name in sorted(names):
        try:
            shapes |= shapes_in(files.folder / name)
        except (OSError, SafetensorError) as error:
            raise InputError(
                f"weights of {files.source} are missing, since {name} is absent or damaged: {error}"
            ) from error
    return {name: torch.empty(shape, device="meta") for name, shape in shapes.items()}


def shapes_in(path: Path) -> dict[str, list[int]]:
    """Return the shape of each tensor in a safetensors file, from its header."""
    with safe_open(path, "pt") as file:
        names = file.keys()
        return {name: file.get_slice(name).get_shape() for name in names}


def _as_unquantized(tensors: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Give packed weights their usual names, and drop what a quantizer stores beside them."""
    names = {re.sub(r"\.(qweight|weight_packed)$", ".weight", name): name for name in tensors}
    extra = re.compile(r"\.(weight[._].+|qzeros|scales|g_idx|input_.*scale)$")
    kept = {new: old for new, old in names.items() if not extra.search(new)}
    return {new.removesuffix("_blocks"): tensors[old] for new, old in kept.items()}
