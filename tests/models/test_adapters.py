"""A model with a LoRA adapter, against PEFT's own model with nothing merged."""

import json
import shutil

import numpy as np
import pytest
import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
    PreTrainedTokenizerFast,
)

from frr.engines.hf.loading import load_ends, load_model
from frr.engines.unembedding import logits_of
from frr.errors import InputError
from frr.models.codec import Codec
from frr.models.description import described
from frr.models.fetching import files_on_disk, passed_over_an_adapter
from frr.models.registry import Source, Weights
from frr.running.vllm_weights import folder_for_vllm
from support.adapters import (
    adding,
    assert_same_logits,
    edit_json,
    edit_weights,
    fetched,
    saved_adapter,
    without,
)
from support.hub import COMMIT, hub
from support.tiny import DEPTH, WIDTH, random_model, saved_model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TIED = {"tie_word_embeddings": True}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16, "num_experts": 4}
ENDS = ["embed_tokens", "lm_head"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return saved_model(tmp_path_factory.mktemp("original"), vocab=300)["source"]


@pytest.fixture
def base(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(original, tmp_path / "base")


@pytest.fixture
def own(tmp_path):
    return tmp_path / "tuned"


def loaded(source, dtype="float32"):
    return load_model(fetched(source).files(), dtype)


@pytest.mark.parametrize(
    ("architecture", "model", "adapter"),
    [
        ("llama", {}, {"use_rslora": True, "rank_pattern": {"v_proj": 2}}),
        ("llama", {}, {"use_dora": True, "alpha_pattern": {"up_proj": 20}}),
        ("qwen2", {}, {"bias": "all", "target_modules": ["q_proj"], "layers_to_transform": [2]}),
        ("qwen2", {}, {"modules_to_save": [*ENDS, "norm"]}),
        ("qwen2", TIED, {"modules_to_save": ENDS}),
        ("qwen2", TIED, {"modules_to_save": ENDS[:1], "ensure_weight_tying": True}),
        ("qwen2", TIED, {"target_modules": ["lm_head", "o_proj"]}),
        ("qwen2", TIED, {"target_modules": ["embed_tokens"]}),
        ("qwen2", TIED, {"target_modules": ["embed_tokens"], "ensure_weight_tying": True}),
        ("qwen2", TIED, {"trainable_token_indices": [5, 17]}),
        ("gpt2", {"head_dim": ...}, {"target_modules": ["c_attn"], "fan_in_fan_out": True}),
        ("qwen3_moe", EXPERTS, {"target_modules": [], "target_parameters": ["experts.down_proj"]}),
    ],
)
def test_each_kind_of_lora_gives_pefts_logits(base, own, architecture, model, adapter):
    random_model(architecture, vocab=300, **model).save_pretrained(base)
    tuned = saved_adapter(own, base, **adapter)
    whole = loaded(own)
    assert_same_logits(whole, tuned)
    whole.save_pretrained("merged")
    assert_same_logits(AutoModelForCausalLM.from_pretrained("merged"), tuned)
    directions = np.eye(WIDTH, dtype=np.float32)[:3]
    ends = load_ends(fetched(own).files())
    np.testing.assert_allclose(logits_of(ends, directions), logits_of(whole, directions), atol=1e-4)


@pytest.mark.parametrize(("kind", "text"), [("gemma3", "gemma3_text"), ("qwen3_5", "qwen3_5_text")])
def test_an_adapter_that_was_trained_beside_a_vision_tower(base, own, kind, text):
    vision = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 1, "depth": 1}
    vision |= {"num_hidden_layers": 1, "image_size": 28, "patch_size": 14, "num_heads": 1}
    language = random_model(text, layer_types=["full_attention"] * DEPTH).config
    config = AutoConfig.for_model(kind, text_config=language.to_dict(), vision_config=vision)
    whole = AutoModelForImageTextToText.from_config(config)
    whole.save_pretrained(base)
    tuned = saved_adapter(own, base, whole)
    assert_same_logits(loaded(own), tuned)


def test_an_adapter_beside_the_weights_changes_those_and_the_revision(base):
    before = fetched(base)
    assert not passed_over_an_adapter(before)
    tuned = saved_adapter(base, base)
    edit_json(base / "adapter_config.json", base_model_name_or_path="/on/another/machine")
    assert_same_logits(loaded(base), tuned)
    assert passed_over_an_adapter(before) and fetched(base).revision != before.revision


def test_vllm_is_given_the_merged_weights(base, own):
    tuned = saved_adapter(own, base)
    merged = folder_for_vllm(fetched(own), "float32")
    assert_same_logits(AutoModelForCausalLM.from_pretrained(merged), tuned)


def test_the_files_of_both_parts_decide_the_revision(base, own):
    saved_adapter(own, base)
    edit_json(own / "adapter_config.json", base_model_name_or_path="base")
    files = files_on_disk(Weights(source="./tuned", layers=DEPTH, context=128))
    assert {"base/model.safetensors", "tuned/adapter_model.safetensors"} <= set(map(str, files))
    first = fetched(own)
    edit_json(own / "adapter_config.json", lora_alpha=12)
    second = fetched(own)
    random_model(vocab=300, seed=1).save_pretrained(base)
    assert len({first.revision, second.revision, fetched(own).revision}) == 3
    with pytest.raises(InputError, match="changed during the run"):
        second.files()


def test_an_adapters_own_tokens_and_template_are_used(base, own):
    tokenizer = PreTrainedTokenizerFast.from_pretrained(base)
    tokenizer.add_special_tokens({"eos_token": "<done>"})
    tokenizer.chat_template = "Q: {{ messages[-1].content }}"
    model = AutoModelForCausalLM.from_pretrained(base)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    tuned = saved_adapter(own, base, model)
    tokenizer.save_pretrained(own)
    assert_same_logits(loaded(own), tuned)
    record = fetched(own)
    codec = Codec(record.folder())
    assert codec.encode_prompt("a<done>", True, None) == codec.encode("Q: a<done>")
    assert tokenizer.eos_token_id in record.stop_tokens


def test_an_adapter_and_its_base_come_from_the_hub(base, own, tmp_path, monkeypatch):
    tuned = saved_adapter(own, base)
    edit_json(own / "adapter_config.json", base_model_name_or_path="lab/base")
    shutil.copy(base / "config.json", own)  # Some trainers save one.
    adapter, below = ({p.name: p.read_bytes() for p in one.iterdir()} for one in (own, base))
    with hub(monkeypatch, tmp_path / "cache", adapter, others={"lab/base": below}) as sent:
        entry = described({}, Source(source="lab/tuned"), tmp_path / "note.json", 80)
        assert (entry["layers"], entry["chat"]) == (DEPTH, True) and entry["billion_parameters"]
        assert not any(name.endswith(".safetensors") for name in sent)
        record = fetched("lab/tuned")
    assert (record.base, record.revision) == ("lab/base", f"{COMMIT}+{COMMIT}")
    assert_same_logits(load_model(record.files(), "float32"), tuned)


def config_says(**changes):
    return lambda own, _: edit_json(own / "adapter_config.json", **changes)


def weights_are(change):
    return lambda own, _: edit_weights(own / "adapter_model.safetensors", change)


def quantize(_, base):
    edit_json(base / "config.json", quantization_config={"quant_method": "bitsandbytes"})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (config_says(base_model_name_or_path="/gone/model"), "set `base_model_name_or_path`"),
        (config_says(base_model_name_or_path=None), "set `base_model_name_or_path`"),
        (config_says(peft_type="PROMPT_TUNING"), "`peft_type` PROMPT_TUNING"),
        (config_says(target_modules=["q_proj"]), "are not used"),
        (config_says(target_modules=["c_attn"]), "cannot be merged"),
        (config_says(r=8), "size mismatch"),
        (config_says(modules_to_save=["lm_head"]), "cannot be merged.*lm_head"),
        (weights_are(without("layers.3.")), "are missing"),
        (weights_are(lambda _: {}), "are missing"),
        (weights_are(adding("base_model.model.score.weight")), "are not used"),
        (lambda own, _: (own / "adapter_model.safetensors").unlink(), "reads no pickles"),
        (lambda own, base: shutil.copy(own / "adapter_config.json", base), "another adapter"),
        (quantize, "which is quantized"),
    ],
)
def test_an_adapter_that_would_not_be_applied_whole_is_refused(base, own, damage, message):
    saved_adapter(own, base)
    damage(own, base)
    with pytest.raises(InputError, match=message):
        loaded(own)


def test_an_adapter_that_rounding_would_erase_is_refused(base, own):
    saved_adapter(own, base, size=1e-4)
    with pytest.raises(InputError, match=r"rounding to torch\.bfloat16.*`engine\.dtype`"):
        loaded(own, "bfloat16")
    saved_adapter(own, base)
    assert loaded(own, "bfloat16").dtype == torch.bfloat16


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("adapter_model.safetensors", "no adapter_config.json"),
        ("tuned.safetensors", "tuned.safetensors of .* are not used"),
        ("model.safetensors.index.json", "model.safetensors of .* are not used"),
    ],
)
def test_a_second_set_of_weights_is_not_passed_over(base, name, message):
    (base / name).write_text(json.dumps({"weight_map": {"a": "model-1-of-1.safetensors"}}))
    with pytest.raises(InputError, match=message):
        fetched(base)
