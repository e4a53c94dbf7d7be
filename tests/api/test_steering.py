"""`steer` and `steer_mentions` under `generate`, beside a plain hook on a model with no cache."""

from operator import attrgetter

import numpy as np
import pytest
import torch
import xarray as xr

from frr.api import steer, steer_mentions
from support.tiny import WIDTH, random_model

PROMPT, NEW_TOKENS, LAYER = [11, 72, 5, 140, 33, 98], 8, 2
VECTORS = 3 * np.random.default_rng(0).standard_normal((2, WIDTH)).astype(np.float32)
MODELS = {
    "qwen2": ("model.layers", {}),
    "gpt2": ("transformer.h", {"head_dim": ...}),
    "opt": ("model.decoder.layers", {"ffn_dim": 48, "word_embed_proj_dim": WIDTH, "init_std": 0.3}),
    "mamba": ("backbone.layers", {"state_size": 4, "tie_word_embeddings": False}),
}


def generated(model, **options):
    tokens = torch.tensor([PROMPT])
    options |= {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS, "do_sample": False}
    return model.generate(tokens, output_logits=True, return_dict_in_generate=True, **options)


@torch.no_grad()
def plain_logits(model, architecture, tokens, vectors):
    """Return the generated tokens' logits, with each position's state replaced by its vector."""

    def edit(_, __, output):
        for position, vector in vectors.items():
            (output[0] if isinstance(output, tuple) else output)[0, position] = torch.tensor(vector)

    with attrgetter(MODELS[architecture][0])(model)[LAYER - 1].register_forward_hook(edit):
        return model(tokens[:, :-1], use_cache=False).logits[0, len(PROMPT) - 1 :]


def check(model, architecture, output, vectors):
    edited, unedited = (
        plain_logits(model, architecture, output.sequences, v) for v in (vectors, {})
    )
    torch.testing.assert_close(torch.cat(output.logits), edited, atol=2e-3, rtol=0)
    assert not torch.allclose(edited, unedited, atol=1e-2)


REPLACE = {"operation": "replace", "scale": 1, "rescale": False}


@pytest.mark.parametrize("positions", [[0, 5], [2, len(PROMPT) + 2]], ids=str)
@pytest.mark.parametrize("architecture", MODELS)
def test_only_the_given_positions_are_edited_in_each_call(architecture, positions):
    model = random_model(architecture, **MODELS[architecture][1])
    with steer(model, xr.DataArray(VECTORS[0], {"layer": LAYER}, "width"), positions, **REPLACE):
        outputs = [generated(model), generated(model)]
    for output in outputs:
        check(model, architecture, output, dict.fromkeys(positions, VECTORS[0]))


class Spelling:
    """Even tokens say "up", and odd ones " pick" or " stack"."""

    def decode(self, tokens):
        return "".join((" up", " pick", " up", " stack")[token % 4] for token in tokens)


@pytest.mark.parametrize("prompt", [False, True])
@pytest.mark.parametrize("use_cache", [False, True])
def test_mentions_are_edited_as_they_are_generated(prompt, use_cache):
    model, words = random_model(), {"lift": "pick up", "pile": ["stack"], "other": "rest"}
    vectors = xr.DataArray(
        VECTORS, {"layer": LAYER, "concept": ["lift", "pile"]}, ("concept", "width")
    )
    with steer_mentions(model, Spelling(), vectors, words, prompt=prompt, **REPLACE) as edits:
        output = generated(model, use_cache=use_cache)
    tokens = output.sequences[0, :-1].tolist()
    expected = {
        at: "pile" if token % 4 == 3 else "lift"
        for at, token in enumerate(tokens)
        if token % 4 == 3 or (token % 2 == 0 and at and tokens[at - 1] % 4 == 1)
        if prompt or at >= len(PROMPT)
    }
    assert {edit.position: edit.concept for edit in edits} == expected
    assert max(expected) >= len(PROMPT)
    check(model, "qwen2", output, {at: vectors.sel(concept=c).values for at, c in expected.items()})


class TwoBytes:
    """Tokens 5 and 140 are the two halves of one character, and the others are full stops."""

    def decode(self, tokens):
        halves = {5: "猫".encode()[:2], 140: "猫".encode()[2:]}
        return b"".join(halves.get(token, b".") for token in tokens).decode(errors="replace")


def test_a_mention_is_edited_at_the_token_that_completes_its_last_character():
    model = random_model()
    vectors = xr.DataArray(VECTORS[:1], {"layer": LAYER, "concept": ["cat"]}, ("concept", "width"))
    with steer_mentions(model, TwoBytes(), vectors, {"cat": "猫"}, prompt=True) as edits:
        model(torch.tensor([PROMPT]))
    assert [edit.position for edit in edits] == [PROMPT.index(140)]
