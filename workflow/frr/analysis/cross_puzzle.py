"""Inner products between concepts' vectors, in which no puzzle is ever compared with itself.

The puzzles are split into folds, and only different folds are multiplied. Whatever happens to stand
beside a mention in one puzzle then drops out of every product. So namings that share their texts do
not align by that alone, and noise does not lengthen a vector and thereby shrink its cosines.

A Gram matrix here is [..., naming, concept, naming, concept]. A missing naming has zeros.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from frr.analysis.geometry import Array, diagonal_and_rest

LEAST_SIGNAL = 0.1
"""The floor for a noise-corrected squared length, as a share of the uncorrected one.

Without a floor, a vector that is nearly all noise would have a length near zero, and so an
arbitrarily large cosine.
"""
_ROUNDING = 1e-11


class Folds(NamedTuple):
    """The spans of some namings, summed in each fold of puzzles."""

    sums: Array
    """[naming, fold, concept, width]"""
    counts: Array
    """[naming, fold, concept]"""

    @classmethod
    def joined(cls, parts: Sequence["Folds"]) -> "Folds":
        """Return the namings of all the parts, one after another."""
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def emptied(self) -> "Folds":
        """Return folds of this shape that hold no span, to stand in for a missing naming."""
        return Folds(np.zeros_like(self.sums), np.zeros_like(self.counts))

    def means(self) -> Array:
        """Return Eq. 1 as [naming, concept, width], with zeros for a concept that has no span."""
        return np.asarray(self.sums.sum(axis=1) / self.counts.sum(axis=1).clip(1)[..., None])


class Grams(NamedTuple):
    """The inner products of centred vectors (Eq. 2)."""

    across_puzzles: Array
    same_puzzles: Array
    """The products of the plain means, which the paper uses."""


def gram_matrices(
    folds: Folds, groups: Array | None = None, jackknife: bool = False, floor: float = LEAST_SIGNAL
) -> Grams:
    """Return both Gram matrices. With `jackknife`, each is [1 + fold left out, ...].

    Concepts are centred among those with the same value in `groups`, by default all together. One
    that is alone in its group is left out. Across puzzles, a naming is missing unless each of its
    concepts has spans in two folds. With `floor` at 0, no squared length is raised.
    """
    concepts = folds.counts.shape[-1]
    groups = np.zeros(concepts) if groups is None else groups
    together = groups[:, None] == groups
    centring = (np.eye(concepts) - together / together.sum(axis=1))[together.sum(axis=1) > 1]
    # States share a huge mean, which would turn the folds' unequal weights into noise.
    offset = folds.means().mean(axis=1)
    sums = folds.sums - folds.counts[..., None] * offset[:, None, None]
    every_pair, same_fold = _summed_products(sums, jackknife)
    all_counts, same_counts = _summed_products(folds.counts[..., None].astype(float), jackknife)
    plain = _centred(every_pair, all_counts, centring)
    across = _centred(every_pair - same_fold, all_counts - same_counts, centring)
    # Concepts with one and the same state have no direction, whatever rounding leaves.
    has_direction = squared_lengths(plain) > _ROUNDING * (offset**2).sum(axis=-1)[:, None]
    plain, across = (_zero_missing(gram, has_direction.all(axis=-1)) for gram in (plain, across))
    lengths = squared_lengths(across)
    if floor:
        np.maximum(lengths, floor * squared_lengths(plain), out=lengths, where=lengths != 0)
    return Grams(across, plain) if jackknife else Grams(across[0], plain[0])


def _summed_products(values: Array, jackknife: bool) -> tuple[Array, Array]:
    """Return the products summed over every pair of folds, and over each fold with itself."""
    namings, fold_count, concepts, width = values.shape
    rows = values.swapaxes(0, 1).reshape(fold_count, namings * concepts, width)
    total = rows.sum(axis=0)
    own = (rows @ rows.swapaxes(1, 2)).astype(float)
    every_pair = (total @ total.T).astype(float)[None]
    same_fold = own.sum(axis=0)[None]
    if jackknife:
        with_total = rows @ total.T
        without = every_pair - with_total - with_total.swapaxes(1, 2) + own
        every_pair = np.vstack([every_pair, without])
        same_fold = np.vstack([same_fold, same_fold - own])
    shape = (-1, namings, concepts, namings, concepts)
    return every_pair.reshape(shape), same_fold.reshape(shape)


def _centred(products: Array, pairs: Array, centring: Array) -> Array:
    """Return the mean product of a pair of spans, centred on both sides."""
    complete = (squared_lengths(pairs) > 0).all(axis=-1)
    means = _zero_missing(products / pairs.clip(1), complete) @ centring.T
    resamples, namings, concepts = means.shape[:3]
    flat = centring @ means.reshape(resamples, namings, concepts, -1)
    return np.asarray(flat.reshape(resamples, namings, len(centring), namings, len(centring)))


def _zero_missing(gram: Array, present: Any) -> Array:
    both = present[..., :, None, None, None] & present[..., None, None, :, None]
    return gram if present.all() else np.asarray(gram * both)


def squared_lengths(gram: Array) -> Array:
    """Return a view of the diagonal, as [..., naming, concept]."""
    return np.einsum("...ncnc->...nc", gram)  # type: ignore[no-any-return]


def has_vectors(gram: Array) -> Any:
    """Return which namings are not missing, as [..., naming]."""
    lengths = squared_lengths(gram)
    return (lengths > 0).all(axis=-1) & (lengths.shape[-1] > 0)


def among(gram: Array, namings: Any) -> Array:
    """Return the part of a Gram matrix for some namings, given as indices or as a mask."""
    return gram[..., namings, :, :, :][..., namings, :]


def cosines(gram: Array, first: Array, second: Array) -> Array:
    """Return the cosines between sums of namings, as [..., pair, first's concept, second's].

    `first` and `second` are weights, as [pair, naming]. A sum of missing namings gives NaN.
    """
    by_concepts = np.moveaxis(gram, (-3, -1), (-4, -3))  # [..., concept, concept, naming, naming]
    products = np.moveaxis(((first @ by_concepts) * second).sum(axis=-1), -1, -3)

    def lengths(weights: Array) -> Array:
        same_concept = np.einsum("...ccnm->...cnm", by_concepts)
        squares = ((weights @ same_concept) * weights).sum(axis=-1).swapaxes(-1, -2)
        squares = np.maximum(squares, LEAST_SIGNAL * weights**2 @ squared_lengths(gram))
        return np.asarray(np.sqrt(np.where(squares > 0, squares, np.nan)))

    return np.asarray(products / lengths(first)[..., :, None] / lengths(second)[..., None, :])


def leave_one_out(gram: Array) -> tuple[Array, Array]:
    """Return the mean cosine with the other namings' mean, for equal and unequal concepts."""
    own = np.eye(gram.shape[-2])
    same, different = diagonal_and_rest(cosines(gram, own, 1 - own))
    return same.mean(axis=-1), different.mean(axis=-1)


