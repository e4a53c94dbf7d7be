"""Traits in a model's config that limit how it may be run. This module does not import torch.

These traits take effect only past some length, which may be far beyond the reach of a self-check.
"""

from collections.abc import Mapping
from typing import Any

Config = Mapping[str, Any]


def attends_locally(config: Config) -> bool:
    """Whether some layer sees only a window or chunk of tokens, in which padding would count."""
    return bool(config.get("sliding_window")) or attends_in_blocks(config)


def attends_in_blocks(config: Config) -> bool:
    """Whether the config sets local attention under Llama 4's or GPT-Neo's name for it."""
    return bool(config.get("attention_chunk_size") or config.get("window_size"))


def rotary_boundary(config: Config) -> int | None:
    """Return the length past which LongRoPE rotates all positions anew, or None without it."""
    rotary = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if (rotary.get("rope_type") or rotary.get("type")) not in ("longrope", "su"):
        return None
    key = "original_max_position_embeddings"
    return int(config.get(key) or rotary[key])
