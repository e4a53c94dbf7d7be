"""Map directions to token logits through a model's final norm and unembedding (a logit lens)."""

from typing import Any

import numpy as np
import torch

from frr.engines.hooks import find_decoder
from frr.engines.interface import Floats
from frr.errors import InputError


@torch.no_grad()
def logits_of(model: Any, directions: Floats) -> Floats:
    """Return the directions' logits as [direction, token], centred over tokens.

    Biases are left out, because they do not depend on the direction.
    """
    decoder = find_decoder(model, model.config.get_text_config().num_hidden_layers)
    # Some models also normalise their embeddings. That norm has "emb" in its name.
    norms = [
        module
        for name, module in decoder.named_children()
        if "Norm" in type(module).__name__ and "emb" not in name
    ]
    weights = model.get_output_embeddings().weight
    if len(norms) != 1 or weights.shape[1] != directions.shape[-1]:
        raise InputError(f"{type(model).__name__} does not end in one norm and an unembedding")
    # Scale to the size of a real state, at which the norm's epsilon makes no difference.
    scaled = directions / np.sqrt(np.mean(directions**2, axis=-1, keepdims=True))
    states = torch.from_numpy(scaled).to(next(norms[0].parameters(), weights))
    normed = norms[0](states) - norms[0](torch.zeros_like(states))
    logits = (normed.to(weights) @ weights.T).float()
    return np.asarray((logits - logits.mean(dim=-1, keepdim=True)).cpu())