def inclusive(gram: Array) -> Array:
    """Return the mean cosine with the mean of all namings, which holds the vector itself."""
    own = np.eye(gram.shape[-2])
    return np.asarray(diagonal_and_rest(cosines(gram, own, np.ones_like(own)))[0].mean(axis=-1))


def pairwise(gram: Array) -> Array:
    """Return the mean cosine between one concept's vectors in two namings."""
    own = np.eye(gram.shape[-2])
    first, second = np.triu_indices(len(own), 1)
    return np.asarray(diagonal_and_rest(cosines(gram, own[first], own[second]))[0].mean(axis=-1))


def mean_with_last(gram: Array, namings: Any) -> Array:
    """Return the cosine of these namings' mean with the last naming, which is the clean one."""
    own = np.eye(gram.shape[-2])
    return diagonal_and_rest(cosines(gram, own[namings].sum(axis=0)[None], own[-1:]))[0][..., 0]


def permutation_p(
    gram: Array, permutations: int, rng: np.random.Generator, groups: Array | None = None
) -> float:
    """Return the p-value of `leave_one_out`, from shuffling the concepts within each naming.

    Concepts move only among those with the same value in `groups`.
    """
    namings, concepts = gram.shape[:2]
    if namings < 2:
        return np.nan
    groups = np.zeros(concepts) if groups is None else groups
    orders = np.tile(np.arange(concepts), (permutations + 1, namings, 1))
    for group in np.unique(groups):
        orders[1:, :, groups == group] = rng.permuted(orders[1:, :, groups == group], axis=-1)
    rows = (orders + concepts * np.arange(namings)[:, None]).swapaxes(1, 2)
    flat = gram.reshape(namings * concepts, -1)
    products = flat[rows[..., :, None], rows[..., None, :]]  # [order, concept, naming, naming]
    values = with_the_others(products, np.ones((1, namings)))[0].mean(axis=(1, 2))
    return float(np.mean(values >= values[0] - 1e-9))


def with_the_others(products: Array, subsets: Array) -> Array:
    """Return each naming's cosine with the rest of each subset, as [subset, ..., naming].

    This is a faster `cosines` for one concept's products, which are [..., naming, naming].
    `subsets` is [subset, naming], with 1 for a member. Only a member's cosine has a meaning.
    """
    own = np.einsum("...nn->...n", products)
    members = subsets.reshape(len(subsets), *[1] * (own.ndim - 1), -1)
    with_members = np.moveaxis(products @ subsets.T, -1, 0)
    others = (with_members * members).sum(axis=-1, keepdims=True) - 2 * with_members + own
    apart = (own * members).sum(axis=-1, keepdims=True) - own
    squares = own * np.maximum(others, LEAST_SIGNAL * apart)
    return np.asarray((with_members - own) / np.sqrt(np.where(squares > 0, squares, np.nan)))
