"""Many short continuations of one text, read in a single pass with a tree-shaped attention mask."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.attention import sdpa_kernel

from frr.engines.hf.batch import REPEATABLE_KERNELS, check_finite, logits_of_rows
from frr.engines.hf.cache import KeysValues, new_cache, stem_length, stop_keeping
from frr.engines.hooked import HookedRequest, RequestChunk
from frr.engines.hooks import Hooks
from frr.engines.interface import common_length


class Tree:
    """Branches that leave a stem (a cached prefix) anywhere, and share the tokens they start with.

    Each token of a branch is one row of the pass. It attends to the stem up to where its branch
    leaves, and to the branch's earlier tokens.
    """

    def __init__(self, tokens: Sequence[int], stem: KeysValues) -> None:
        """Start with no branches. `stem` is the cache of the first of these tokens."""
        self._stem, self._stem_tokens = stem, tokens[: stem_length(stem)]
        self._tokens: list[int] = []
        self._paths: list[tuple[int, tuple[int, ...]]] = []
        """For each row, how many of the stem's tokens it attends to, and which rows."""
        self._shared_rows: dict[tuple[int, tuple[int, ...], int], int] = {}
        self._hooked: list[tuple[HookedRequest, int, int]] = []

    def __len__(self) -> int:
        return len(self._tokens)

    def fork_of(self, tokens: Sequence[int], first_needed: int) -> int:
        """Return where a sequence leaves the stem, if its states are needed from a position on."""
        return common_length(tokens[:first_needed], self._stem_tokens)

    def add(self, tokens: Sequence[int], first_needed: int, hooked: HookedRequest) -> list[int]:
        """Add a sequence as a branch, and return the rows of its positions from `first_needed` on.

        From its first edited or pooled position on, a branch has rows of its own.
        """
        fork = self.fork_of(tokens, first_needed)
        path: tuple[int, ...] = ()
        for position, token in enumerate(tokens[fork:], fork):
            row = len(self)
            if position < hooked.first_needed:
                row = self._shared_rows.setdefault((fork, path, token), row)
            path += (row,)
            if row == len(self):
                self._tokens.append(token)
                self._paths.append((fork, path))
        if hooked.first_needed < len(tokens):
            self._hooked.append((hooked, hooked.first_needed, path[hooked.first_needed - fork]))
        return list(path[first_needed - fork :])

    def read(
        self, model: Any, hooks: Hooks, logits_at: Sequence[int] = (), stop_after: int | None = None
    ) -> torch.Tensor:
        """Read all branches with their edits and pools. Return the float32 logits of these rows."""
        cache = new_cache(len(hooks.blocks), [self._stem])
        stop_keeping(cache)
        positions = [fork + len(path) - 1 for fork, path in self._paths]
        inputs = {
            "input_ids": torch.tensor([self._tokens], device=model.device),
            "position_ids": torch.tensor([positions], device=model.device),
            "attention_mask": self._mask(model.dtype).to(model.device),
            "past_key_values": cache if self._stem else None,
            "use_cache": bool(self._stem),
        }
        chunks = [
            RequestChunk(hooked, start, hooked.length - start, row, typical_rows=range(len(self)))
            for hooked, start, row in self._hooked
        ]
        with hooks.step(chunks, stop_after), sdpa_kernel(REPEATABLE_KERNELS):
            if logits_at:
                with logits_of_rows(model, logits_at):
                    return check_finite(model(**inputs).logits[0].float())
            model.base_model(**inputs)
        return torch.empty(0)

    def _mask(self, dtype: torch.dtype) -> torch.Tensor:
        """Return what is added to the attention scores, as [1, 1, row, stem token or row]."""
        cached = len(self._stem_tokens)
        mask = torch.full((len(self), cached + len(self)), torch.finfo(dtype).min, dtype=dtype)
        for row, (fork, path) in enumerate(self._paths):
            mask[row, :fork] = 0
            mask[row, [cached + earlier for earlier in path]] = 0
        return mask[None, None]
