"""Intervals over namings and puzzles: their coverage, and the jackknife against plain loops."""

import numpy as np
import pandas as pd
import pytest

from frr.analysis.cross_puzzle import Folds
from frr.analysis.estimates import Estimate, Goal, Spread, crossed_jackknife, crossed_mean
from frr.analysis.rises import Readings, ViewSamples, curves_of, level_rows
from frr.analysis.samples import Sample
from support.folds import plain_cosine, plain_gram


def draw(rng, spread, namings, puzzles):
    shapes = ((namings, 1), (puzzles,), (namings, puzzles))
    return sum(sd * rng.normal(size=shape) for sd, shape in zip(spread, shapes, strict=True))


@pytest.mark.parametrize("namings", [3, 14])
@pytest.mark.parametrize("spread", [(0, 0, 1), (0.3, 0, 1), (0, 1, 1), (0.2, 0.5, 1)])
def test_the_interval_has_its_stated_coverage(namings, spread):
    rng = np.random.default_rng(0)
    found = [crossed_mean(draw(rng, spread, namings, 100)) for _ in range(1500)]
    missed = np.mean([abs(one.value) > one.half_width() for one in found])
    assert (0.025 if namings > 3 else 0.005) < missed < 0.065


def test_the_residual_is_counted_once_with_missing_cells_too():
    rng = np.random.default_rng(0)
    draws = (
        np.where(rng.random((14, 100)) < 0.3, np.nan, rng.normal(size=(14, 100)))
        for _ in range(800)
    )
    found = pd.DataFrame(map(crossed_mean, draws))
    se = np.sqrt((found["se_namings"] ** 2 + found["se_puzzles"] ** 2).mean())
    assert se == pytest.approx(found["value"].std(), rel=0.1)


def test_the_jackknife_of_a_mean_is_the_analysis_of_variance():
    values = draw(np.random.default_rng(0), (1, 1, 1), 5, 12)

    def without(naming, puzzle):
        return values[np.arange(5) != naming][:, np.arange(12) != puzzle].mean()

    left_out = np.array([[without(n, p) for p in range(-1, 12)] for n in range(-1, 5)])
    assert crossed_jackknife(left_out, 12) == pytest.approx(crossed_mean(values))


def test_cosines_and_their_errors_equal_plain_loops():
    rng, counts = np.random.default_rng(0), np.ones((12, 1, 3), "f4")
    words = rng.normal(size=(5, 1, 1, 3, 6)) + rng.normal(size=(3, 6))
    states = (words + rng.normal(size=(5, 12, 1, 3, 6))).astype("f4")
    *obfuscated, clean = (Sample(np.arange(12), np.full(12, 9), counts, one) for one in states)

    def plain(puzzle):
        sums = states[:, np.arange(12) != puzzle, 0].astype(float)
        gram = plain_gram(Folds(sums, np.ones(sums.shape[:-1])))
        for left_out in range(-1, 4):
            kept = set(range(4)) - {left_out}
            yield np.mean(
                [[plain_cosine(gram, {n}, to) for to in (kept - {n}, {4})] for n in kept], 0
            )

    left_out = np.array([list(plain(puzzle)) for puzzle in range(-1, 12)]).swapaxes(0, 1)
    curves = curves_of({"sentences": ViewSamples(obfuscated, clean)}, Readings([9]))
    for measure, row in zip(range(2), level_rows(curves, Readings([9])), strict=False):
        expected = crossed_jackknife(left_out[..., measure], 12).columns("cosine", limit=1)
        assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-3)


def test_vectors_of_pure_noise_give_no_certain_cosine():
    rng, counts, readings = np.random.default_rng(0), np.ones((20, 1, 4), "f4"), Readings([9])
    for _ in range(20):
        states = rng.normal(size=(5, 20, 1, 4, 2)).astype("f4")
        view = ViewSamples([Sample(np.arange(20), np.full(20, 9), counts, s) for s in states], None)
        row = next(level_rows(curves_of({"sentences": view}, readings), readings))
        assert (
            -1 <= row["low"] <= row["cosine"] <= row["high"] <= 1 and row["high"] - row["low"] > 0.9
        )


def test_an_interval_stops_where_its_quantity_must():
    estimate = Estimate(0.9, 1, 1, 0, 3, 10)
    assert estimate.columns("gain")["high"] > 1
    assert [estimate.columns("gain", limit=1)[end] for end in ("low", "high")] == [-1, 1]


def test_the_needed_size_is_the_smallest_that_finds_the_effect_as_often_as_promised():
    rng, spread, goal = np.random.default_rng(0), Spread(0.05, 0.1, 0.5), Goal(1)
    namings, puzzles = goal.needed_size(spread, 0.08, 3)
    assert (
        goal.detectable(spread, namings, puzzles)
        <= 0.08
        < goal.detectable(spread, namings, puzzles - 1)
    )
    found = [crossed_mean(0.08 + draw(rng, spread, namings, puzzles)) for _ in range(1000)]
    assert 0.77 < np.mean([one.value > one.half_width() for one in found]) < 0.88
