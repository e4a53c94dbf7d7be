"""The cache of an unedited start, which neighbouring requests share."""

from collections.abc import Sequence
from typing import Any

from frr.engines.hf.batch import Batch
from frr.engines.hf.cache import KeysValues, contents, first_tokens
from frr.engines.hooks import Hooks
from frr.engines.interface import common_length

# A shorter gain does not pay for a forward pass of its own.
MIN_SHARED_TOKENS = 16


class Stem:
    """Holds the keys and values of one run of tokens, and builds the next run's on them."""

    def __init__(
        self, model: Any, hooks: Hooks, pass_tokens: int, depth: int | None = None
    ) -> None:
        """With `depth`, only so many blocks are run and kept."""
        self._model, self._hooks, self._pass_tokens, self._depth = model, hooks, pass_tokens, depth
        self._tokens: Sequence[int] = ()
        self._cache: KeysValues = []

    def of(self, tokens: Sequence[int]) -> KeysValues:
        """The cache of all these tokens, or of nearly all."""
        known = common_length(tokens, self._tokens)
        stem = first_tokens(self._cache, known)
        if len(tokens) - known >= MIN_SHARED_TOKENS:
            batch = Batch(self._model, self._hooks, [stem])
            for offset in range(known, len(tokens), self._pass_tokens):
                batch.feed([tokens[offset : offset + self._pass_tokens]], stop_after=self._depth)
            self.keep(tokens, stem := contents(batch.cache))
        return stem

    def keep(self, tokens: Sequence[int], cache: KeysValues) -> None:
        """Takes over a cache that was computed with no edit."""
        self._tokens, self._cache = tokens, cache
