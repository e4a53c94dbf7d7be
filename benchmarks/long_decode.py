"""Decoding late in a long trace, against `generate` and against what no engine can avoid."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import torch
from torch.nn.functional import pad
from transformers import DynamicCache

from benchmarks.loading import as_a_job_loads_it
from benchmarks.measure import Row, seconds
from benchmarks.rollout import agree
from benchmarks.workload import Workload
from frr.engines.cpu import PackedLinear
from frr.engines.hf.engine import TransformersEngine
from frr.engines.interface import Generate, Stop

DECODING_ROWS = ("long_decode", "decode_vs_bound", "decode_vs_products")
_SEQUENCES, _HELD_TOKENS, _STEPS = 32, 2000, 16

Written = list[list[int]]


def long_decode(model: Any, workload: Workload, repeats: int) -> Iterator[Row]:
    """Only decoding steps are timed. Sequences differ in length, as they do in a study."""
    assert model.config.num_key_value_heads < model.config.num_attention_heads
    [trace] = workload.traces(1, _HELD_TOKENS + _SEQUENCES)
    # Starts of one text, so that one pass gives every cache. Each sequence has its own copy.
    prompts = [trace.tokens[: _HELD_TOKENS + row] for row in range(_SEQUENCES)]
    read = model.base_model(torch.tensor([prompts[-1]], device=model.device), use_cache=True)
    cache = [(layer.keys, layer.values) for layer in read.past_key_values.layers]
    loaded = as_a_job_loads_it(model)
    rounds = []
    for _ in range(repeats):
        (ours, tokens), (baseline, expected) = (
            _ours(loaded, prompts),
            _generate(model, prompts, cache),
        )
        rounds.append((ours, baseline, *_bounds(loaded, cache)))
    equal = sum(map(lambda *one: agree("long_decode", model, *one), prompts, tokens, expected))
    print(f"long_decode: {equal} of {_SEQUENCES} are equal, and the rest part at a near tie")
    ours, *baselines = map(min, zip(*rounds, strict=True))
    for name, baseline in zip(DECODING_ROWS, baselines, strict=True):
        yield Row(name, ours, baseline)


def _ours(model: Any, prompts: Written) -> tuple[float, Written]:
    times = []

    def note_time(_: Sequence[int]) -> bool:
        times.append(time.perf_counter())
        return False

    requests = [Generate(tokens=p, max_tokens=len(p) + _STEPS + 1) for p in prompts]
    with closing(TransformersEngine(model, _SEQUENCES, batch_tokens=10**6)) as engine:
        results = dict(engine.generate(requests, Stop(after=note_time)))
    return times[-1] - times[_SEQUENCES - 1], [results[row].tokens for row in range(_SEQUENCES)]


def _generate(model: Any, prompts: Written, cache: list[Any]) -> tuple[float, Written]:
    longest, filled, times = max(map(len, prompts)), DynamicCache(), []
    for layer, parts in enumerate(cache):
        keys, values = (
            torch.cat([pad(part[:, :, : len(p) - 1], (0, 0, longest - len(p), 0)) for p in prompts])
            for part in parts
        )
        filled.update(keys, values, layer)

    def note_time(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
        tokens[0, -1].item()  # Waits for a GPU.
        times.append(time.perf_counter())
        return torch.zeros(len(tokens), dtype=torch.bool, device=tokens.device)

    padded = torch.tensor([[-1] * (longest - len(p)) + p for p in prompts], device=model.device)
    written = model.generate(
        padded.clamp(min=0),
        attention_mask=padded >= 0,
        past_key_values=filled,
        max_new_tokens=_STEPS + 1,
        do_sample=False,
        eos_token_id=-1,
        pad_token_id=0,
        stopping_criteria=[note_time],
    )
    return times[-1] - times[0], written[:, longest:].tolist()


def _bounds(model: Any, cache: list[Any]) -> tuple[float, float]:
    """Every linear layer's product, with one read of the cache or with attention's two products."""
    linears: list[Any] = [
        m for m in model.modules() if isinstance(m, torch.nn.Linear | PackedLinear)
    ]
    like = {"dtype": model.dtype, "device": model.device}
    inputs = {one.in_features: torch.randn(_SEQUENCES, one.in_features, **like) for one in linears}
    held = _HELD_TOKENS + (_SEQUENCES + _STEPS) // 2
    # As [sequence, head, head width, token], the layout in which the products are fastest.
    stores = [[part[:, :, :held].mT.repeat(_SEQUENCES, 1, 1, 1) for part in one] for one in cache]
    _, heads, width, _ = stores[0][0].shape
    query = torch.randn(_SEQUENCES, heads, model.config.num_attention_heads // heads, width, **like)

    def steps(attend: Callable[[torch.Tensor, torch.Tensor], object]) -> None:
        for _ in range(_STEPS):
            for linear in linears:
                linear(inputs[linear.in_features])
            for keys, values in stores:
                attend(keys, values)

    read, products = seconds(
        1,
        partial(steps, lambda keys, values: (keys.sum(), values.sum())),
        partial(steps, lambda keys, values: query @ keys @ values.mT),
    )
    return read, products
