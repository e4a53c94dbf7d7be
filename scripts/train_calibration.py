"""Trains the calibration model on solver-written traces, and saves it beside its untrained twin."""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import Qwen2Config, Qwen2ForCausalLM, get_cosine_schedule_with_warmup

from calibration_corpus import Corpus
from frr.study.config.loading import load_config
from muon import Muon

BATCH, LEARNING_RATE, UNSCORED = 24, 4e-3, -100


def new_model(corpus: Corpus) -> Any:
    config = Qwen2Config(
        vocab_size=len(corpus.tokenizer),
        hidden_size=96,
        intermediate_size=192,
        num_hidden_layers=4,
        num_attention_heads=3,
        num_key_value_heads=3,
        initializer_range=0.05,
        max_position_embeddings=384,
        eos_token_id=corpus.tokenizer.eos_token_id,
    )
    return Qwen2ForCausalLM(config)


def batches(corpus: Corpus, rng: random.Random) -> Iterator[list[torch.Tensor]]:
    """Token ids and labels. Only responses are scored, and causal attention ignores the padding."""
    examples = corpus.examples(rng)
    while True:
        # Examples of like length go together, to waste less on padding.
        pool = sorted(islice(examples, 4 * BATCH), key=lambda pair: len(pair[1]))
        for part in rng.sample(range(4), 4):
            pairs = pool[part * BATCH :][:BATCH]
            tokens = [prompt + response for prompt, response in pairs]
            labels = [[UNSCORED] * len(prompt) + response for prompt, response in pairs]
            yield [_padded(tokens, 0), _padded(labels, UNSCORED)]


def _padded(rows: Sequence[list[int]], value: int) -> torch.Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)


def train(model: Any, data: Iterator[list[torch.Tensor]], steps: int) -> float:
    matrices = [weight for weight in model.model.layers.parameters() if weight.ndim == 2]
    others = [weight for weight in model.parameters() if all(weight is not m for m in matrices)]
    optimisers = [
        # With AdamW alone, the loss stays for long on the plateau where block names are guessed.
        Muon(matrices, {"lr": LEARNING_RATE}),
        torch.optim.AdamW(others, LEARNING_RATE, (0.9, 0.98), weight_decay=0),
    ]
    schedules = [get_cosine_schedule_with_warmup(each, steps // 50, steps) for each in optimisers]
    for step, (tokens, labels) in enumerate(islice(data, steps), 1):
        loss = model(tokens.to(model.device), labels=labels.to(model.device)).loss
        model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for part in (*optimisers, *schedules):
            part.step()
        if step % 250 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.4f}", flush=True)
    return float(loss.item())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()

    study = load_config([Path("config/calibration.yaml")], Path("config/models.yaml"))
    corpus = Corpus(study)
    torch.manual_seed(study.seed)
    model = new_model(corpus)
    for part in (model, corpus.tokenizer):
        part.save_pretrained(options.out / "untrained")
    on_gpu = torch.cuda.is_available()
    model.to("cuda" if on_gpu else "cpu")
    loss = train(model, batches(corpus, random.Random(study.seed)), options.steps)
    for part in (model, corpus.tokenizer):
        part.save_pretrained(options.out / "trained")
    record = {
        "steps": options.steps,
        "last_loss": round(loss, 5),
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
        "torch": torch.__version__,
        "training_puzzles": len(corpus.puzzles),
        "held_out": corpus.held_out_digest,
    }
    (options.out / "training.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main()
