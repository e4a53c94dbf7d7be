"""Runs where vLLM is installed: edited continuations against the same requests with no edit."""

import json
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import seconds
from benchmarks.models import LARGE, QWQ_SHAPE, small_folder
from frr.engines.interface import Edit, Generate, Stop, VectorTable
from frr.engines.vllm.engine import VllmEngine

# The paper's window, and the typical length of QwQ's traces.
_WINDOW, _LENGTH, _REQUESTS = (1500, 2500), 16900, 8


def main(name: str, folder: Path, repeats: int) -> None:
    shrink = 16 if name == LARGE else 100
    start, end, length = (tokens // shrink for tokens in (*_WINDOW, _LENGTH))
    engine = _load(name, folder, max_model_len=length + 1)
    config, rng = engine.llm.llm_engine.model_config.hf_config, np.random.default_rng(0)
    values = rng.normal(0, 10, (1, 1, config.hidden_size)).astype(np.float32)
    table, positions = VectorTable((20,), values), tuple(range(start, end, 4))
    edit = Edit("mix", table, positions, (0,) * len(positions), scale=2 / 3)
    prompts = rng.integers(100, 40000, (_REQUESTS, end)).tolist()
    plain = [Generate(tokens=tokens, max_tokens=length) for tokens in prompts]
    edited = [replace(request, edits=(edit,)) for request in plain]

    short = replace(plain[0], max_tokens=end + 8)
    if _run(engine, [short]) != _run(engine, [replace(short, edits=(replace(edit, scale=1),))]):
        raise SystemExit("steered_decode: an edit with s = 1 changed the output")
    taken = seconds(repeats, partial(_run, engine, edited), partial(_run, engine, plain))
    (folder / "steered_decode.json").write_text(json.dumps(taken))


def _run(engine: VllmEngine, requests: list[Generate]) -> Any:
    engine.llm.reset_prefix_cache()
    return dict(engine.generate(requests, Stop()))


def _load(name: str, folder: Path, **options: Any) -> VllmEngine:
    if name == LARGE:
        QWQ_SHAPE.save_pretrained(folder / LARGE)
        options |= {"load_format": "dummy", "dtype": "bfloat16", "max_num_seqs": _REQUESTS}
        return VllmEngine(str(folder / LARGE), hooks=True, decode_graphs=True, **options)
    from vllm_suite.on_cpu import ENVIRONMENT, OPTIONS

    os.environ.update(ENVIRONMENT)
    options |= OPTIONS | {"dtype": "float32", "kv_cache_memory_bytes": 1 << 29}
    return VllmEngine(str(small_folder()), hooks=True, **options)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
