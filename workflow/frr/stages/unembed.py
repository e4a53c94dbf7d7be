"""List the tokens that each concept's cross-naming vector favours."""

from itertools import product
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from tokenizers import Tokenizer

from frr.analysis.activations import MeanActivations
from frr.analysis.alignment import present
from frr.analysis.reading import Reading
from frr.base import narrow
from frr.errors import InputError
from frr.models.fetching import read_model
from frr.stages.analyse import labelled
from frr.study.stage import Stage
from frr.study.study import Study

_CELL = ["kind", "layer", "timestamp", "concept", "namings"]


class UnembedJob(Reading):
    """A reading, and how many tokens to list for each of its vectors."""

    tokens: int

    @classmethod
    def of(cls, study: Study, model: str, author: str, family: str) -> Self:
        if study.config.unembedding is None:
            raise InputError("unembedding is off: add `unembedding: {}` to the study's file")
        reading = study.reading(model, author, family)
        return narrow(cls, reading, tokens=study.config.unembedding.tokens)


def unembed(settings: UnembedJob, model: Path, representations: list[Path]) -> pd.DataFrame:
    """Return the top tokens of each centred cross-naming vector, by layer and timestamp."""
    from frr.engines.hf.loading import load_ends
    from frr.engines.unembedding import logits_of

    fetched = read_model(model)
    ends = load_ends(fetched.files())
    tokenizer = Tokenizer.from_file(str(fetched.folder() / "tokenizer.json"))
    files = dict(zip(settings.namings, representations, strict=True))
    activations = MeanActivations(settings, files)
    rows = []
    for layer, kind in product(settings.layers, activations.kinds):
        data = activations.centred(layer, kind)
        for timestamp in activations.timestamps:
            every = data.at(timestamp)[0]
            vectors = every[present(every)]
            if not len(vectors):
                continue
            # A model may have more rows than its tokenizer has tokens.
            logits = logits_of(ends, vectors.mean(axis=0))[:, : tokenizer.get_vocab_size()]
            for concept, own in zip(data.concepts, logits, strict=True):
                for rank, token in enumerate(np.argsort(-own)[: settings.tokens].tolist(), 1):
                    text = tokenizer.decode([token], skip_special_tokens=False)
                    cell = (kind, layer, timestamp, concept, len(vectors))
                    rows.append((*cell, rank, token, text, own[token]))
    table = pd.DataFrame(rows, columns=[*_CELL, "rank", "token", "text", "logit"])
    return labelled(table, settings)


STAGE = Stage(unembed, version=1, tracked={"settings": UnembedJob.of})
