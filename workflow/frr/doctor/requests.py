"""Puts the same few requests to one engine. Each engine needs a process of its own."""

import sys
from pathlib import Path

import numpy as np

from frr.base import Record
from frr.engines.comparison import regret
from frr.engines.interface import (
    Capture,
    Edit,
    Generate,
    Pool,
    Score,
    Site,
    Stop,
    VectorTable,
)
from frr.jobs.progress import start_logging
from frr.models.settings import Hardware, ModelJob
from frr.running.certificates import sample_text
from frr.running.runner import Runner

CHUNK = 64
_LENGTH, _NEW_TOKENS = 2 * CHUNK + 1, 16


class Answers(Record):
    """Each list has the unedited request first, and then one for each edit."""

    states: list[list[list[float]]]
    """[request, layer, width]"""
    scores: list[list[float]]
    tokens: list[list[int]]
    regrets: list[float]
    """For each rival: by how many nats, at most, this engine prefers its own tokens."""
    dtype: str
    certificate: Path | None
    mode: str | None = None
    """On vLLM."""


class EngineTrial(Record):
    settings: ModelJob
    hardware: Hardware
    model: Path
    rivals: list[list[list[int]]] = []
    """The `tokens` of other engines."""


class _Unchecked(Runner):
    def graphs_are_checked(self) -> bool:
        return True


def answer(trial: EngineTrial) -> Answers:
    runner = _Unchecked({"journal_version": 0}, trial.settings, trial.hardware, trial.model)
    depth, engine = runner.model.layers, runner.engine(_LENGTH + _NEW_TOKENS, hooks=True)
    tokens = (runner.codec.encode(sample_text()) * _LENGTH)[:_LENGTH]
    arms = [(), *((edit,) for edit in _edits(depth, runner.model.width))]
    layers = tuple(sorted({0, (depth + 1) // 2, depth}))
    pool = Pool(layers, 1, ((CHUNK - 2, CHUNK + 2, 0), (_LENGTH - 1, _LENGTH, 0)))
    states = dict(engine.capture([Capture(tokens=tokens, edits=a, pools=(pool,)) for a in arms]))
    scores = dict(engine.score([Score(tokens=tokens, edits=a, start=CHUNK - 2) for a in arms]))
    requests = [Generate(tokens=tokens, edits=a, max_tokens=_LENGTH + _NEW_TOKENS) for a in arms]
    # Alone, a request's last chunk is one edited token, which looks like a decode step.
    written = [dict(engine.generate([request], Stop()))[0].tokens for request in requests]
    return Answers(
        states=[states[index][0][0].tolist() for index in range(len(arms))],
        scores=[scores[index].tolist() for index in range(len(arms))],
        tokens=written,
        regrets=[
            max(regret(engine, *each) for each in zip(requests, written, rival, strict=True))
            for rival in trial.rivals
        ],
        dtype=str(runner.identity["dtype"]),
        certificate=runner.certificate() if trial.settings.engine.name == "vllm" else None,
        mode=runner.provenance.get("vllm_mode"),
    )


def _edits(depth: int, width: int) -> list[Edit]:
    """Random directions, so that an edit that is skipped cannot pass for rounding."""
    random = np.random.default_rng(0)
    positions = (*range(CHUNK - 4, _LENGTH - 1, 2), _LENGTH - 1)

    def edit(layers: set[int], site: Site = "residual") -> Edit:
        values = random.standard_normal((len(layers), len(positions), width), np.float32)
        table, rows = VectorTable(tuple(sorted(layers)), values), tuple(range(len(positions)))
        return Edit("replace", table, positions, rows, site=site)

    middle = (depth + 1) // 2
    return [edit({0}), edit({middle}), edit(set(range(1, middle + 1)), site="mlp_output")]


if __name__ == "__main__":
    start_logging()
    given, out = map(Path, sys.argv[1:])
    out.write_text(answer(EngineTrial.model_validate_json(given.read_bytes())).model_dump_json())
