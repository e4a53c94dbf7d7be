"""Loading a model with transformers, with all its weights and any adapter."""

from typing import Any

from transformers import AutoConfig, AutoModelForCausalLM

from frr.engines.hf.lora import changes_ends, merge_adapter
from frr.engines.hf.weights import check_loaded, check_weights
from frr.engines.model_files import ModelFiles
from frr.errors import InputError


def load_model(files: ModelFiles, dtype: str, on_gpu: bool = False) -> Any:
    """Return the whole model, or raise InputError if it would differ from its files."""
    check_weights(files)
    model, loaded = _from_files(files, dtype=dtype, device_map="auto" if on_gpu else None)
    check_loaded(files.source, model.config, loaded)
    if on_gpu and any(weight.device.type != "cuda" for weight in model.parameters()):
        raise InputError("the model does not fit its GPUs: raise `gpus` in its registry entry")
    return merge_adapter(model, files.adapter, files.source) if files.adapter else model


def load_ends(files: ModelFiles) -> Any:
    """Return the model with only its first block, to save the memory of the others."""
    config = AutoConfig.from_pretrained(files.folder, trust_remote_code=files.remote_code)
    config.get_text_config().num_hidden_layers = 1
    model, loaded = _from_files(files, config=config, dtype="float32")
    check_loaded(files.source, model.config, loaded | {"unexpected_keys": ()})
    if files.adapter and changes_ends(files.adapter):
        return merge_adapter(model, files.adapter, files.source, has_all_blocks=False)
    return model


def _from_files(files: ModelFiles, **options: Any) -> Any:
    return AutoModelForCausalLM.from_pretrained(
        files.folder,
        use_safetensors=True,
        trust_remote_code=files.remote_code,
        ignore_mismatched_sizes=True,  # `check_loaded` refuses them, with a better message.
        output_loading_info=True,
        **options,
    )
