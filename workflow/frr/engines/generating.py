"""Apply edits to a Hugging Face model that the user runs, for example with `generate`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from inspect import signature
from typing import Any, NamedTuple

from transformers import Cache

from frr.engines.hooked import HookedRequest, RequestChunk
from frr.engines.hooks import Hooks, find_decoder
from frr.engines.interface import Edit
from frr.errors import EngineError


class Pass(NamedTuple):
    """One forward pass over a batch."""

    rows: int
    start: int
    """The position of the pass's first token, which is how many tokens the cache already holds."""
    length: int
    tokens: list[list[int]] | None
    """The token ids of each row, or None if the model was given embeddings."""


@contextmanager
def editing(model: Any, edits: Callable[[Pass], Sequence[Edit]]) -> Iterator[None]:
    """Edit every forward pass that the model makes inside the block.

    Args:
        edits: Returns one edit for each row of a pass. Its positions count from the start of that
            pass.
    """
    config = model.config.get_text_config()
    decoder = find_decoder(model, config.num_hidden_layers)
    positions = _Positions()
    requests: list[HookedRequest] = []
    outer: dict[str, Any] = {}

    def enter(module: Any, args: Any, kwargs: Any) -> None:
        """Keep the token ids, because a model with a vision tower gives its decoder embeddings."""
        outer["input_ids"] = _by_name(module, args, kwargs).get("input_ids")

    def begin(module: Any, args: Any, kwargs: Any) -> None:
        given = _by_name(module, args, kwargs)
        from_outside = outer.pop("input_ids", None)
        ids = from_outside if given.get("input_ids") is None else given["input_ids"]
        rows, count = (given["inputs_embeds"] if ids is None else ids).shape[:2]
        start = positions.advance(_cache_among(given.values()), count)
        own = edits(Pass(rows, start, count, None if ids is None else ids.tolist()))
        requests[:] = [HookedRequest(count, (edit,)) for edit in own]
        hooks.begin([RequestChunk(one, 0, count, row * count) for row, one in enumerate(requests)])

    def end(_: Any, __: Any, output: Any) -> None:
        hooks.end()
        positions.cache = _cache_among(output.values() if isinstance(output, Mapping) else output)
        for request in requests:
            request.finish(config.hidden_size)

    with (
        closing(Hooks(model, config.num_hidden_layers)) as hooks,
        model.register_forward_pre_hook(enter, with_kwargs=True),
        decoder.register_forward_pre_hook(begin, with_kwargs=True),
        decoder.register_forward_hook(end),
    ):
        yield


class _Positions:
    """Tracks how many tokens a cache holds, which a state-space model's cache does not report."""

    def __init__(self) -> None:
        self.cache: Any = None
        self._count = 0

    def advance(self, cache: Any, count: int) -> int:
        """Record a pass of `count` tokens, and return the position at which it starts."""
        if cache is None:
            start = 0
        elif any(hasattr(layer, "keys") for layer in cache.layers):
            start = int(cache.get_seq_length())
        elif cache is self.cache:
            start = self._count
        elif cache.layers and cache.has_previous_state():
            raise EngineError("this cache was filled outside the block, so positions are unknown")
        else:
            start = 0
        self._count = start + count
        return start


def _by_name(module: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    return {**dict(zip(signature(module.forward).parameters, args, strict=False)), **kwargs}


def _cache_among(values: Iterable[Any]) -> Any:
    """Find the cache by its type, because its name varies between models and releases."""
    return next((value for value in values if isinstance(value, Cache)), None)
