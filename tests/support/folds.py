"""Cross-puzzle products by plain loops, as a reference, and folds to try them on."""

from itertools import product

import numpy as np

from frr.analysis.cross_puzzle import Folds


def folds_of(vectors, count=4):
    """The [naming, concept, width] in every fold with no noise, and an empty clean naming."""
    sums = np.repeat(vectors[:, None], count, axis=1)
    whole = Folds(sums, np.ones(sums.shape[:-1]))
    return Folds.joined([whole, Folds(*(part[:1] for part in whole.emptied()))])


def plain_gram(folds):
    """The mean product of two spans from different folds, with the concepts centred."""
    namings, count, concepts, _ = folds.sums.shape
    centres = (folds.sums.sum(axis=1) / folds.counts.sum(axis=1)[..., None]).mean(axis=1)
    sums = folds.sums - folds.counts[..., None] * centres[:, None, None]
    others = [(f, g) for f in range(count) for g in range(count) if f != g]
    gram = np.zeros((namings, concepts, namings, concepts))
    for n, c, m, d in product(range(namings), range(concepts), repeat=2):
        pairs = sum(folds.counts[n, f, c] * folds.counts[m, g, d] for f, g in others)
        gram[n, c, m, d] = sum(sums[n, f, c] @ sums[m, g, d] for f, g in others) / pairs
    gram -= gram.mean(axis=1, keepdims=True)
    return gram - gram.mean(axis=3, keepdims=True)


def plain_cosine(gram, first, second):
    """The mean over concepts of the cosine between two sums of namings."""

    def dot(left, right):
        return sum(gram[n, :, m].diagonal() for n in left for m in right)

    return np.mean(dot(first, second) / np.sqrt(dot(first, first) * dot(second, second)))
