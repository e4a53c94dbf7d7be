"""Measures how much alignment each list of a BlocksWorld prompt gives by its order alone.

A pretrained model reads the prompt and one probe sentence, with ever more of its lists balanced.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from transformers import AutoModelForCausalLM, AutoTokenizer

from frr.analysis.cross_puzzle import Folds, gram_matrices, leave_one_out
from frr.base import KINDS
from frr.engines.cpu import pack_linear_layers
from frr.engines.hf.engine import TransformersEngine
from frr.engines.interface import Capture, Pool
from frr.families import listed_namings
from frr.families.blocksworld import BlocksWorld
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template

MODEL, LAYER, PUZZLES = "HuggingFaceTB/SmolLM2-135M-Instruct", 20, 8
NAMINGS = [f"mystery-{number}" for number in (1, 2, 4, 6, 7, 8)]
SENTENCE = "\n\nLet me recall the meaning of"
BALANCED = {
    "none": (),
    "rules": ("rules",),
    "rules and worked examples": ("rules", "examples"),
    "those, and all facts": None,
}


def balancing(lists: tuple[str, ...] | None) -> type[ListOrder]:
    """Return an order that arranges only the lists with these names, or with None all of them."""

    class PartlyBalanced(ListOrder):
        def arrange(self, items: Any, list_name: str) -> Any:
            balanced = lists is None or list_name in lists
            return super().arrange(items, list_name) if balanced else list(items)

    return PartlyBalanced


def rows() -> Iterator[dict[str, Any]]:
    model: Any = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    pack_linear_layers(model)
    engine, tokenizer = TransformersEngine(model), AutoTokenizer.from_pretrained(MODEL)
    source, template = BlocksWorld(puzzles=PUZZLES), compile_template(read_template("planning"))
    shared, puzzles = source.shared(), source.solved(0)
    for said, lists in BALANCED.items():
        requests = []
        for naming in map(listed_namings("blocksworld").__getitem__, NAMINGS):
            for number, puzzle in enumerate(puzzles):
                order = balancing(lists)("balanced", naming.name, number)
                text = shared.prompt(naming, template, puzzle, order).text
                lead = tokenizer.encode(text + SENTENCE)
                for concept in shared.named:
                    tokens = lead + tokenizer.encode(f" {naming.terms[concept.name].word}")
                    pool = Pool((LAYER,), 1, ((len(lead), len(tokens), 0),))
                    requests.append(Capture(tokens=tokens, pools=(pool,)))
        states = np.array([pooled[0] for _, pooled in sorted(engine.capture(requests))])
        states = states.reshape(len(NAMINGS), PUZZLES, len(shared.named), -1)
        row: dict[str, Any] = {"balanced": said}
        for kind in KINDS:
            sums = states.compress([concept.kind == kind for concept in shared.named], axis=2)
            gram = gram_matrices(Folds(sums, np.ones(sums.shape[:-1]))).across_puzzles
            row[kind] = float(leave_one_out(gram)[0])
        yield row


if __name__ == "__main__":
    print(pd.DataFrame(rows()).to_string(index=False, float_format="%.2f"))
