"""Null studies on a pretrained model, which reads texts that say nothing about their words.

There is one for each artefact. It passes if frr finds no alignment and supports no verdict, while
the same texts do give alignment without frr's cure.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from transformers import AutoModel, AutoTokenizer

from frr.analysis.criteria import SUPPORTED
from frr.analysis.geometry import same_and_different
from frr.api import open_study

STUDY, RESULTS = Path("validation/nulls.yaml"), Path("results/nulls")
MODEL, LAYER = "HuggingFaceTB/SmolLM2-135M", 16
NOUNS = ("horse", "lamp", "river", "bread")
MODIFIERS = (
    "volcano hospital football wedding pirate winter jazz police garlic desert robot church tax "
    "dinosaur airport poetry diamond cancer ocean election chess baby steel yoga prison forest "
    "computer cheese army ghost fashion space bank farm opera virus library circus oil mountain"
)
TEXTS = 10
NO_ALIGNMENT = 0.1
"""A cosine under this counts as none, and an artefact must pass it."""


def write_texts() -> None:
    """Write texts that name each noun once, in a random order."""
    rng = random.Random(0)
    modifiers = iter(rng.sample(MODIFIERS.split(), TEXTS * len(NOUNS)))
    sentences = {
        # The first noun is the text's second token.
        "first-token": lambda noun: f"A {noun} came up.",
        "shared-texts": lambda noun: f"Then a {next(modifiers)} {noun} came up.",
    }
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name, sentence in sentences.items():
        texts = (" ".join(map(sentence, rng.sample(NOUNS, len(NOUNS)))) for _ in range(TEXTS))
        lines = (json.dumps({"prompt": text, "answer": ""}) + "\n" for text in texts)
        (RESULTS / f"{name}.jsonl").write_text("".join(lines))


def uncured(family: str) -> float:
    """Return the alignment of plain means over all texts and every token of a span."""
    model, tokenizer = AutoModel.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    study, vectors = open_study(STUDY, check=False), []
    traces = study.traces(family, family).query("naming != 'clean'")
    for naming, rows in traces.groupby("naming"):
        words, spans = study.words(str(naming), family), defaultdict(list)
        for text in rows["prompt"]:
            encoded = tokenizer(text, return_tensors="pt")
            with torch.inference_mode():
                states = model(**encoded, output_hidden_states=True).hidden_states[LAYER][0].float()
            for noun in NOUNS:
                start = text.index(word := words[noun][0])
                first, last = map(encoded.char_to_token, (start, start + len(word) - 1))
                spans[noun].append(states[first - 1 : last + 1].mean(0).numpy())
        vectors.append([np.mean(spans[noun], axis=0) for noun in NOUNS])
    centred = np.array(vectors) - np.mean(vectors, axis=1, keepdims=True)
    other_namings = centred.sum(axis=-3, keepdims=True) - centred
    return float(same_and_different(centred, other_namings)[0].mean())


def null_rows() -> Iterator[dict[str, Any]]:
    """Yield each artefact's alignment at the reference timestamp, with and without its cure."""
    study = open_study(STUDY, check=False)
    criteria, levels = study.table("criteria"), study.table("rereading")
    summary = study.table("alignment_summary").set_index("family")
    reread = levels.query("view == 'sentences' and measure == 'leave_one_out'")
    reread = reread.merge(summary["timestamp"].reset_index()).set_index("family")
    one_order = summary["leave_one_out"]["one-order"]
    for artefact, family, without, cured in (
        ("The first token", "first-token", uncured("first-token"), summary["leave_one_out"]),
        (
            "Shared texts",
            "shared-texts",
            uncured("shared-texts"),
            summary["leave_one_out"],
        ),
        ("A word's place, balanced", "balanced", one_order, summary["leave_one_out"]),
        ("A word's place, reread in balance", "one-order", one_order, reread["cosine"]),
    ):
        verdicts = criteria.loc[criteria["family"] == family, "verdict"]
        is_cured = abs(cured[family]) < NO_ALIGNMENT and not (verdicts == SUPPORTED).any()
        yield {
            "artefact": artefact,
            "without the cure": without,
            "frr": cured[family],
            "verdicts": ", ".join(verdicts[:2]),
            "passes": is_cured and without > NO_ALIGNMENT,
        }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m validation.pretrained", description=__doc__)
    parser.add_argument("--cores", default="2")
    cores = parser.parse_args().cores
    write_texts()
    tables = [RESULTS / f"tables/{name}.csv" for name in ("criteria", "alignment_summary")]
    subprocess.run(["snakemake", *tables, "--cores", cores, "--configfile", STUDY], check=True)
    table = pd.DataFrame(null_rows())
    table.to_csv("results/validation-pretrained.csv", index=False)
    print(table.to_string(index=False, float_format="%.2f"))
    return 0 if table["passes"].all() else 1


if __name__ == "__main__":
    sys.exit(main())
