"""Decoding across namings: a linear classifier of roles, tested on words that it never saw."""

from itertools import product

import numpy as np
import scipy  # Loads scipy.stats, which is slow, only on use.

from frr.analysis.activations import MeanActivations
from frr.analysis.alignment import Row
from frr.analysis.cross_puzzle import Folds, among, gram_matrices, has_vectors
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.base import derive_seed

_RIDGE = 1.0
"""The ridge penalty, for vectors of unit length. There are too few namings to tune it."""


def decode(folds: Folds, permutations: int, rng: np.random.Generator) -> Row:
    """Return the accuracy of ridge regression, holding out each obfuscated naming in turn.

    The clean naming is the last in `folds`. Test vectors are multiplied with training vectors only
    across different puzzles.
    """
    grams = gram_matrices(folds)
    usable = np.flatnonzero(has_vectors(grams.across_puzzles)[:-1])
    namings, concepts = len(usable), folds.counts.shape[-1]
    row = dict.fromkeys(("accuracy", "se", "p_permutation"), np.nan)
    row |= {"chance": 1 / concepts, "namings": namings}
    if namings < 2:
        return row
    across, plain = (among(gram, usable).reshape(namings * concepts, -1) for gram in grams)
    lengths = np.sqrt(plain.diagonal())
    naming_of = np.repeat(np.arange(namings), concepts)
    across, gram = (one / np.outer(lengths, lengths) for one in (across, plain))
    # Ridge is linear in its labels, so one matrix serves every held-out naming and every shuffle.
    weights = np.zeros_like(gram)
    for naming in range(namings):
        test, train = naming_of == naming, naming_of != naming
        penalised = gram[np.ix_(train, train)] + _RIDGE * np.eye(train.sum())
        weights[np.ix_(test, train)] = np.linalg.solve(penalised, across[np.ix_(train, test)]).T
    labels = np.tile(np.arange(concepts), (permutations + 1, namings, 1))
    labels[1:] = rng.permuted(labels[1:], axis=-1)
    scores = weights @ np.eye(concepts)[labels.reshape(len(labels), -1)]
    by_naming = (scores.argmax(axis=-1).reshape(labels.shape) == labels).mean(axis=-1)
    accuracies = by_naming.mean(axis=-1)
    return row | {
        "accuracy": accuracies[0],
        "se": scipy.stats.sem(by_naming[0]),
        "p_permutation": np.mean(accuracies >= accuracies[0] - 1e-9),
    }


def _measure(activations: MeanActivations[Reading]) -> Tables:
    settings = activations.settings
    rows = []
    for layer, kind, time in product(activations.layers, activations.kinds, activations.timestamps):
        rng = np.random.default_rng(derive_seed(settings.seed, layer, kind, time))
        found = decode(activations.folds(layer, kind, time), settings.statistics.permutations, rng)
        rows.append({"kind": kind, "layer": layer, "timestamp": time, **found})
    return {"decoding": rows}


DECODING = Analysis("decode_roles", _measure, tables={"decoding": ""}, version=2)
