"""Key-value caches for the transformers engine."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

KeysValues = list[tuple[torch.Tensor, torch.Tensor]]
"""For each layer, keys and values as [row, head, token, head width]."""

SPARE_TOKENS = 256


class _PreallocatedLayer(DynamicLayer):  # type: ignore[misc]
    """A cache layer that appends in place. DynamicLayer copies everything for each new token."""

    keys: torch.Tensor
    values: torch.Tensor

    def __init__(self, stores: Sequence[torch.Tensor] = (), used: int = 0) -> None:
        """Start from these stores. Full ones are never written to, so they may be stems' views."""
        super().__init__()
        self._stores = list(stores)
        self.keeps = True
        if stores:
            self.is_initialized, self.device = True, stores[0].device
            self.keys, self.values = (store[:, :, :used] for store in stores)

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        used = self.get_seq_length()
        total = used + keys.shape[2]
        if not self.keeps:
            return torch.cat([self.keys, keys], 2), torch.cat([self.values, values], 2)
        if not self._stores or total > self._stores[0].shape[2]:
            self._stores = []
            for old, new in ((self.keys, keys), (self.values, values)):
                rows, heads, _tokens, width = new.shape
                self._stores.append(new.new_empty(rows, heads, total + SPARE_TOKENS, width))
                if used:
                    self._stores[-1][:, :, :used] = old
        for store, new in zip(self._stores, (keys, values), strict=True):
            store[:, :, used:total] = new
        self.is_initialized, self.device = True, keys.device
        self.keys, self.values = (store[:, :, :total] for store in self._stores)
        return self.keys, self.values

    def batch_select_indices(self, indices: torch.Tensor) -> None:
        used = self.get_seq_length()
        self._stores = [store[indices.to(store.device)] for store in self._stores]
        self.keys, self.values = (store[:, :, :used] for store in self._stores)


def new_cache(depth: int, stems: Sequence[KeysValues]) -> Cache:
    """Return a cache with a row for each stem, padded on the left. An empty stem is `[]`."""
    longest = max(stems, key=stem_length)
    used = stem_length(longest)
    layers = [_PreallocatedLayer(_merge(stems, i, parts), used) for i, parts in enumerate(longest)]
    return Cache(layers=layers + [_PreallocatedLayer() for _ in range(depth - len(layers))])


def _merge(
    stems: Sequence[KeysValues], layer: int, longest: Sequence[torch.Tensor]
) -> list[torch.Tensor]:
    """Return one layer's keys and values for all the stems, padded on the left."""
    if all(stem is stems[0] for stem in stems):
        return [part.expand(len(stems), -1, -1, -1) for part in longest]
    merged = []
    for index, part in enumerate(longest):
        _, heads, used, width = part.shape
        store = part.new_empty(len(stems), heads, used + SPARE_TOKENS, width)
        merged.append(store)
        for row, stem in enumerate(stems):
            store[row, :, : used - stem_length(stem)] = 0
            if stem:
                store[row, :, used - stem_length(stem) : used] = stem[layer][index][0]
    return merged


def stop_keeping(cache: Cache) -> None:
    """Stop storing keys and values, so that in a last pass each block frees them when done."""
    for layer in cache.layers:
        layer.keeps = False


def contents(cache: Cache) -> KeysValues:
    """Return the keys and values of the layers that have been filled."""
    return [(layer.keys, layer.values) for layer in cache.layers if layer.is_initialized]


def first_tokens(stem: KeysValues, count: int) -> KeysValues:
    return [(keys[:, :, :count], values[:, :, :count]) for keys, values in stem] if count else []


def stem_length(stem: KeysValues) -> int:
    return stem[0][0].shape[2] if stem else 0
