"""LoRA adapters as PEFT saves them, and edits to saved weights."""

import json

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

from frr.models.fetching import fetch
from frr.models.registry import Weights
from support.tiny import DEPTH

TOKENS = torch.tensor([[5, 17, 3, 120, 44, 9, 5, 61]])


def saved_adapter(folder, base, model=None, size=0.1, **settings):
    """Save an adapter of the model in `base`. Return the tuned model, with nothing merged."""
    torch.manual_seed(1)
    model = model or AutoModelForCausalLM.from_pretrained(base)
    config = LoraConfig(**{"r": 4, "lora_alpha": 6, "target_modules": "all-linear", **settings})
    tuned = get_peft_model(model, config).eval()
    for weight in tuned.parameters():
        if weight.requires_grad:
            weight.data += size * torch.randn_like(weight)
    tuned.save_pretrained(folder)
    edit_json(folder / "adapter_config.json", base_model_name_or_path=str(base))
    return tuned


def fetched(source):
    return fetch(Weights(source=str(source), layers=DEPTH, context=128))


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_weights(path, change):
    """Replace the tensors of a file with what `change` makes of them."""
    weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
    save_file(change(weights), path, metadata={"format": "pt"})


def without(part):
    return lambda weights: {name: one for name, one in weights.items() if part not in name}


def adding(*names):
    return lambda weights: weights | {name: torch.ones(64) for name in names}


def assert_same_logits(model, expected):
    with torch.no_grad():
        torch.testing.assert_close(
            model(TOKENS).logits, expected(TOKENS).logits, atol=2e-3, rtol=1e-3
        )
