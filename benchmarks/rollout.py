"""Unedited rollouts, against transformers' own `generate`."""

from contextlib import closing
from typing import Any

import torch

from benchmarks.loading import as_a_job_loads_it
from benchmarks.measure import Row, seconds, tolerance
from benchmarks.workload import Workload
from frr.engines.hf.engine import TransformersEngine
from frr.engines.interface import Generate, Stop

_PUZZLES, _NEW_TOKENS, _END = 16, 128, 2


def rollout_time(model: Any, workload: Workload, repeats: int) -> Row:
    prompts, found = workload.prompts(_PUZZLES), {}
    longest, loaded = max(map(len, prompts)), as_a_job_loads_it(model)

    def ours() -> None:
        requests = [Generate(tokens=p, max_tokens=len(p) + _NEW_TOKENS) for p in prompts]
        # A used engine would remember the shared start.
        with closing(TransformersEngine(loaded)) as engine:
            results = dict(engine.generate(requests, Stop(frozenset({_END}))))
        found["ours"] = [results[index].tokens for index in range(_PUZZLES)]

    def baseline() -> None:
        padded = torch.tensor([[-1] * (longest - len(p)) + p for p in prompts], device=model.device)
        found["baseline"] = model.generate(
            padded.clamp(min=0),
            attention_mask=padded >= 0,
            max_new_tokens=_NEW_TOKENS,
            do_sample=False,
            eos_token_id=_END,
            pad_token_id=_END,
        )[:, longest:].tolist()

    row = Row("rollout_time", *seconds(repeats, ours, baseline))
    equal = sum(
        map(
            lambda *one: agree("rollout_time", model, *one),
            prompts,
            found["ours"],
            found["baseline"],
        )
    )
    written = sum(map(len, found["ours"]))
    print(f"rollout_time: {equal} of {_PUZZLES} are equal, and the rest part at a near tie")
    print(f"rollout_time: prompts of up to {longest} tokens, and {written} tokens written")
    return row


def agree(row: str, model: Any, prompt: list[int], ours: list[int], theirs: list[int]) -> bool:
    """Rounding may decide a near tie, after which two continuations cannot be compared."""
    for at, (one, other) in enumerate(zip(ours, theirs, strict=False)):
        if one != other:
            tokens = torch.tensor([prompt + ours[:at]], device=model.device)
            logits = model(tokens, logits_to_keep=1).logits[0, 0].float()
            if abs(logits[one] - logits[other]) > tolerance(model.dtype) * (
                logits.max() - logits.mean()
            ):
                raise SystemExit(f"{row}: the outputs disagree")
            return False
    return True
