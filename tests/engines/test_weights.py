"""A model runs with exactly the weights in its files, or not at all."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForImageTextToText

from frr.engines.hf.loading import load_ends, load_model
from frr.engines.hf.weights import check_weights
from frr.engines.model_files import ModelFiles
from frr.errors import InputError
from support.adapters import adding, assert_same_logits, edit_json, edit_weights, without
from support.tiny import DEPTH, random_model

EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16, "num_experts": 4}
ROUTED = EXPERTS | {"n_routed_experts": 4, "n_group": 1, "topk_group": 1}
TIED = {"tie_word_embeddings": True}


def saved(folder, model, change=dict):
    model.save_pretrained(folder)
    edit_weights(folder / "model.safetensors", change)
    return ModelFiles("./mine", folder)


def prefixed(prefix):
    return lambda weights: {prefix + name: one for name, one in weights.items()}


def with_a_head(weights):
    return weights | {"lm_head.weight": weights["model.embed_tokens.weight"].clone()}


@pytest.mark.parametrize(
    ("architecture", "settings", "change"),
    [
        ("llama", TIED, dict),
        ("llama", TIED, with_a_head),
        ("llama", TIED, lambda w: {name.removeprefix("model."): one for name, one in w.items()}),
        ("llama", {}, adding("model.layers.0.self_attn.rotary_emb.inv_freq")),
        ("qwen2", {}, adding("model.layers.1.self_attn.rotary_emb.cos_cached")),
        ("gpt2", {"head_dim": ...}, adding("transformer.h.0.attn.masked_bias")),
        ("gpt_neox", {}, adding("gpt_neox.layers.0.attention.bias")),
        ("qwen3", {}, adding("mtp.fc.weight", "model.mtp_layers.0.input_proj.weight")),
        ("qwen3", {}, adding("visual.blocks.0.attn.qkv.weight", "multi_modal_projector.a.bias")),
        (
            "glm4_moe",
            ROUTED | {"num_nextn_predict_layers": 1},
            adding("model.layers.4.enorm.weight"),
        ),
        ("qwen3_moe", EXPERTS, dict),
        ("mixtral", {"num_local_experts": 4}, dict),
        ("gpt_oss", {"num_local_experts": 4, "num_experts_per_tok": 2}, dict),
        ("mamba", {"state_size": 4}, dict),
    ],
)
def test_a_healthy_checkpoint_loads_as_it_was_saved(tmp_path, architecture, settings, change):
    model = random_model(architecture, **settings)
    files = saved(tmp_path, model, change)
    assert check_weights(files)
    assert_same_logits(load_model(files, "float32"), model)


@pytest.mark.parametrize(
    ("architecture", "change", "message"),
    [
        ("llama", prefixed("base_model.model."), "are missing.*are not used, such as base_model"),
        ("llama", prefixed("_orig_mod."), "are missing"),
        ("llama", without("layers.2.self_attn.k_proj"), "1 weight.s. are missing.*2.self_attn.k_"),
        ("llama", without("lm_head"), "are missing, such as lm_head.weight"),
        ("llama", adding("model.layers.0.self_attn.q_proj.bias"), "not used.*q_proj.bias"),
        ("llama", adding("model.layers.0.self_attn.q_proj.lora_A.weight"), "not used.*lora_A"),
        ("llama", adding("model.layers.0.mlp.up_proj.weight_scale"), "not used.*weight_scale"),
        ("llama", adding(f"model.layers.{DEPTH}.input_layernorm.weight"), "not used.*layers.4"),
        ("llama", adding("model.embed_tokens.weight"), "wrong shape.*embed_tokens"),
        ("qwen3_moe", without("layers.1.mlp.experts.3."), "do not match its config"),
        ("qwen3_moe", without("layers.1.mlp.experts.2.up_proj"), "do not match its config"),
    ],
)
def test_weights_that_do_not_match_the_config_are_refused(tmp_path, architecture, change, message):
    settings = EXPERTS if "moe" in architecture else {}
    files = saved(tmp_path, random_model(architecture, **settings), change)
    for load in (check_weights, lambda files: load_model(files, "float32")):
        with pytest.raises(InputError, match=message):
            load(files)


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_an_absent_or_damaged_shard_is_named(tmp_path, damage):
    random_model().save_pretrained(tmp_path, max_shard_size="200KB")
    files = ModelFiles("./mine", tmp_path)
    assert check_weights(files)
    damage(shard := sorted(tmp_path.glob("*.safetensors"))[1])
    with pytest.raises(InputError, match=f"missing, since {shard.name}"):
        check_weights(files)


def test_the_unembedding_refuses_a_missing_head(tmp_path):
    with pytest.raises(InputError, match="missing, such as lm_head"):
        load_ends(saved(tmp_path, random_model("llama"), without("lm_head")))


@pytest.mark.parametrize(("kind", "text"), [("gemma3", "gemma3_text"), ("qwen3_5", "qwen3_5_text")])
def test_a_vision_tower_may_be_there_or_not(tmp_path, kind, text):
    vision = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 1, "depth": 1}
    vision |= {"num_hidden_layers": 1, "image_size": 28, "patch_size": 14, "num_heads": 1}
    language = random_model(text, layer_types=["full_attention"] * DEPTH).config
    config = AutoConfig.for_model(kind, text_config=language.to_dict(), vision_config=vision)
    whole = AutoModelForImageTextToText.from_config(config).eval()
    for change in (dict, without("vis")):
        assert_same_logits(load_model(saved(tmp_path, whole, change), "float32"), whole)
    with pytest.raises(InputError, match="are missing"):
        check_weights(saved(tmp_path, whole, without("layers.1.mlp")))


@pytest.mark.parametrize(
    ("method", "parts"),
    [
        ("awq", ["qweight", "qzeros", "scales"]),
        ("fp8", ["weight", "weight_scale_inv"]),
        ("compressed-tensors", ["weight_packed", "weight_scale", "weight_shape"]),
    ],
)
def test_a_quantized_checkpoint_is_checked_for_missing_weights(tmp_path, method, parts):
    def quantized(weights):
        stems = [name.removesuffix("weight") for name in weights if name.endswith("_proj.weight")]
        packed = {stem + part: torch.ones(8, 8) for stem in stems for part in parts}
        return without("_proj.weight")(weights) | packed

    files = saved(tmp_path, random_model("qwen3_moe", **EXPERTS), quantized)
    edit_json(tmp_path / "config.json", quantization_config={"quant_method": method})
    assert check_weights(files)
    edit_weights(tmp_path / "model.safetensors", without("layers.3.self_attn.v_proj"))
    with pytest.raises(InputError, match=r"missing, such as model\.layers\.3\.self_attn\.v_proj"):
        check_weights(files)
