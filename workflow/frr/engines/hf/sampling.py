"""Sample the next token on the transformers engine."""

import numpy as np
import torch

from frr.engines.interface import Generate


def draw_token(logits: torch.Tensor, request: Generate, position: int) -> int:
    """Sample a token, with randomness from the seed and position but not the rest of the batch.

    The filters apply in vLLM's order: temperature, `min_p`, `top_k` and then `top_p`.
    """
    chances = (logits.double() / request.temperature).softmax(-1)
    if request.min_p:
        chances[chances < request.min_p * chances.max()] = 0
    if 0 < request.top_k < len(chances):
        chances[chances < chances.topk(request.top_k).values[-1]] = 0
    total = chances.sum()
    # Rarer tokens together hold less than 1 - top_p, so the slow sort can leave them out.
    tokens = (chances > total * (1 - request.top_p) / (2 * len(chances))).nonzero()[:, 0]
    chances = chances[tokens]
    if request.top_p < 1:
        ranked, order = chances.sort(descending=True)
        chances[order[ranked.cumsum(0) - ranked >= total * request.top_p]] = 0
    totals = chances.cumsum(0)
    point = np.random.default_rng([request.seed, position]).random()
    return int(tokens[torch.searchsorted(totals, totals[-1] * point, right=True)])
