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
"""The most tokens that one mention is assumed to span."""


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
    """Edit a model's residual stream with a vector, for the duration of a `with` block.

    The arithmetic is that of a study's experiments, and is applied at each of the vector's layers.

    Args:
        model: A loaded Hugging Face causal language model.
        vector: One concept's vector, at one layer or several, with the `layer` and `width` labels
            that the study gave it.
        positions: The columns of the input to edit, padding included. They go on counting through
            generated tokens. The default is every token.
        operation: With state h and vector v, `mix` gives `scale * h + (1 - scale) * v`, `subtract`
            gives `h - scale * v`, and `replace` gives `scale * v`.
        scale: The coefficient in those formulas.
        rescale: Whether to restore the norm of h after the edit.

    Returns:
        A context manager. On exit it leaves the model as it was, and raises an `EngineError` if one
        of `positions` was never computed.

    Example:
        vectors = study.vectors("calibration")
        on = vectors.sel(naming="mystery-1", concept="on", timestamp=105, layer=0)
        with steer(model, on, positions=[10, 11], operation="replace", scale=1):
            tokens = model.generate(prompt, max_new_tokens=40)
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
    """A mention that `steer_mentions` edited: its batch row, token position and concept."""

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
    """Edit each mention that a model generates with its concept's vector, inside a `with` block.

    Only the token that completes a word is edited, since the earlier ones are already in the cache.
    Beam search is not supported.

    Args:
        model: A loaded Hugging Face causal language model.
        tokenizer: The model's tokenizer.
        vectors: A vector for each concept to edit, at one layer or several, with the `concept`,
            `layer` and `width` labels that the study gave them.
        words: Each concept's word, or its word and other forms, as from `Results.words`.
        prompt: Whether to edit the mentions in the prompt too.
        operation: `mix`, `subtract` or `replace`, as for `steer`.
        scale: The operation's coefficient, as for `steer`.
        rescale: Whether to restore each state's norm after the edit.

    Returns:
        A context manager whose value is a list. It holds an `EditedMention` for each edit of the
        last `generate`.

    Example:
        vectors = cross_naming_mean(study.vectors("calibration")).sel(timestamp=105, layer=2)
        with steer_mentions(model, tokenizer, vectors, study.words("mystery-1")) as edits:
            model.generate(prompt, max_new_tokens=40)
        print(pd.DataFrame(edits))
    """
    from frr.engines.generating import Pass, editing

    if "concept" not in vectors.coords:
        raise InputError("the vectors need the `concept` coordinate that the study gave them")
    by_concept = vectors if "concept" in vectors.dims else vectors.expand_dims("concept")
    concepts = by_concept.concept.values.tolist()
    if unnamed := [concept for concept in concepts if concept not in words]:
        raise InputError(f"`words` has no word for {unnamed[0]}")
    concept_vectors = [by_concept.sel(concept=concept) for concept in concepts]
    template = _edit(model, concept_vectors, operation, scale, rescale)
    # All the words take part, so that "on" is not found inside "on table".
    terms = {c: forms if isinstance(forms, str) else list(forms) for c, forms in words.items()}
    naming = Naming.model_validate({"name": "steered", "terms": terms})
    edited: list[EditedMention] = []
    history: list[list[int]] = []
    first_editable = 0

    def completed_concept(tokens: list[int]) -> str | None:
        before, text = (tokenizer.decode(part) for part in (tokens[:-1], tokens))
        # The bytes of a character that the last token completes decode as a replacement mark.
        done = len(before.rstrip("\N{REPLACEMENT CHARACTER}"))
        found = (concept for concept, _, end in naming.find(text) if end > done)
        return next((concept for concept in found if concept in concepts), None)

    def edits(step: Pass) -> list[Edit]:
        nonlocal first_editable
        seen = len(history[0]) if history else 0
        if step.tokens is None or step.start not in (0, seen):
            raise InputError("mentions can be followed only in token ids, from their start")
        if not step.start:
            # With no cache, each step reads the whole text again.
            if [row[:-1] for row in step.tokens] != history:
                first_editable = 0 if prompt else step.length
            history[:] = [[] for _ in step.tokens]
            edited.clear()
        made = []
        for row, (known, new) in enumerate(zip(history, step.tokens, strict=True)):
            known += new
            own = []
            for at in range(max(step.start, first_editable), len(known)):
                if concept := completed_concept(known[max(at - _LONGEST_MENTION, 0) : at + 1]):
                    own.append(EditedMention(row, at, concept))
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
    """Return an edit whose table has a row for each vector, and which has no positions yet."""
    if operation not in ("mix", "subtract", "replace"):
        raise InputError(f"operation must be mix, subtract or replace, not {operation!r}")
    tables = [_table(vector, model.config.get_text_config()) for vector in vectors]
    values = np.concatenate([table.values for table in tables], axis=1)
    return Edit(operation, VectorTable(tables[0].layers, values), (), (), scale, rescale)


def _table(vector: xr.DataArray, config: Any) -> VectorTable:
    if "layer" not in vector.coords or "width" not in vector.dims:
        raise InputError("a vector needs its `layer` and `width`: keep the study's labels on it")
    if others := [str(d) for d, n in vector.sizes.items() if n > 1 and d not in ("layer", "width")]:
        raise InputError(f"choose one {' and one '.join(others)} of the vectors, with .sel()")
    depth, width = vector.attrs.get("depth", config.num_hidden_layers), vector.sizes["width"]
    if (depth, width) != (config.num_hidden_layers, config.hidden_size):
        raise InputError(f"the vector is from another model, of depth {depth} and width {width}")
    if vector.isnull().any():
        raise InputError("the vector is missing: a concept of its kind has no mention there")
    values = vector.transpose(..., "width").values.astype(np.float32).reshape(-1, 1, width)
    return VectorTable(tuple(np.atleast_1d(vector.layer).tolist()), values)
