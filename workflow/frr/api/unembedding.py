"""Reading a vector through the unembedding, as the tokens that it favours."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from frr.errors import InputError


def top_tokens(model: Any, tokenizer: Any, vectors: xr.DataArray, count: int = 10) -> pd.DataFrame:
    """List the tokens to which each vector gives the highest logits.

    A vector goes through the model's final norm and its unembedding, without their biases.

    Args:
        model: A loaded Hugging Face causal language model.
        tokenizer: The model's tokenizer.
        vectors: An array with a `width` dimension, and any others.
        count: How many tokens to list for each vector.

    Returns:
        A DataFrame with a row for each vector and token: the vector's labels, the `rank` from 1,
        the `token` id, its `text` and its `logit`. A vector that has a NaN gets no rows.

    Example:
        vectors = cross_naming_mean(study.vectors("calibration")).sel(timestamp=105, layer=2)
        print(top_tokens(model, tokenizer, vectors.sel(concept="stack"), 3))
    """
    from frr.engines.unembedding import logits_of

    if "width" not in vectors.dims:
        raise InputError("the vectors need the `width` dimension that the study gave them")
    vectors = vectors.transpose(..., "width")
    rows = []
    for index in np.ndindex(vectors.shape[:-1]):
        vector = vectors[index]
        if vector.isnull().any():
            continue
        labels = {name: one.item() for name, one in vector.coords.items() if not one.ndim}
        [logits] = logits_of(model, vector.values[None].astype(np.float32))[:, : len(tokenizer)]
        for rank, token in enumerate(np.argsort(-logits)[:count].tolist(), 1):
            text = tokenizer.decode([token])
            rows.append(
                labels | {"rank": rank, "token": token, "text": text, "logit": logits[token]}
            )
    return pd.DataFrame(rows)
