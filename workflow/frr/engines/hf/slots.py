"""A decoding batch that sequences join and leave at any step, and whose cache is read in place."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import torch
from torch.nn.attention import sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from frr.engines.hf.batch import REPEATABLE_KERNELS, Batch, check_finite
from frr.engines.hf.cache import SPARE_TOKENS

_ATTENTION = "frr_slots"
# On a CPU, reading this much of a row's padding costs about as much as one more call.
_PADDING_TOKENS = 64


class SlotBatch:
    """A decoding batch in which each sequence fills one row of the cache from the start.

    It replaces the model's attention, so it suits only `PLAIN_ARCHITECTURES`.
    """

    def __init__(self, model: Any, slots: int) -> None:
        self._model, self._slots = model, slots
        # On a CPU in float32, two products beat the fused kernel if a head's tokens are contiguous.
        self._by_products = model.device.type == "cpu" and model.dtype == torch.float32
        self.lengths: list[int] = []
        self._stores: list[list[torch.Tensor]] = []
        """For each layer, keys and values as [slot, head, token, head width]."""
        self._positions = torch.empty(0)
        self._runs: list[tuple[slice, int, torch.Tensor | None]] = []

    def join(self, batch: Batch) -> None:
        """Take over the sequences of a batch that has read their prompts."""
        for row, length in enumerate(batch.lengths):
            cached = batch.cached(row)
            self._stores = self._stores or [
                [part.new_zeros(self._slots, part.shape[1], 0, part.shape[3]) for part in layer]
                for layer in cached
            ]
            self._make_room(max(batch.lengths))
            for stores, parts in zip(self._stores, cached, strict=True):
                for store, part in zip(stores, parts, strict=True):
                    store[len(self.lengths), :, :length] = part[0]
            self.lengths.append(length)

    def keep_rows(self, rows: Sequence[int]) -> list[int]:
        """Drop all other rows, and return the kept rows in their new order.

        The last rows move into the gaps, and no others move.
        """
        kept, movers = set(rows), [row for row in rows if row >= len(rows)]
        order = [slot if slot in kept else movers.pop() for slot in range(len(rows))]
        for slot, row in enumerate(order):
            if slot != row:
                for store in chain.from_iterable(self._stores):
                    store[slot, :, : self.lengths[row]] = store[row, :, : self.lengths[row]]
        self.lengths = [self.lengths[row] for row in order]
        return order

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        """Append a token to each row, and return the float32 logits of the next token."""
        device, config = self._model.device, self._model.config
        self._positions = torch.tensor(self.lengths, device=device)
        self.lengths = [length + 1 for length in self.lengths]
        self._make_room(max(self.lengths))
        self._runs = [self._masked(rows) for rows in self._similar_rows()]
        original = config._attn_implementation
        config._attn_implementation = _ATTENTION
        try:
            with sdpa_kernel(REPEATABLE_KERNELS):
                output = self._model(
                    input_ids=torch.tensor(tokens, device=device)[:, None],
                    position_ids=self._positions[:, None],
                    use_cache=False,
                    slot_batch=self,
                )
        finally:
            config._attn_implementation = original
        return check_finite(output.logits[:, 0].float())

    def attend(
        self, layer: int, query: torch.Tensor, new: Sequence[torch.Tensor], scale: float
    ) -> torch.Tensor:
        """Store a layer's new keys and values, and return its attention output.

        The result is [row, 1, head, head width].
        """
        rows, heads, _, width = query.shape
        keys, values = self._stores[layer]
        place = torch.arange(rows, device=keys.device), slice(None), self._positions.to(keys.device)
        keys[place], values[place] = (part[:, :, 0] for part in new)
        # Query heads that share a key-value head are passed as tokens, so that it is read once.
        grouped = query.reshape(rows, keys.shape[1], -1, width)
        attention = _attend_by_products if self._by_products else scaled_dot_product_attention
        parts = [
            attention(
                grouped[run],
                keys[run, :, :length],
                values[run, :, :length],
                None if mask is None else mask.to(keys.device),
                scale=scale,
            )
            for run, length, mask in self._runs
        ]
        return torch.cat(parts).reshape(rows, 1, heads, width)

    def _similar_rows(self) -> list[slice]:
        """Group the rows that attend in one call. On a GPU, padding is cheaper than more calls."""
        if self._model.device.type != "cpu":
            return [slice(0, len(self.lengths))]
        starts = [0]
        for row in range(1, len(self.lengths)):
            run = self.lengths[starts[-1] : row + 1]
            if max(run) - min(run) > _PADDING_TOKENS:
                starts.append(row)
        return [slice(start, end) for start, end in pairwise([*starts, len(self.lengths)])]

    def _masked(self, rows: slice) -> tuple[slice, int, torch.Tensor | None]:
        """Return the rows, their greatest length, and a mask if any row is shorter."""
        longest, device = max(self.lengths[rows]), self._model.device
        if min(self.lengths[rows]) == longest:
            return rows, longest, None
        visible = torch.arange(longest, device=device) <= self._positions[rows, None]
        return rows, longest, visible[:, None, None]

    def _make_room(self, tokens: int) -> None:
        """Grow the cache one tensor at a time, so that memory never holds it twice."""
        held = self._stores[0][0].shape[2]
        if tokens <= held:
            return
        used, room = len(self.lengths), tokens + SPARE_TOKENS
        for stores in self._stores:
            for index, old in enumerate(stores):
                slots, heads, _, width = old.shape
                # Fill with zeros, because a mask does not hide a NaN.
                if self._by_products:
                    stores[index] = old.new_zeros(slots, heads, width, room).mT
                else:
                    stores[index] = old.new_zeros(slots, heads, room, width)
                stores[index][:used, :, :held] = old[:used]


def _attend_by_products(
    query: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    visible: torch.Tensor | None,
    scale: float,
) -> torch.Tensor:
    scores = (query * scale) @ keys.mT
    if visible is not None:
        scores.masked_fill_(~visible, -torch.inf)
    return scores.softmax(-1) @ values


def _attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    scaling: float,
    slot_batch: SlotBatch,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    return slot_batch.attend(module.layer_idx, query, (key, value), scaling), None


AttentionInterface.register(_ATTENTION, _attention)
