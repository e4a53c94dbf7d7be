"""The role that each single mention looks like, and the point in a trace where that settles.

A mention is compared with the other namings' vectors, which come from other words. So a state that
only encodes its own word matches each role equally often.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from frr.analysis import geometry
from frr.analysis.activations import MentionActivations
from frr.analysis.alignment import Row, present
from frr.analysis.geometry import Array
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.base import SWAPPED, Kind, is_obfuscated

_MIN_MENTIONS = 3
_MIN_SHARE = 0.8
_WORD = ["puzzle", "sample", "concept"]
_WHERE = ["kind", "layer", "naming", *_WORD]
_POINT = ["mention", "position", "percent"]
_ROLES = [*_WHERE, *_POINT, "alignment", "nearest", "chance"]
_SETTLING = [*_WHERE, "mentions", "settles_on", "own_role", *_POINT, "chance"]


def settling_point(nearest: Sequence[str]) -> tuple[str, int] | None:
    """Return the role on which a word's mentions settle and the index where they do, or None.

    The index maximises matches minus misses from there to the end. At least three mentions must
    remain, and 80% of them must match.

    Args:
        nearest: The nearest role of each of the word's mentions, in order.
    """
    found = []
    for role in dict.fromkeys(nearest):
        matches = np.array(nearest) == role
        surplus = np.cumsum(np.where(matches, 1, -1)[::-1])
        start = len(matches) - 1 - int(surplus.argmax())  # A tie goes to the latest start.
        if len(matches) - start >= _MIN_MENTIONS and matches[start:].mean() >= _MIN_SHARE:
            found.append((start, role))
    return max(found)[::-1] if found else None


def _of_kind(
    activations: MentionActivations[Reading], naming: str, layer: int, kind: Kind
) -> tuple[pd.DataFrame, NDArray[np.float32]]:
    labels, states = activations.of(naming, layer)
    chosen = labels["kind"] == kind
    mentions = pd.DataFrame(labels)[chosen].reset_index(drop=True)
    return mentions.assign(mention=mentions.groupby(_WORD).cumcount() + 1), states[chosen, 0]


def _late_means(mentions: pd.DataFrame, states: Array, names: Sequence[str]) -> Array:
    """Return means as [concept, width], over the later half of a word's mentions in each trace."""
    late = mentions["mention"] > mentions.groupby(_WORD)["mention"].transform("size") // 2
    rows = [(late & (mentions["concept"] == name)).to_numpy() for name in names]
    missing = np.full(states.shape[1], np.nan)
    return np.array([states[row].mean(axis=0) if row.any() else missing for row in rows])


def _roles(
    activations: MentionActivations[Reading], layer: int, kind: Kind
) -> Iterator[pd.DataFrame]:
    names = [concept.name for concept in activations.concepts_of(kind)]
    means = {
        naming: _late_means(*_of_kind(activations, naming, layer, kind), names)
        for naming in activations.settings.namings
    }
    means = {naming: own for naming, own in means.items() if present(own)}
    for naming, own in means.items():
        # A swapped naming shares its words with its original.
        others = [n for n in means if is_obfuscated(n) and n != naming.removesuffix(SWAPPED)]
        if not others:
            continue
        roles = np.mean([means[other] - means[other].mean(axis=0) for other in others], axis=0)
        mentions, states = _of_kind(activations, naming, layer, kind)
        cosines = geometry.unit(states - own.mean(axis=0)) @ geometry.unit(roles).T
        thinking = (mentions["thinking_end"] - mentions["prompt_length"]).clip(lower=1)
        percent = 100 * (mentions["start"] - mentions["prompt_length"]) / thinking
        rows = mentions.assign(
            layer=layer,
            naming=naming,
            position=mentions["start"],
            percent=percent.where(percent >= 0).round(2),
            alignment=cosines[mentions.index, mentions["concept"].map(names.index)].round(5),
            nearest=np.array(names)[cosines.argmax(axis=1)],
            chance=1 / len(names),
        )
        yield rows[_ROLES].iloc[np.flatnonzero(np.isfinite(cosines).all(axis=1))]


def _settling(roles: pd.DataFrame) -> Iterator[Row]:
    for where, word in roles.groupby(_WHERE, sort=False):
        row = dict(zip(_WHERE, where, strict=True))
        row |= {"mentions": len(word), "chance": word["chance"].iloc[0]}
        if point := settling_point(word["nearest"].tolist()):
            role, index = point
            row |= {"settles_on": role, "own_role": role == row["concept"]}
            row |= {key: word[key].iloc[index] for key in _POINT}
        yield row


def _measure(activations: MentionActivations[Reading]) -> Tables:
    cells = product(activations.layers, activations.kinds)
    parts = [part for cell in cells for part in _roles(activations, *cell)]
    roles = pd.concat(parts) if parts else pd.DataFrame(columns=_ROLES)
    return {"mention_roles": roles, "settling": pd.DataFrame(_settling(roles), columns=_SETTLING)}


SETTLING = Analysis(
    "find_settling",
    _measure,
    tables={"mention_roles": "", "settling": ""},
    reads="mention_states",
    keys=("mention",),
)
