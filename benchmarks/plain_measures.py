"""Measures on plain mean vectors, which `plain_controls` is made of."""

from collections.abc import Sequence

import numpy as np

from frr.analysis.geometry import Array, same_and_different
from frr.analysis.samples import Sample


def means(sample: Sample, times: Sequence[int], weights: Array) -> Array:
    """Return Eq. 1 over these timestamps, for each row of [resample, puzzle] weights."""
    own = weights[:, sample.puzzles]
    counts = np.zeros((len(own), sample.counts.shape[-1]), np.float32)
    sums = np.zeros((*counts.shape, sample.sums.shape[-1]), np.float32)
    for time in times:
        kept = sample.counts[:, time]
        counts += own @ kept
        sums += np.tensordot(own, sample.sums[:, time] * (kept > 0)[..., None], axes=1)
    return np.asarray(sums / np.where(counts > 0, counts, np.nan)[..., None], np.float32)


def halves(sample: Sample, rng: np.random.Generator) -> tuple[Sample, Sample]:
    """Split a sample's puzzles at random."""
    puzzles, of_trace = np.unique(sample.puzzles, return_inverse=True)
    first = (rng.permutation(len(puzzles)) % 2 == 0)[of_trace]
    return sample.keeping(first), sample.keeping(~first)


def leave_one_out(vectors: Array) -> tuple[Array, Array]:
    """Return the cosine with the other namings' mean, for equal and for unequal concepts."""
    others = vectors.sum(axis=-3, keepdims=True) - vectors
    same, different = same_and_different(vectors, others)
    return same.mean(axis=-1), different.mean(axis=-1)


def permutation_p(
    vectors: Array, permutations: int, rng: np.random.Generator, groups: Array
) -> float:
    """Return how often shuffled concepts give as high a value, for [naming, concept, width]."""
    namings, concepts, _ = vectors.shape
    orders = np.tile(np.arange(concepts), (permutations + 1, namings, 1))
    for group in np.unique(groups):
        orders[1:, :, groups == group] = rng.permuted(orders[1:, :, groups == group], axis=-1)
    flat = vectors.reshape(namings * concepts, -1).astype(np.float64)
    rows = (orders + concepts * np.arange(namings)[:, None]).swapaxes(1, 2)
    products = (flat @ flat.T)[rows[..., :, None], rows[..., None, :]]
    own, with_all = np.einsum("...ii->...i", products), products.sum(axis=-1)
    others = with_all.sum(axis=-1, keepdims=True) - 2 * with_all + own
    values = ((with_all - own) / np.sqrt((own * others).clip(1e-300))).mean(axis=(1, 2))
    return float(np.mean(values >= values[0] - 1e-9))
