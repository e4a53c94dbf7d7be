"""Steering a loaded Hugging Face model with stored vectors."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from frr.engines.interface import Edit, Operation, VectorTable
from frr.errors import EngineError, InputError
from frr.namings.naming import Naming

_LONGEST_MENTION = 24
"""In tokens."""


@contextmanager
def steer(
    model: Any,
    vector: xr.DataArray,
    positions: Collection[int] | None = None,
    *,
    operation: Operation = "mix",
    scale: float = 2 / 3,
    rescale: bool = True,
) -> Iterator[None]:
    """Inside the block, the model's states at the vector's layers are edited as in a study.

    `mix` gives `scale * h + (1 - scale) * v`, `subtract` gives `h - scale * v`, and `replace`
    gives `scale * v`. `rescale` restores the norm of h. `positions` are columns of the input, and
    go on counting through generated tokens. Without them, every token is edited.
    """
    from frr.engines.generating import Pass, editing

    template = _edit(model, [vector], operation, scale, rescale)
    wanted = None if positions is None else set(map(int, positions))
    if wanted is not None and min(wanted, default=-1) < 0:
        raise InputError("positions must hold at least one position, and no negative one")
    missed = set(wanted or ())

    def edits(step: Pass) -> list[Edit]:
        at = tuple(i for i in range(step.length) if wanted is None or step.start + i in wanted)
        missed.difference_update(step.start + i for i in at)
        return [replace(template, positions=at, rows=(0,) * len(at))] * step.rows

    with editing(model, edits):
        yield
    if missed:
        raise EngineError(f"position {min(missed)} was not edited: the model never computed it")


class EditedMention(NamedTuple):
    row: int
    position: int
    concept: str


@contextmanager
def steer_mentions(
    model: Any,
    tokenizer: Any,
    vectors: xr.DataArray,
    words: Mapping[str, str | Sequence[str]],
    *,
    prompt: bool = False,
    operation: Operation = "mix",
    scale: float = 2 / 3,
    rescale: bool = True,
) -> Iterator[list[EditedMention]]:
    """Inside the block, each mention that the model generates is edited by its concept's vector.

    `words` gives each concept's word or forms. Only the token that completes a word is edited,
    since the earlier ones are already in the cache. With `prompt`, so are the prompt's mentions.
    The block's value lists the edits of the last `generate`, which must not be a beam search.
    """
    from frr.engines.generating import Pass, editing

    if "concept" not in vectors.coords:
        raise InputError("the vectors need their `concept`, as the study gave it")
    by_concept = vectors if "concept" in vectors.dims else vectors.expand_dims("concept")
    concepts = by_concept.concept.values.tolist()
    if unnamed := [concept for concept in concepts if concept not in words]:
        raise InputError(f"`words` has no word for {unnamed[0]}")
    template = _edit(
        model, [by_concept.sel(concept=c) for c in concepts], operation, scale, rescale
    )
    # All the words take part, so that "on" is not found inside "on table".
    terms = {c: said if isinstance(said, str) else list(said) for c, said in words.items()}
    naming = Naming.model_validate({"name": "steered", "terms": terms})
    edited: list[EditedMention] = []
    history: list[list[int]] = []
    first = 0

    def completed(tokens: list[int]) -> str | None:
        before, text = (tokenizer.decode(part) for part in (tokens[:-1], tokens))
        found = (concept for concept, _, end in naming.find(text) if end > len(before))
        return next((concept for concept in found if concept in concepts), None)

    def edits(step: Pass) -> list[Edit]:
        nonlocal first
        if step.tokens is None or (step.start and step.start != len(history[0] if history else ())):
            raise InputError("mentions can be followed only in token ids, from their start")
        if not step.start:
            # With no cache, each step reads the whole text again.
            if [row[:-1] for row in step.tokens] != history:
                first = 0 if prompt else step.length
            history[:], edited[:] = [[] for _ in step.tokens], []
        made = []
        for row, (known, new) in enumerate(zip(history, step.tokens, strict=True)):
            known += new
            places = range(max(step.start, first), len(known))
            said = ((at, completed(known[max(at - _LONGEST_MENTION, 0) : at + 1])) for at in places)
            own = [EditedMention(row, at, concept) for at, concept in said if concept]
            edited.extend(own)
            positions = tuple(one.position - step.start for one in own)
            rows = tuple(concepts.index(one.concept) for one in own)
            made.append(replace(template, positions=positions, rows=rows))
        return made

    with editing(model, edits):
        yield edited


def _edit(
    model: Any, vectors: Sequence[xr.DataArray], operation: Operation, scale: float, rescale: bool
) -> Edit:
    """With a row for each vector, and no position yet."""
    if operation not in ("mix", "subtract", "replace"):
        raise InputError(f"operation must be mix, subtract or replace, not {operation!r}")
    tables = [_table(vector, model.config.get_text_config()) for vector in vectors]
    values = np.concatenate([table.values for table in tables], axis=1)
    return Edit(operation, VectorTable(tables[0].layers, values), (), (), scale, rescale)


def _table(vector: xr.DataArray, config: Any) -> VectorTable:
    if "layer" not in vector.coords or "width" not in vector.dims:
        raise InputError("a vector needs its `layer` and `width`, as the study gave them")
    if others := [str(d) for d, n in vector.sizes.items() if n > 1 and d not in ("layer", "width")]:
        raise InputError(f"choose one {' and one '.join(others)} of the vectors, with .sel()")
    shape = (vector.attrs.get("depth", config.num_hidden_layers), vector.sizes["width"])
    if shape != (config.num_hidden_layers, config.hidden_size):
        raise InputError(
            f"the vector is from another model, of depth {shape[0]} and width {shape[1]}"
        )
    if vector.isnull().any():
        raise InputError("the vector is missing: a concept of its kind has no mention there")
    values = vector.transpose(..., "width").values.astype(np.float32).reshape(-1, 1, shape[1])
    return VectorTable(tuple(np.atleast_1d(vector.layer).tolist()), values)
