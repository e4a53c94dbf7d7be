"""Key-value caches for the transformers engine."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

KeysValues = list[tuple[torch.Tensor, torch.Tensor]]
"""For each layer, keys and values as [row, head, token, head width]."""

SPARE_TOKENS = 256


class _RoomyLayer(DynamicLayer):  # type: ignore[misc]
    """Appends in place. DynamicLayer copies the whole cache for every new token."""

    keys: torch.Tensor
    values: torch.Tensor

    def __init__(self, stores: Sequence[torch.Tensor] = (), used: int = 0) -> None:
        """Stores that are full are never written to, so they may be views of a stem."""
        super().__init__()
        self._stores, self.keeps = list(stores), True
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


def new_cache(depth: int, stems: Sequence[KeysValues] = ()) -> Cache:
    """A cache with a row for each stem, padded on the left. An empty stem is an empty list."""
    longest = max(stems, key=stem_length, default=[])
    used = stem_length(longest)
    layers = [_RoomyLayer(_merge(stems, at, parts), used) for at, parts in enumerate(longest)]
    return Cache(layers=layers + [_RoomyLayer() for _ in range(depth - len(layers))])


def _merge(
    stems: Sequence[KeysValues], layer: int, longest: Sequence[torch.Tensor]
) -> list[torch.Tensor]:
    if all(stem is stems[0] for stem in stems):
        return [part.expand(len(stems), -1, -1, -1) for part in longest]
    merged = []
    for index, part in enumerate(longest):
        _, heads, used, width = part.shape
        merged.append(store := part.new_empty(len(stems), heads, used + SPARE_TOKENS, width))
        for row, stem in enumerate(stems):
            store[row, :, : used - stem_length(stem)] = 0
            if stem:
                store[row, :, used - stem_length(stem) : used] = stem[layer][index][0]
    return merged


def stop_keeping(cache: Cache) -> None:
    """For a last pass, whose keys and values each block can drop once it is done."""
    for layer in cache.layers:
        layer.keeps = False


def contents(cache: Cache) -> KeysValues:
    return [(layer.keys, layer.values) for layer in cache.layers if layer.is_initialized]


def first_tokens(stem: KeysValues, count: int) -> KeysValues:
    return [(keys[:, :, :count], values[:, :, :count]) for keys, values in stem] if count else []


def stem_length(stem: KeysValues) -> int:
    return stem[0][0].shape[2] if stem else 0
