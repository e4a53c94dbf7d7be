"""`engine.name: auto` and `cpu_dtype: fastest` are settled once in a study, and not in silence."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from frr.errors import InputError
from frr.running.engine_choice import EngineChoice, choose_engine, engine_of
from frr.storage.records import write_records
from frr.study.config.loading import load_config
from frr.study.engines import check_one_engine, engine_warnings
from frr.study.layout import fill
from frr.study.study import Study
from support.project import ROOT, Project, changed

MODEL = "calibration"
VLLM, SLOW = (EngineChoice(name, "cuda", "float32") for name in ("vllm", "transformers"))
pytestmark = pytest.mark.skipif(find_spec("vllm"), reason="these need vLLM to be absent")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(engine=(), **entry):
    study = changed("engine", dict(engine) | {"batch_tokens": 300})
    study["registry"][MODEL] |= {"gpus": 1} | entry
    return study


def study_of(**changes):
    return Study(load_config([], ROOT / "config/models.yaml", settings(**changes)))


def store(study, naming, choice):
    """Write a result as a rollout with this engine would."""
    path = fill(study.layout.traces, author=MODEL, family="f", naming=naming, shard="0-0")
    arguments = {"settings": study.model_job(MODEL).model_dump(mode="json")}
    write_records(Path(path), "traces", {"arguments": arguments, "model": choice._asdict()})
    return Path(path)


def chosen(study):
    return choose_engine(study.model_job(MODEL), study.hardware(MODEL))


def test_a_fallback_is_announced_before_any_job_with_its_batch_size(tmp_path):
    output = Project(tmp_path, settings()).snakemake("-n")
    assert "runs on transformers, since vLLM is not installed" in output and "1 trace(s)" in output
    assert not [*engine_warnings(study_of(engine={"name": "transformers"}))]
    assert not [*engine_warnings(study_of(gpus=0))]


def test_auto_keeps_to_the_engine_of_earlier_results_with_the_same_settings():
    study = study_of()
    assert chosen(study) == SLOW
    store(study_of(engine={"name": "vllm"}), "a", VLLM)
    assert chosen(study) == SLOW
    store(study, "b", VLLM)
    assert chosen(study) == VLLM and not [*engine_warnings(study)]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_fastest_keeps_to_the_earlier_dtype_on_any_processor(dtype):
    store(
        study := study_of(gpus=0, cpu_dtype="fastest"),
        "a",
        EngineChoice("transformers", "cpu", dtype),
    )
    assert chosen(study).dtype == dtype


def test_results_that_already_mix_engines_are_refused():
    store(study := study_of(), "a", VLLM)
    check_one_engine(study)
    store(study, "b", SLOW)
    with pytest.raises(InputError, match=f"mix {VLLM} and {SLOW}"):
        check_one_engine(study)


def test_no_stage_pools_results_from_two_engines():
    study = study_of()
    first, second, third = (store(study, *one) for one in (("a", VLLM), ("b", VLLM), ("c", SLOW)))
    assert engine_of([first, second]) == {"engine": str(VLLM)}
    with pytest.raises(InputError, match="does not pool them"):
        engine_of([first, third])
