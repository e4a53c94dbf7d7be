"""Random bfloat16 weights in QwQ-32B's shape. Needs a GPU with 80 GB."""

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, Qwen2Config

from frr.engines.hf.engine import TransformersEngine
from frr.engines.interface import Capture, Edit, Generate, Pool, Score, Stop, VectorTable
from support.contract import in_order

DEPTH, WIDTH, VOCAB = 64, 5120, 152064
TOKENS = np.random.default_rng(0).integers(VOCAB, size=24576).tolist()


@pytest.fixture(scope="module")
def model():
    config = Qwen2Config(
        vocab_size=VOCAB,
        hidden_size=WIDTH,
        intermediate_size=27648,
        num_hidden_layers=DEPTH,
        num_attention_heads=40,
        num_key_value_heads=8,
    )
    torch.manual_seed(0)
    with torch.device("cuda"):
        return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)


@pytest.fixture(scope="module")
def engine(model):
    return TransformersEngine(model)


def test_a_whole_trace_is_captured_at_every_layer(model, engine):
    spans = tuple((end - 3, end, slot) for slot, end in enumerate(range(128, len(TOKENS) + 1, 128)))
    request = Capture(tokens=TOKENS, pools=(Pool(tuple(range(DEPTH + 1)), len(spans), spans),))
    weights = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    [[pooled]] = in_order(engine.capture([request]))
    extra = torch.cuda.max_memory_allocated() - weights
    print(f"{torch.cuda.get_device_name()}: {weights / 2**30:.1f} + {extra / 2**30:.1f} GiB")

    expected = []
    hook = model.model.layers[-1].register_forward_hook(
        lambda _, __, out: expected.extend(out[0, a:b].float().mean(0) for a, b, _ in spans)
    )
    with hook, torch.inference_mode():
        model.model(torch.tensor([TOKENS], device="cuda"), use_cache=False)
    cosines = torch.cosine_similarity(torch.tensor(pooled[:, -1]), torch.stack(expected).cpu())
    assert cosines.min() > 0.999


def test_scale_one_equals_the_baseline_and_the_papers_scale_does_not(engine):
    values = np.random.default_rng(1).normal(0, 30, (1, 1, WIDTH)).astype(np.float32)
    positions = tuple(range(1500, 2500, 20))
    edits = [
        (Edit("mix", VectorTable((20,), values), positions, (0,) * len(positions), scale),)
        for scale in (1, 2 / 3)
    ]
    # One at a time, since in bfloat16 the shape of a batch changes the rounding.
    base, same, steered = (
        in_order(engine.score([Score(tokens=TOKENS[:2540], start=2500, edits=edit)]))[0]
        for edit in ((), *edits)
    )
    np.testing.assert_array_equal(same, base)
    assert np.abs(steered - base).mean() > 0.01
    base, same = (
        in_order(
            engine.generate([Generate(tokens=TOKENS[:2500], edits=e, max_tokens=2532)], Stop())
        )
        for e in ((), edits[0])
    )
    assert same == base
