"""Decoding a role in an unseen naming, on cases whose answers are known."""

import numpy as np
import pytest

from frr.analysis.analyses.decoding import decode
from support.folds import folds_of


def test_decoding_equals_ridge_regression_fitted_without_the_tested_naming():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(6, 4, 20)) + 0.5 * rng.normal(size=(4, 20))
    vectors -= vectors.mean(axis=1, keepdims=True)
    points, hits = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), []
    for naming in range(6):
        train = np.delete(points, naming, 0).reshape(-1, 20)
        reader = np.linalg.solve(train.T @ train + np.eye(20), train.T @ np.tile(np.eye(4), (5, 1)))
        hits.append((points[naming] @ reader).argmax(1) == np.arange(4))
    assert 0.4 < decode(folds_of(vectors), 99, rng)["accuracy"] == pytest.approx(np.mean(hits)) != 1


def test_words_with_no_shared_role_are_decoded_at_chance():
    rng = np.random.default_rng(0)
    rows = [decode(folds_of(rng.normal(size=(6, 4, 20))), 99, rng) for _ in range(200)]
    assert np.mean([row["accuracy"] for row in rows]) == pytest.approx(rows[0]["chance"], abs=0.03)
    assert np.mean([row["p_permutation"] <= 0.05 for row in rows]) < 0.08


def test_texts_that_all_namings_share_do_not_give_a_role_away():
    rng, accuracies = np.random.default_rng(0), []
    for _ in range(30):
        folds = folds_of(rng.normal(size=(6, 4, 200)))
        folds.sums[:6] += 2 * rng.normal(size=folds.sums.shape[1:])
        accuracies.append(decode(folds, 1, rng)["accuracy"])
    assert np.mean(accuracies) < 0.4
