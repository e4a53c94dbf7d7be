"""Writes the positive control and its decoys: small Llamas whose weights are set, not trained.

What is true of each is then known from its wiring. They read the `lexicon` kind of family.

- Block 1 copies each word into the token after it, and the goal into the start of the plan.
- Block 2 gives a mention the colours that followed its word before. That is the word's role.
- Block 3 writes the word whose mentions have the goal's role.

A made-up word's embedding is drawn from its spelling alone, so it holds nothing of its role. Like
the words of Mystery BlocksWorld, it comes with a meaning of its own, which is usually wrong.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from frr import RESOURCES
from frr.base import derive_seed
from frr.families.lexicon import ACTIONS, COLOURS, HINTS, LexiconSet
from frr.inputs.traces.thinking import THINKING_END
from frr.namings.files import make_naming
from frr.prompts.records import PLAN_END, PLAN_START

NAMINGS = 40
"""The vocabulary has the words of `random-1` to `random-40`."""
WIDTH, HEAD = 96, 64

# The residual stream. ONE is so large that RMSNorm leaves everything else as it is.
ONE, IS_FIRST, IS_WORD, IS_COLOUR, IS_GOAL, IS_THINKING_END, IS_PLAN = range(7)
COLOUR, HINT, GOAL, ROLE = (slice(start, start + 4) for start in (8, 12, 16, 20))
WORD, WORD_BEFORE, ANSWER = (slice(start, start + 24) for start in (24, 48, 72))
PLACE = HINT  # No model reads both.
LARGE = 100.0
NUMBERS = ("1.", "2.", "3.", "4.")

# A head's dimensions. With this base, rotary embeddings turn only the first few.
ROTARY_BASE = 1e16
TURNING, SLOW = 6, 3
STILL, SPARE = 8, 40

SHARP = 30.0
"""A logit that leaves the alternatives no weight."""
DOUBT = 3.0
"""How many unseen entries a role is averaged with, so that it grows with the evidence."""
LEARNT, OWN_MEANING, CLEAN_MEANING, HINTED = 3.0, 1.0, 2.0, 2.0
"""The sizes of a role's sources."""


class Wiring(NamedTuple):
    learns: bool = True
    forgets: bool = False
    """Whether block 2 sees only the last few entries."""
    reads_hints: bool = False
    """Whether a mention takes the role of the hint before it."""
    reads_places: bool = False
    """Whether block 2 gives a mention its word's place in the numbered list before the record."""
    uses_roles: bool = False
    """If not, block 3 counts the words before the goal's colour, and never reads a mention."""


MODELS = {
    "rising": Wiring(uses_roles=True),
    "decoy-no-cause": Wiring(),
    "decoy-drift": Wiring(learns=False, reads_hints=True),
    "decoy-short-memory": Wiring(forgets=True),
    "decoy-place": Wiring(learns=False, reads_places=True),
}


class Head:
    """One attention head. Its logits are the products of `query` and `key`, with no scaling."""

    def __init__(self, attention: Any, index: int) -> None:
        rows = slice(index * HEAD, (index + 1) * HEAD)
        self.query, self.key = attention.q_proj.weight[rows], attention.k_proj.weight[rows]
        self._value, self._out = attention.v_proj.weight[rows], attention.o_proj.weight[:, rows]
        self._copied = 0

    def prefer(self, row: int, asker: int, target: int | slice, logit: float) -> None:
        """Tokens with the flag `asker` give this much more to those with the flag `target`."""
        self.query[row, asker] = logit / (LARGE if asker == ONE else 1)
        self.key[row, target] = 1

    def match(self, asked: slice, offered: slice, logit: float) -> None:
        size = asked.stop - asked.start
        self.query[STILL : STILL + size, asked] = logit * torch.eye(size)
        self.key[STILL : STILL + size, offered] = torch.eye(size)

    def copy(self, source: slice, target: slice, gain: float = 1) -> None:
        size = source.stop - source.start
        rows = slice(self._copied, self._copied + size)
        self._value[rows, source], self._out[target, rows] = torch.eye(size), gain * torch.eye(size)
        self._copied += size


