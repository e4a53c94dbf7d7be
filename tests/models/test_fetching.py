"""Fetching a model from a hub on loopback, through Hugging Face's own client."""

import json
import shutil

import pytest
from huggingface_hub import constants

from frr.errors import InputError
from frr.models import fetching
from frr.models.registry import ModelEntry, Weights
from frr.study.config.loading import load_config
from support.hub import COMMIT, hub
from support.project import ROOT, small_study

FILES = {
    path.name: path.read_bytes() for path in (ROOT / "resources/calibration/trained").iterdir()
}
WEIGHTS = Weights(source="lab/model", layers=4, context=64)


def test_a_busy_hub_is_asked_again_and_weights_are_fetched_once(monkeypatch, tmp_path):
    with hub(monkeypatch, tmp_path, FILES | {"consolidated.safetensors": b"again"}, busy=2) as sent:
        model = fetching.fetch(WEIGHTS)
        assert model.revision == COMMIT and (model.folder() / "model.safetensors").exists()
    assert [name for name in sent if name.endswith(".safetensors")] == ["model.safetensors"]


def test_a_hub_that_stays_busy_is_an_error(monkeypatch, tmp_path):
    with hub(monkeypatch, tmp_path, FILES, busy=3), pytest.raises(InputError, match="cannot get"):
        fetching.fetch(WEIGHTS)


def test_a_model_with_no_tokenizer_is_refused_before_its_weights_are_fetched(monkeypatch, tmp_path):
    files = {name: content for name, content in FILES.items() if name != "tokenizer.json"}
    with hub(monkeypatch, tmp_path, files) as sent, pytest.raises(InputError, match="no tokenizer"):
        fetching.fetch(WEIGHTS)
    assert "config.json" in sent and "model.safetensors" not in sent


def study_of(tmp_path, monkeypatch, model="lab/model", **entry):
    monkeypatch.chdir(tmp_path)
    study = small_study() | {"models": [model], "registry": {"model": entry} if entry else {}}
    (file := tmp_path / "study.json").write_text(json.dumps(study))
    return load_config([file], ROOT / "config/models.yaml")


def with_files(**texts):
    return FILES | {name.replace("__", "."): text.encode() for name, text in texts.items()}


def test_an_id_is_enough_and_the_study_then_opens_offline(monkeypatch, tmp_path):
    files = with_files(
        chat_template__jinja="{{ messages[0].content }}<seed:think></seed:think>",
        generation_config__json='{"do_sample": true, "temperature": 0.6, "top_k": 20}',
    )
    with hub(monkeypatch, tmp_path / "cache", files) as sent:
        config = study_of(tmp_path, monkeypatch)
    entry = config.entry("model")
    assert (entry.source, entry.layers, entry.context, entry.width) == ("lab/model", 4, 384, 96)
    assert (entry.chat, entry.thinking_end, entry.gpus) == (True, "</seed:think>", 1)
    assert (entry.sampling.temperature, entry.sampling.top_k, entry.sampling.top_p) == (0.6, 20, 1)
    assert entry.billion_parameters > 0 and "model.safetensors" not in sent

    shutil.rmtree(tmp_path / "cache")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert study_of(tmp_path, monkeypatch) == config
    changed = study_of(tmp_path, monkeypatch, context=300, thinking_end=None).entry("model")
    assert changed == entry.model_copy(update={"context": 300, "thinking_end": None})
    with pytest.raises(InputError, match=r"models\.model: cannot get lab/model at revision v2"):
        study_of(tmp_path, monkeypatch, revision="v2")


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("", {"chat": False, "thinking_end": None, "stop": ("[PLAN END]", "[STATEMENT]")}),
        ("User: {{ x }}", {"chat": True, "thinking_end": None, "stop": ()}),
        ("<|channel|>final<|message|>", {"thinking_end": "<|channel|>final<|message|>"}),
        ("</think> [/THINK]", None),
    ],
)
def test_a_folders_template_gives_its_prompt_format(monkeypatch, tmp_path, template, expected):
    (folder := tmp_path / "model").mkdir()
    for name, content in with_files(
        chat_template__jinja=template, tokenizer_config__json="{}"
    ).items():
        (folder / name).write_bytes(content)
    if expected is None:
        with pytest.raises(InputError, match="set `thinking_end`"):
            study_of(tmp_path, monkeypatch, "./model")
        expected = {"thinking_end": "</think>"}
        entry = study_of(tmp_path, monkeypatch, "./model", **expected).entry("model")
    else:
        entry = study_of(tmp_path, monkeypatch, "./model").entry("model")
    assert {key: getattr(entry, key) for key in expected} == expected


def test_an_entry_with_layers_and_context_gets_nothing_from_the_files(monkeypatch, tmp_path):
    source = str(ROOT / "resources/calibration/trained")
    entry = study_of(tmp_path, monkeypatch, "model", source=source, layers=4, context=384)
    assert entry.entry("model") == ModelEntry(source=source, layers=4, context=384)
