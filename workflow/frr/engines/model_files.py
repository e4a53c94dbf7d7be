"""The files from which an engine loads a model. This module does not import torch."""

from pathlib import Path
from typing import NamedTuple

ADAPTER_CONFIG, ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
WEIGHTS, WEIGHTS_INDEX = "model.safetensors", "model.safetensors.index.json"


class ModelFiles(NamedTuple):
    """A model's weights, and any LoRA adapter that changes them."""

    source: str
    """What messages call the model."""
    folder: Path
    """The config, the tokenizer and the weights without the adapter."""
    adapter: Path | None = None
    remote_code: bool = False
