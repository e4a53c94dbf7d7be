"""Tiny random models of the architectures that reasoning models have, beside plain transformers."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from frr.engines.hf.batch import Batch
from frr.engines.hf.engine import TransformersEngine
from frr.engines.hf.plain import PlainEngine
from frr.engines.interface import Capture, Edit, Generate, Pool, Score
from frr.errors import InputError
from frr.models.fetching import fetch
from frr.models.registry import Weights
from frr.models.settings import Tuning
from frr.running.self_check import checked_engine
from support import plain
from support.contract import NEVER, in_order, prompts, table
from support.tiny import DEPTH, VOCAB, make_a_sink, random_model, saved_model

EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
ROUTED = EXPERTS | {"n_routed_experts": 4, "n_group": 1, "topk_group": 1}
LATENT = {"kv_lora_rank": 16, "q_lora_rank": 16, "qk_rope_head_dim": 16, "qk_nope_head_dim": 16}
LATENT |= {"v_head_dim": 16, "num_key_value_heads": 2, "head_dim": ...}
LINEAR = {"layer_types": ["linear_attention", "full_attention"] * 2}
LINEAR |= {f"linear_{part}_head_dim": 8 for part in ("key", "value")}
LINEAR |= {f"linear_num_{part}_heads": 2 for part in ("key", "value")}
SMALL_SHARED = {"num_experts": 4, "shared_expert_intermediate_size": 16}
LONGROPE = {
    "original_max_position_embeddings": 52,
    "rope_parameters": {
        "rope_type": "longrope",
        "rope_theta": 10000.0,
        "short_factor": [1.0] * 16,
        "long_factor": [4.0] * 16,
        "original_max_position_embeddings": 52,
    },
}
UNTIED, WINDOW = {"tie_word_embeddings": False}, {"sliding_window": 56}
FAST = {
    "qwen3_moe": EXPERTS | {"num_experts": 4},
    "mixtral": {"num_local_experts": 4},
    "deepseek_v3": ROUTED | LATENT | {"first_k_dense_replace": 1},
    "glm4": {},
    "glm4_moe": ROUTED,
    "minimax_m2": {"num_local_experts": 4, "num_experts_per_tok": 2},
    "gpt_oss": WINDOW | {"num_local_experts": 4, "num_experts_per_tok": 2},
    "gemma3_text": WINDOW | UNTIED,
    "olmo3": WINDOW,
    "exaone4": WINDOW,
    "granite": {},
    "phi3": {},
    # Their windows are longer than anything that the self-check pads.
    "llama4_text": {"attention_chunk_size": 56, "intermediate_size_mlp": 48},
    "gpt_neo": {"attention_types": [[["global", "local"], 2]], "window_size": 56, "head_dim": ...},
}
PLAIN = {
    "phi3": LONGROPE,
    "qwen3_next": LINEAR | EXPERTS | SMALL_SHARED,
    "qwen3_5_text": LINEAR,
    "lfm2": UNTIED | {"layer_types": ["conv", "full_attention"] * 2},
    "mamba": UNTIED | {"state_size": 4},
}
CASES = [(*one, TransformersEngine) for one in FAST.items()]
CASES += [(*one, PlainEngine) for one in PLAIN.items()]


def checked(model, certificate=None, longest=64):
    def encode(text):
        return [1 + byte % (VOCAB - 1) for byte in text.encode()]

    return checked_engine(model, Tuning(), encode, longest, certificate)


@pytest.mark.parametrize(
    ("architecture", "settings", "path"), CASES, ids=[f"{c[0]}-{c[2].__name__}" for c in CASES]
)
def test_an_uneven_batch_with_edits_gives_the_plain_results(architecture, settings, path):
    model, engine = (random_model(architecture, **settings) for _ in range(2))
    engine = checked(engine)
    assert type(engine) is path
    edit = Edit("subtract", table(0, 2), positions=(20, 30), rows=(0, 1), rescale=False)
    given = [{"tokens": t, "edits": (edit,)[:n]} for n, t in enumerate(prompts([33, 49, 81]))]

    requests = [Generate(**one, max_tokens=len(one["tokens"]) + 6) for one in given]
    expected = [plain.generate(model, request) for request in requests]
    assert [one.tokens for one in in_order(engine.generate(requests, NEVER))] == expected
    requests = [Score(**one, start=25) for one in given]
    for request, found in zip(requests, in_order(engine.score(requests)), strict=True):
        np.testing.assert_allclose(found, plain.score(model, request), atol=1e-3)
    assert not np.allclose(found, plain.score(model, replace(request, edits=())), atol=1e-2)
    pool = Pool(tuple(range(DEPTH + 1)), 2, ((3, 5, 0), (29, 33, 1)))
    requests = [Capture(**one, pools=(pool,)) for one in given]
    for request, [found] in zip(requests, in_order(engine.capture(requests)), strict=True):
        np.testing.assert_allclose(found, plain.capture(model, request)[0], atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("architecture", "settings", "path"), CASES, ids=[f"{c[0]}-{c[2].__name__}" for c in CASES]
)
def test_no_span_holds_the_huge_state_of_a_sink(architecture, settings, path):
    model, engine = (random_model(architecture, **settings) for _ in range(2))
    [tokens] = prompts([40])
    for one in (model, engine):
        make_a_sink(one, tokens[20])
    pools = [Pool((DEPTH,), 1, ((20, 23, 0),), skip_sinks=skip) for skip in (True, False)]
    [(without, with_sink)] = in_order(path(engine).capture([Capture(tokens=tokens, pools=pools)]))
    states = plain.forward(model, tokens)[0][DEPTH]
    np.testing.assert_allclose(without[0, 0], states[21:23].mean(axis=0), atol=2e-3, rtol=1e-3)
    assert np.linalg.norm(with_sink) > 5 * np.linalg.norm(without)


@pytest.fixture
def broken_padding(monkeypatch):
    """A fast path that lets tokens attend to padding, as a new architecture might."""
    feed = Batch.feed

    def unmasked(self, *arguments, **options):
        self._mask = torch.ones_like(self._mask)
        return feed(self, *arguments, **options)

    monkeypatch.setattr(Batch, "feed", unmasked)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_rounding_passes_the_self_check_and_a_fault_does_not(dtype, request, caplog, tmp_path):
    assert type(checked(random_model("gemma", **UNTIED).to(dtype))) is TransformersEngine
    request.getfixturevalue("broken_padding")
    engine = checked(random_model("gemma", **UNTIED).to(dtype), tmp_path / "passed")
    assert type(engine) is PlainEngine and not (tmp_path / "passed").exists()
    assert "one sequence at a time" in caplog.text and "are off by" in caplog.text


def test_a_pass_holds_up_to_the_length_that_was_tried(tmp_path, request):
    checked(random_model("gemma", **UNTIED), certificate := tmp_path / "passed")
    request.getfixturevalue("broken_padding")
    for longest, path in ((64, TransformersEngine), (65, PlainEngine)):
        assert type(checked(random_model("gemma", **UNTIED), certificate, longest)) is path


def test_a_model_whose_own_cache_is_wrong_is_refused():
    model = random_model("gemma", **UNTIED)
    model.model.norm.register_forward_hook(lambda _, __, out: -out if out.shape[1] == 1 else out)
    with pytest.raises(InputError, match=r"cannot run GemmaForCausalLM.*greedy tokens are off"):
        checked(model)


@pytest.mark.parametrize(("settings", "unbatched"), [({}, False), (LONGROPE, True)])
def test_a_model_with_longrope_is_recorded_as_unbatched(tmp_path, settings, unbatched):
    entry = saved_model(tmp_path / "model")
    config = tmp_path / "model/config.json"
    config.write_text(
        json.dumps(json.loads(config.read_text()) | settings | {"model_type": "phi3"})
    )
    now = fetch(Weights(source=entry["source"], layers=DEPTH, context=2048))
    assert now.unbatched == unbatched
