"""Asynchronous scheduling, and what a job does when vLLM fails its self-check."""

import pytest
from vllm.platforms.cpu import CpuPlatform

from frr.engines.vllm.engine import VllmEngine
from frr.errors import InputError
from frr.models.fetching import fetch
from frr.models.registry import Weights
from frr.running.vllm_modes import checked_vllm
from support import plain
from support.contract import NEVER, generations, in_order
from support.tiny import DEPTH, random_model, saved_model
from vllm_suite.on_cpu import OPTIONS
from vllm_suite.test_parity import TIGHT, core, started


def test_edits_hold_when_steps_are_scheduled_ahead(tmp_path, monkeypatch):
    update = CpuPlatform.check_and_update_config

    def as_on_a_gpu(_, config):
        update(config)
        config.scheduler_config.async_scheduling = True

    monkeypatch.setattr(CpuPlatform, "check_and_update_config", classmethod(as_on_a_gpu))
    model, requests = random_model("qwen3"), generations(6)
    options = {"async_scheduling": True, **TIGHT}
    with started(model, tmp_path, **options) as engine:
        assert type(core(engine).scheduler).__name__ == "AsyncScheduler"
        results = in_order(engine.generate(requests, NEVER))
    assert [r.tokens for r in results] == [plain.generate(model, r) for r in requests]


@pytest.mark.parametrize("broken", [{"decode graphs"}, {"decode graphs", "eager"}])
def test_a_mode_that_fails_gives_way_to_eager_or_stops_the_job(tmp_path, monkeypatch, broken):
    source = saved_model(tmp_path / "model", architecture="qwen3")["source"]
    model, generate = fetch(Weights(source=source, layers=DEPTH, context=128)), VllmEngine.generate
    modes = iter(["decode graphs", "eager"])
    start = VllmEngine.__init__

    def noting_its_mode(self, *arguments, **options):
        start(self, *arguments, **options)
        self.is_broken = next(modes) in broken

    def with_wrong_decode_steps(self, *arguments):
        for index, result in generate(self, *arguments):
            if self.is_broken:
                result.tokens[1:] = [7] * len(result.tokens[1:])
            yield index, result

    monkeypatch.setattr(VllmEngine, "__init__", noting_its_mode)
    monkeypatch.setattr(VllmEngine, "generate", with_wrong_decode_steps)
    options = {"dtype": "float32", "max_model_len": 100, **OPTIONS}
    arguments = (
        model,
        "decode graphs",
        options,
        lambda text: list(text.encode()),
        tmp_path / "checked/model.txt",
    )
    if "eager" in broken:
        with pytest.raises(InputError, match=r"on vLLM: its greedy tokens are off"):
            checked_vllm(*arguments)
    else:
        engine, mode = checked_vllm(*arguments)
        engine.close()
        assert mode == "eager"
    assert len([*tmp_path.glob("checked/*")]) == 2 - len(broken)
