"""Forward hooks that hand each layer's states to the chunks of the current forward pass."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import nn

from frr.engines.hooked import Place, RequestChunk, Stream
from frr.errors import EngineError


class DeepEnough(Exception):
    """Raised inside a forward pass once no deeper layer is needed."""


class Hooks:
    """Hooks on a model's embedding, blocks and MLPs. `depth` is the number of blocks."""

    def __init__(self, model: nn.Module, depth: int) -> None:
        self._chunks: Sequence[RequestChunk] = ()
        self._stop_after: int | None = None
        blocks = self.blocks = _find_blocks(model, depth)
        self._handles = [blocks[0].register_forward_pre_hook(self._on_embedding, with_kwargs=True)]
        for layer, block in enumerate(blocks, 1):
            self._watch(block, ("residual", layer))
            mlp = getattr(block, "mlp", None)
            if isinstance(mlp, nn.Module):
                self._watch(mlp, ("mlp_output", layer))

    def _watch(self, module: nn.Module, place: Place) -> None:
        self._handles.append(module.register_forward_hook(partial(self._on_output, place)))

    def close(self) -> None:
        """Remove the hooks, leaving the model as it was."""
        for handle in self._handles:
            handle.remove()

    def begin(self, chunks: Sequence[RequestChunk], stop_after: int | None = None) -> None:
        """Prepare a pass over these chunks, which raises DeepEnough after layer `stop_after`."""
        self.end()
        self._chunks, self._stop_after = chunks, stop_after

    def end(self) -> None:
        """End the current pass, and mark any request with pending work as failed."""
        for chunk in self._chunks:
            chunk.close()
        self._chunks, self._stop_after = (), None

    @contextmanager
    def step(self, chunks: Sequence[RequestChunk], stop_after: int | None = None) -> Iterator[None]:
        """Wrap one forward pass in `begin` and `end`, and catch its early stop."""
        self.begin(chunks, stop_after)
        try:
            yield
        except DeepEnough:
            pass
        finally:
            self.end()

    def _on_embedding(self, _: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if self._chunks:
            # vLLM's native blocks take integer positions first.
            inputs = (x for x in (*args, *kwargs.values()) if isinstance(x, torch.Tensor))
            self._visit(("residual", 0), next(x for x in inputs if x.is_floating_point()), None)

    def _on_output(self, place: Place, _: nn.Module, __: Any, output: Any) -> None:
        if self._chunks or self._stop_after is not None:
            main, *rest = output if isinstance(output, tuple) else (output,)
            paired = place[0] == "residual" and rest and getattr(rest[0], "shape", 0) == main.shape
            self._visit(place, main, rest[0] if paired else None)

    def _visit(self, place: Place, main: torch.Tensor, addend: torch.Tensor | None) -> None:
        if waiting := [chunk for chunk in self._chunks if place in chunk.pending]:
            # `view` fails where `reshape` would copy, and an edit to a copy would be lost.
            width = main.shape[-1]
            stream = Stream(
                main.view(-1, width), None if addend is None else addend.view(-1, width)
            )
            for chunk in waiting:
                chunk.visit(place, stream)
        if place == ("residual", self._stop_after):
            raise DeepEnough


def find_decoder(model: nn.Module, depth: int) -> nn.Module:
    """Return the module that runs the blocks. Some models never call their `base_model`."""
    blocks = _find_blocks(model, depth)
    return next(one for one in model.modules() if any(part is blocks for part in one.children()))


def _find_blocks(model: nn.Module, depth: int) -> nn.ModuleList:
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == depth:
            return module
    raise EngineError(f"frr cannot find the {depth} transformer layers of {type(model).__name__}")
