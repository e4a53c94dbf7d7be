"""vLLM runs a model's adapter, and never starts with weights that are missing."""

from contextlib import closing

import numpy as np
import pytest

from frr.engines.interface import Score
from frr.engines.vllm.engine import VllmEngine
from frr.errors import InputError
from frr.running.vllm_modes import checked_vllm
from frr.running.vllm_weights import folder_for_vllm
from support.adapters import TOKENS, edit_weights, fetched, saved_adapter, without
from support.tiny import random_model, saved_model
from vllm_suite.on_cpu import OPTIONS

SMALL = {"dtype": "float32", "max_model_len": 64, **OPTIONS}


def test_an_adapter_gives_pefts_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved_model(base := tmp_path / "base", vocab=300)
    random_model("qwen3", vocab=300, tie_word_embeddings=True).save_pretrained(base)
    tuned = saved_adapter(tmp_path / "tuned", base, modules_to_save=["lm_head"])
    folder = folder_for_vllm(fetched("./tuned"), "float32")
    with closing(VllmEngine(str(folder), True, **SMALL)) as engine:
        [(_, scores)] = engine.score([Score(tokens=TOKENS[0].tolist(), start=1)])
    expected = tuned(TOKENS).logits[0, :-1].log_softmax(-1).gather(1, TOKENS[0, 1:, None])
    np.testing.assert_allclose(scores, expected.detach()[:, 0], atol=2e-3)


def test_a_missing_weight_is_refused(tmp_path):
    saved_model(tmp_path, vocab=300, architecture="qwen3")
    edit_weights(tmp_path / "model.safetensors", without("layers.2.mlp.down_proj"))
    with pytest.raises(InputError, match=r"missing, such as model\.layers\.2\.mlp\.down_proj"):
        checked_vllm(fetched(tmp_path), "eager", SMALL, lambda text: list(text.encode()), None)
