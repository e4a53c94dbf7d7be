"""Merging a LoRA adapter into a loaded model, which then runs like any other."""

import re
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from frr.engines.hf.weights import describe_faults, shapes_in
from frr.engines.model_files import ADAPTER_WEIGHTS
from frr.errors import InputError

_IN_A_BLOCK = re.compile(r"\.\d+\.")
_MOST_ROUNDING = 0.5
"""The largest error of a merge, as a fraction of the change that the adapter makes."""


def changes_ends(adapter: Path) -> bool:
    """Whether an adapter changes anything outside the blocks, such as the unembedding."""
    return not all(map(_IN_A_BLOCK.search, shapes_in(adapter / ADAPTER_WEIGHTS)))


def merge_adapter(model: Any, adapter: Path, source: str, has_all_blocks: bool = True) -> Any:
    """Return the model with the adapter merged in, or raise InputError if the two do not fit.

    Args:
        source: What messages call the adapter.
        has_all_blocks: Whether the model is whole. If not, weights of other blocks are passed over.
    """
    from peft import LoraConfig, PeftModel

    try:
        _grow_vocabulary(model, shapes_in(adapter / ADAPTER_WEIGHTS))
        head, embeddings = model.get_output_embeddings(), model.get_input_embeddings()
        tuned = PeftModel(model, LoraConfig.from_pretrained(str(adapter)))
        loaded = tuned.load_adapter(
            str(adapter),
            "default",
            torch_device="cpu",
            key_mapping=_renamings(model),
            strict_adapter_check="ignore",
        )
        unused = [n for n in loaded.unexpected_keys if has_all_blocks or not _IN_A_BLOCK.search(n)]
        if faults := describe_faults({"are missing": loaded.missing_keys, "are not used": unused}):
            raise ValueError(faults)
        if head.weight is embeddings.weight and changes_ends(adapter):
            # A change to the embeddings would otherwise reach the head too, and the reverse.
            head.weight = torch.nn.Parameter(head.weight.detach().clone())
        rounding = _rounding_error(tuned)
        merged = tuned.merge_and_unload()
    except torch.OutOfMemoryError:
        raise
    except (ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = " ".join(str(error).split())[:500]
        raise InputError(
            f"the adapter {source} cannot be merged into its base model: {cause}. Check "
            "`base_model_name_or_path` and `target_modules` in its adapter_config.json."
        ) from error
    if rounding > _MOST_ROUNDING:
        raise InputError(
            f"the adapter {source} changes the weights by so little that rounding to {model.dtype} "
            f"would err by {rounding:.0%} of the change. Set `engine.dtype` to a finer format: "
            "float16, or else float32."
        )
    return merged.eval()


def _grow_vocabulary(model: Any, shapes: dict[str, list[int]]) -> None:
    """Resize the embeddings if the adapter holds them whole, as it does once tokens were added."""
    embeddings = model.get_input_embeddings()
    path = next(name for name, module in model.named_modules() if module is embeddings)
    own = path.rpartition(".")[2]
    for name, shape in shapes.items():
        is_whole = name.endswith((f".{own}.weight", f".{own}.base_layer.weight"))
        if is_whole and shape[0] != len(embeddings.weight):
            model.resize_token_embeddings(shape[0], mean_resizing=False)


def _renamings(model: Any) -> dict[str, str]:
    """Return how to rename an adapter that was trained beside a vision tower, in either layout."""
    if hasattr(model.base_model, "language_model"):
        towers = r"^(vision_tower|multi_modal_projector)\."
        return {r"^language_model\.model\.": "model.language_model.", towers: r"model.\1."}
    return {r"^model\.language_model\.": "model."}


@torch.no_grad()
def _rounding_error(tuned: Any) -> float:
    """Return the error that a merge would make in the linear layers, relative to its change."""
    from peft.tuners.lora import Linear

    error = change = 0.0
    for layer in tuned.modules():
        if isinstance(layer, Linear):
            weight, wanted = layer.weight, layer.get_delta_weight("default").float()
            made = (weight + wanted).to(weight.dtype).float() - weight
            error += float((made - wanted).square().sum())
            change += float(wanted.square().sum())
    return float((error / change) ** 0.5) if change else 0.0