def wire_blocks(model: Any, wiring: Wiring) -> None:
    first, second, third = (block.self_attn for block in model.model.layers)
    previous, goal, learner, answerer = (
        Head(first, 0),
        Head(first, 1),
        Head(second, 0),
        Head(third, 0),
    )

    # A query that is turned back by one position meets the key of the token before.
    angles = model.model.rotary_emb.inv_freq[:TURNING]
    previous.key[:TURNING, ONE] = 1 / LARGE
    previous.query[:TURNING, ONE] = SHARP * angles.cos() / LARGE
    previous.query[HEAD // 2 :][:TURNING, ONE] = -SHARP * angles.sin() / LARGE
    previous.copy(WORD, WORD_BEFORE)
    if wiring.reads_hints:
        previous.copy(HINT, ROLE, HINTED)
    if wiring.reads_places:
        previous.copy(PLACE, PLACE)
    goal.prefer(SPARE, ONE, IS_FIRST, SHARP)
    goal.prefer(SPARE + 1, IS_PLAN, IS_GOAL, 2 * SHARP)
    goal.copy(GOAL, GOAL)

    if wiring.learns:
        learner.match(WORD, WORD_BEFORE, SHARP)
        learner.prefer(SPARE, ONE, IS_FIRST, SHARP + math.log(DOUBT))
        learner.copy(COLOUR, ROLE, LEARNT)
    if wiring.forgets:  # A slowly turning dimension less a still one falls off with distance.
        learner.prefer(SLOW, ONE, IS_COLOUR, 4 * SHARP)
        learner.prefer(SPARE + 1, ONE, IS_COLOUR, -4 * SHARP)
    if wiring.reads_places:
        learner.match(WORD, WORD, SHARP)
        learner.prefer(SPARE, ONE, PLACE, SHARP)
        # The first token's pull fades with distance, so the code for the place grows like a role.
        learner.prefer(SPARE + 1, ONE, IS_FIRST, 2 * SHARP)
        learner.prefer(SLOW, ONE, IS_FIRST, 2)
        learner.copy(PLACE, ROLE, LEARNT)

    if wiring.uses_roles:
        answerer.match(GOAL, ROLE, SHARP / 2)
        answerer.prefer(SPARE, IS_PLAN, IS_WORD, SHARP)
        answerer.copy(WORD, ANSWER)
    else:
        answerer.match(GOAL, COLOUR, SHARP)
        answerer.copy(WORD_BEFORE, ANSWER)
    for attention in (first, second, third):
        attention.q_proj.weight *= HEAD**0.5


def wire_tokens(model: Any, vocabulary: Mapping[str, int], words: Sequence[str]) -> None:
    embedding, head = model.model.embed_tokens.weight, model.lm_head.weight
    embedding[:, ONE] = LARGE
    for token, flag in (
        ("record", IS_FIRST),
        (THINKING_END, IS_THINKING_END),
        (PLAN_START, IS_PLAN),
    ):
        embedding[vocabulary[token], flag] = 1
    for index, (colour, hint) in enumerate(zip(COLOURS, HINTS, strict=True)):
        embedding[vocabulary[colour], [IS_COLOUR, COLOUR.start + index]] = 1
        embedding[vocabulary[f"{colour}?"], [IS_GOAL, GOAL.start + index]] = 1
        marker = NUMBERS[index] if NUMBERS[index] in vocabulary else hint
        embedding[vocabulary[marker], HINT.start + index] = 1
    for word in words:
        rng, row = np.random.default_rng(derive_seed(word)), vocabulary[word]
        direction = torch.nn.functional.normalize(torch.tensor(rng.normal(size=24)), dim=0)
        embedding[row, IS_WORD], embedding[row, WORD] = 1, direction
        head[row, ANSWER] = SHARP / 2 * direction
        known = word in ACTIONS
        meaning = ACTIONS.index(word) if known else rng.integers(len(ACTIONS))
        embedding[row, ROLE.start + meaning] = CLEAN_MEANING if known else OWN_MEANING
    # Every response is: the end of thinking, the start of the plan, one word, the end of the plan.
    for flag, token in (
        (IS_GOAL, THINKING_END),
        (IS_THINKING_END, PLAN_START),
        (IS_WORD, PLAN_END),
    ):
        head[vocabulary[token], flag] = 2 * SHARP


@torch.no_grad()
def build(wiring: Wiring) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    namings = [make_naming(f"random-{n}", LexiconSet().named) for n in range(1, NAMINGS + 1)]
    words = [*ACTIONS, *(term.word for naming in namings for term in naming.terms.values())]
    marks = [THINKING_END, PLAN_START, PLAN_END]
    tokens = ["<unknown>", "record", *marks, *COLOURS, *(f"{c}?" for c in COLOURS), *HINTS, *words]
    tokens += NUMBERS if wiring.reads_places else ()
    vocabulary = {token: index for index, token in enumerate(tokens)}
    splitter = Tokenizer(models.WordLevel(vocabulary, tokens[0]))
    splitter.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    splitter.add_tokens(marks)
    config = LlamaConfig(
        vocab_size=len(tokens),
        hidden_size=WIDTH,
        intermediate_size=8,
        num_hidden_layers=3,
        num_attention_heads=2,
        head_dim=HEAD,
        rope_parameters={"rope_type": "default", "rope_theta": ROTARY_BASE},
        max_position_embeddings=100,
        bos_token_id=None,
        eos_token_id=vocabulary[PLAN_END],
    )
    model = LlamaForCausalLM(config).eval()
    for name, weight in model.named_parameters():
        weight.fill_(LARGE / WIDTH**0.5 if "norm" in name else 0)
    wire_tokens(model, vocabulary, words)
    wire_blocks(model, wiring)
    return model, PreTrainedTokenizerFast(tokenizer_object=splitter)


def main() -> None:
    for name, wiring in MODELS.items():
        for part in build(wiring):
            part.save_pretrained(RESOURCES / "controls" / name)


if __name__ == "__main__":
    main()
