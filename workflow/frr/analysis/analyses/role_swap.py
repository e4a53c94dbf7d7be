"""Tests whether a vector follows a word or its role, by giving one set of words two roles."""

from itertools import product

import numpy as np

from frr.analysis.activations import MeanActivations
from frr.analysis.cross_puzzle import cosines, gram_matrices
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.base import SWAPPED


def _pairs(reading: Reading) -> list[tuple[str, str]]:
    return [(name, name + SWAPPED) for name in reading.namings if name + SWAPPED in reading.namings]


def _measure(activations: MeanActivations[Reading]) -> Tables:
    rows = []
    for layer, kind in product(activations.layers, activations.kinds):
        for pair, timestamp in product(_pairs(activations.settings), activations.timestamps):
            gram = gram_matrices(activations.folds(layer, kind, timestamp, pair)).across_puzzles
            [by_role] = cosines(gram, np.eye(2)[:1], np.eye(2)[1:]).clip(-1, 1)
            # In the swapped naming, each concept has the word of the next.
            by_word = np.roll(by_role, 1, axis=1)
            rows.append(
                {
                    "kind": kind,
                    "layer": layer,
                    "timestamp": timestamp,
                    "naming": pair[0],
                    "same_role": float(by_role.diagonal().mean()),
                    "same_word": float(by_word.diagonal().mean()),
                    # If vectors encode only the word, centring gives different words this cosine.
                    "chance": -1 / (len(by_role) - 1),
                }
            )
    return {"role_swap": rows}


ROLE_SWAP = Analysis(
    "compare_swapped_roles",
    _measure,
    version=2,
    tables={"role_swap": ""},
    applies=lambda reading: bool(_pairs(reading)),
    needs=f"a naming such as `mystery-1{SWAPPED}`, beside its original",
)
