"""Comparing the distances between concepts: across namings, and with a given structure.

A cosine needs two namings to use the same directions. Distances agree even if each naming lays the
same shape out in directions of its own.

Distances are squared, and are estimated from pairs of different puzzles, so that noise does not
lengthen those of rare concepts. Two sets of distances are compared by Pearson's correlation. If
the concepts of one set are shuffled, that is 0 on average, which is the chance level.
"""

from collections.abc import Sequence

import numpy as np

from frr.analysis.cross_puzzle import Folds, gram_matrices
from frr.analysis.estimates import MIN_NAMINGS, PUZZLE_GROUPS
from frr.analysis.geometry import Array, unit
from frr.analysis.rises import MIN_TRACES, Jackknifed
from frr.analysis.samples import Sample

MEASURES = ("across_namings", "structure")
MIN_CONCEPTS = 4
"""Three concepts have three distances, and any two such sets correlate by luck."""


def namings_with_data(samples: Sequence[Sample], time: int) -> list[int]:
    """Return the namings in which enough puzzles have each concept at this reading."""
    return [n for n, sample in enumerate(samples) if sample.sparsest_cell([time]) >= MIN_TRACES]


def correlations(samples: Sequence[Sample], time: int, structure: Array | None) -> Jackknifed:
    """Return both of `MEASURES` at one reading, with each naming and group of puzzles left out.

    Args:
        samples: The namings to use.
        structure: The given distances, as [concept, concept].
    """
    puzzles = np.unique([puzzle for sample in samples for puzzle in sample.puzzles]).astype(int)
    if len(samples) < MIN_NAMINGS:
        return Jackknifed(np.full((len(MEASURES), 1, 1), np.nan), len(samples), len(puzzles))
    groups = min(len(puzzles), PUZZLE_GROUPS)
    group_of = np.zeros(puzzles.max() + 1, int)
    group_of[puzzles] = np.arange(len(puzzles)) % groups
    folds = [sample.folds([time], group_of) for sample in samples]
    # The first row keeps every naming, and each later row leaves one out.
    kept = np.vstack([np.ones(len(samples)), 1 - np.eye(len(samples))])
    across = _across_namings(folds, kept)
    with_structure = np.full_like(across, np.nan)
    if structure is not None:
        given = _standardised(structure[np.triu_indices(len(structure), 1)])
        by_naming = _standardised(_distances(folds, range(groups))) @ given
        with_structure = kept @ by_naming / kept.sum(axis=1)[:, None]
    return Jackknifed(np.stack([across, with_structure]), len(samples), len(puzzles))


def _across_namings(folds: Sequence[Folds], kept: Array) -> Array:
    """Return the mean correlation between two namings, as [row of `kept`, 1 + group left out].

    Namings share their texts, and with them the accidents of those texts. So one naming's
    distances come from half of the puzzles, and the other's from the other half.
    """
    groups = folds[0].counts.shape[1]
    even, odd = (_standardised(_distances(folds, range(first, groups, 2))) for first in (0, 1))
    pairs = np.einsum("nrp,mrp->rnm", even, odd) * (1 - np.eye(len(folds)))
    count = kept.sum(axis=1)
    return np.asarray(
        np.einsum("kn,rnm,km->kr", kept, pairs, kept) / (count * (count - 1))[:, None]
    )


def _distances(folds: Sequence[Folds], groups: range) -> Array:
    """Return squared distances from these groups alone, as [naming, 1 + group left out, pair]."""
    by_naming = []
    for own in folds:
        chosen = np.isin(np.arange(own.counts.shape[1]), groups)[:, None]
        part = Folds(own.sums * chosen[..., None], own.counts * chosen)
        gram = gram_matrices(part, jackknife=True, floor=0).across_puzzles[:, 0, :, 0]
        first, second = np.triu_indices(gram.shape[-1], 1)
        by_naming.append(
            gram[:, first, first] + gram[:, second, second] - 2 * gram[:, first, second]
        )
    return np.stack(by_naming)


def _standardised(distances: Array) -> Array:
    """Centre and scale sets of distances, so that their inner product is their correlation."""
    return unit(distances - distances.mean(axis=-1, keepdims=True))
