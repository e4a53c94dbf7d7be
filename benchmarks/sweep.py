"""A sweep with the likelihood outcome, against a hook and a full pass for each condition."""

from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.loading import as_a_job_loads_it
from benchmarks.measure import Row, check_agreement, seconds, tolerance
from benchmarks.workload import Workload
from frr.engines.hf.engine import TransformersEngine
from frr.engines.interface import Edit, Score, VectorTable
from frr.traces.mentions import find_mentions

_PAPER_LAYERS, _PAPER_DEPTH, _PAPER_WINDOW = (1, 5, 10, 20, 30, 40, 50, 60), 64, (1500, 2500)
_VECTOR_TYPES, _SCALE, _SCORED, _CPU_SHRINK = 3, 2 / 3, 40, 4


def sweep_time(model: Any, workload: Workload, repeats: int) -> Row:
    requests, found = _requests(model, workload), {}
    loaded = as_a_job_loads_it(model)

    def ours() -> None:
        # A used engine would remember the shared start.
        with closing(TransformersEngine(loaded)) as engine:
            results = dict(engine.score(requests))
        found["ours"] = np.stack([results[index] for index in range(len(requests))])

    def baseline() -> None:
        found["baseline"] = np.stack([_with_a_hook(model, request) for request in requests])

    row = Row("sweep_time", *seconds(repeats, ours, baseline))
    # As changes from the mean condition where rounding allows, so that a lost edit would show.
    mean = found["baseline"].mean(axis=0) * (model.dtype == torch.float32)
    allowed = max(0.01, tolerance(model.dtype))
    check_agreement("sweep_time", found["ours"] - mean, found["baseline"] - mean, allowed)
    return row


def _requests(model: Any, workload: Workload) -> list[Score]:
    shrink = _CPU_SHRINK if model.device.type == "cpu" else 1
    start, end = (bound // shrink for bound in _PAPER_WINDOW)
    [trace], config = workload.traces(1, end + _SCORED), model.config
    names = [concept.name for concept in workload.concepts]
    row_at = {
        position: names.index(mention.concept)
        for mention in find_mentions(trace, workload.naming)
        if start <= mention.start and mention.end <= end
        for position in range(mention.start, mention.end)
    }
    rng, requests = np.random.default_rng(0), []
    for paper_layer in _PAPER_LAYERS:
        layer = max(1, round(paper_layer * config.num_hidden_layers / _PAPER_DEPTH))
        for _ in range(_VECTOR_TYPES):
            values = rng.normal(0, 10, (1, len(names), config.hidden_size)).astype(np.float32)
            table = VectorTable((layer,), values)
            edit = Edit("mix", table, tuple(row_at), tuple(row_at.values()), _SCALE)
            requests.append(Score(tokens=trace.tokens, start=end, edits=(edit,)))
    return requests


def _with_a_hook(model: Any, request: Score) -> Any:
    [edit], tokens = request.edits, torch.tensor([request.tokens], device=model.device)
    vectors = torch.from_numpy(edit.vectors.values[0, list(edit.rows)]).to(model.device)
    block = model.model.layers[edit.vectors.layers[0] - 1]
    with block.register_forward_hook(partial(_steer, list(edit.positions), vectors)):
        logits = model(tokens, use_cache=False, logits_to_keep=_SCORED + 1).logits[0, :-1]
    scores = logits.float().log_softmax(-1).gather(1, tokens[0, request.start :, None])
    return scores[:, 0].cpu().numpy()


def _steer(at: list[int], vectors: torch.Tensor, _: Any, __: Any, output: torch.Tensor) -> None:
    states = output[0, at].float()
    mixed = _SCALE * states + (1 - _SCALE) * vectors
    mixed *= states.norm(dim=-1, keepdim=True) / mixed.norm(dim=-1, keepdim=True)
    output[0, at] = mixed.to(output.dtype)
