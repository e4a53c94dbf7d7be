"""Alignment, its controls and the verdicts, on simulated representations."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from benchmarks.plain_controls import control_rows as plain_rows
from frr.analysis import alignment
from frr.analysis.controls import control_rows
from frr.analysis.cross_puzzle import Folds, gram_matrices
from frr.analysis.samples import Sample, equal_counts
from support.folds import folds_of, plain_gram


def noise(rng, namings, width=64):
    vectors = rng.normal(size=(namings, 4, width))
    return vectors - vectors.mean(axis=1, keepdims=True)


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def measured(folds, permutations=1, rng=None):
    return alignment.alignment_row(
        gram_matrices(folds), permutations, rng or np.random.default_rng(0)
    )


def test_each_measure_matches_its_definition():
    rng = np.random.default_rng(0)
    v = noise(rng, 5) + noise(rng, 1)
    cells = [(n, c) for n in range(5) for c in range(4)]
    others = [np.delete(v, n, axis=0).mean(axis=0) for n in range(5)]
    expected = {
        "inclusive": [cosine(v[n, c], v[:, c].mean(axis=0)) for n, c in cells],
        "leave_one_out": [cosine(v[n, c], others[n][c]) for n, c in cells],
        "pairwise": [cosine(a[c], b[c]) for a, b in combinations(v, 2) for c in range(4)],
        "different": [cosine(v[n, c], others[n][d]) for n, c in cells for d in range(4) if d != c],
        "chance": [5**-0.5],
    }
    found = measured(folds_of(v))
    assert {k: found[k] for k in expected} == pytest.approx(
        {k: np.mean(x) for k, x in expected.items()}
    )
    assert found["paper_pairwise"] == pytest.approx(found["pairwise"])


def test_products_across_puzzles_and_their_jackknife_equal_plain_loops():
    rng = np.random.default_rng(0)
    counts = rng.poisson(3, (3, 6, 4)).astype(float)
    sums = counts[..., None] * (
        50 + noise(rng, 3, 9)[:, None] + 0.3 * rng.normal(size=(3, 6, 4, 9))
    )
    found = gram_matrices(Folds(sums, counts), jackknife=True).across_puzzles
    np.testing.assert_allclose(found[0], plain_gram(Folds(sums, counts)), atol=1e-6)
    # A resample keeps the whole sample's centre, which moves a product very little.
    for fold in range(6):
        rest = Folds(np.delete(sums, fold, 1), np.delete(counts, fold, 1))
        np.testing.assert_allclose(found[1 + fold], plain_gram(rest), atol=0.02)


def test_texts_that_all_namings_share_lift_only_the_papers_measure():
    rng = np.random.default_rng(0)
    folds = folds_of(noise(rng, 4, 2000))
    folds.sums[:4] += 1.5 * rng.normal(size=folds.sums.shape[1:])
    found = measured(folds)
    assert found["paper_pairwise"] > 0.3 and abs(found["leave_one_out"]) < 0.08


@pytest.mark.parametrize("size", [0.5, 2])
def test_noise_shrinks_only_the_papers_measure(size):
    rng = np.random.default_rng(0)
    folds = folds_of(noise(rng, 4, 2000) + noise(rng, 1, 2000))
    folds.sums[:4] += size * rng.normal(size=folds.sums[:4].shape)
    found = measured(folds)
    assert found["pairwise"] == pytest.approx(0.5, abs=0.03)
    assert found["paper_pairwise"] == pytest.approx(1 / (2 + size**2 / 4), abs=0.03)


def test_no_cosine_passes_one_however_noisy_its_vectors():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        folds = folds_of(noise(rng, 1, 8).repeat(3, axis=0), 2)
        folds.sums[:3] += rng.normal(size=folds.sums[:3].shape)
        assert abs(measured(folds)["leave_one_out"]) <= 1


@pytest.mark.parametrize("namings", [2, 3, 14])
def test_noise_scores_the_chance_level_inclusively_and_zero_otherwise(namings):
    found = measured(folds_of(noise(np.random.default_rng(0), namings, 5120)))
    assert found["inclusive"] == pytest.approx(found["chance"], abs=0.015)
    assert max(abs(found["leave_one_out"]), abs(found["pairwise"])) < 0.02


def test_the_permutation_test_has_five_percent_false_positives_and_finds_a_signal():
    rng = np.random.default_rng(0)

    def p(vectors):
        return measured(folds_of(vectors), 199, rng)["p_permutation"]

    rejected = [p(noise(rng, 6)) <= 0.05 for _ in range(800)]
    assert 0.03 <= np.mean(rejected) <= 0.07
    assert p(noise(rng, 6) + 0.5 * noise(rng, 1)) == 1 / 200


def test_a_naming_with_a_missing_concept_is_left_out_and_counted():
    vectors = noise(np.random.default_rng(0), 4)
    folds = folds_of(vectors)
    folds.sums[1, :, 0], folds.counts[1, :, 0], vectors[1] = 0, 0, np.nan
    data = alignment.Trajectories([9], "wxyz", "abcd", vectors[None], vectors[1][None])
    row = measured(folds)
    assert (row["namings"], row["missing_namings"]) == (3, 1) and np.isnan(row["clean"])
    assert row["inclusive"] == pytest.approx(measured(folds_of(vectors[[0, 2, 3]]))["inclusive"])
    rows = {row["comparison"]: row for row in alignment.similarity_rows(folds, folds)}
    for name in ("inclusive", "leave_one_out"):
        assert rows[name]["same"] == pytest.approx(row[name])
    [converged] = alignment.convergence_rows(data, [9])
    pairs = [cosine(vectors[0, c], vectors[n, c]) for n in (2, 3) for c in range(4)]
    assert converged["same"] == pytest.approx(np.mean(pairs))


def test_pca_keeps_the_distances_of_points_that_lie_in_a_plane():
    rng = np.random.default_rng(0)
    vectors = noise(rng, 3, 2) @ rng.normal(size=(2, 30))
    data = alignment.Trajectories([9], "xy", "abcd", vectors[None, :2], vectors[None, 2])
    table = pd.DataFrame(alignment.pca_rows(data, 9, "clean"))
    flat, points = vectors.reshape(12, 30), table[["pc1", "pc2"]].to_numpy()
    np.testing.assert_allclose(points @ points.T, flat @ flat.T, atol=1e-8)
    assert table["pc1_share"][0] + table["pc2_share"][0] == pytest.approx(1)


def simulate(seed, shared=(0.5, 0.5), mentions=(3, 3), traces=40, artefact=None, resamples=40):
    """A span is a shared part, a naming's own part and noise. Gives the tables of controls."""
    rng = np.random.default_rng(seed)
    common = noise(rng, 1, 32)[0]
    if artefact == "arity":
        common = common[[0, 0, 2, 2]]
    views = {"depth": [], "bare": [], "single": []}
    for naming in range(6):
        own, strength = noise(rng, 1, 32)[0], np.tile(shared, (traces, 1))
        ends = np.full(traces, 200)
        counts = np.ones((traces, 2, 4), "f4") * np.array(mentions, "f4")[:, None]
        if artefact == "dropout":  # Only long traces share much, and only they last.
            ends[::2], counts[::2, 1], strength[::2] = 150, 0, 0
        for view, samples in views.items():
            n = np.minimum(counts, 1) if view == "single" else counts
            weight = np.ones_like(strength) * 3 if naming == 5 else strength
            if (artefact, view) == ("preceding_token", "bare"):
                weight = np.full_like(strength, shared[0])
            signal = weight[..., None, None] * common + own
            spans = n[..., None] * signal + np.sqrt(n)[..., None] * rng.normal(0, 5, signal.shape)
            samples.append(Sample(np.arange(traces), ends, n, spans.astype("f4")))

    def load(view):
        return views[view][:5], views[view][5]

    tables = control_rows(load, [1, 1, 2, 2], [100, 200], traces, resamples, 199, seed)
    return [pd.DataFrame(rows) for rows in tables]


def test_the_interval_of_flat_alignment_covers_zero():
    runs = [simulate(seed)[1] for seed in range(100)]
    rows = pd.concat(runs).query("measure == 'leave_one_out'")
    assert 0.015 <= (rows["low"] * rows["high"] > 0).mean() <= 0.085


@pytest.mark.parametrize(
    ("options", "control"),
    [
        ({"shared": (1.0, 1.0), "artefact": "dropout"}, "fixed_cohort"),
        ({"shared": (0.2, 1.2), "artefact": "preceding_token"}, "no_preceding_token"),
    ],
)
def test_a_rise_that_is_an_artefact_is_caught_by_its_control(options, control):
    _, changes = simulate(0, **options)
    assert changes.query("control == 'none' and measure == 'leave_one_out'")["low"].item() > 0
    assert changes.query("control == @control and measure == 'leave_one_out'")["low"].item() < 0


def test_more_mentions_make_no_rise():
    rises = pd.concat(simulate(seed, mentions=(1, 12))[1] for seed in range(20))
    assert (
        abs(rises.query("control == 'none' and measure == 'leave_one_out'")["change"].mean()) < 0.02
    )


def test_alignment_by_argument_count_alone_vanishes_under_its_control():
    levels = simulate(0, shared=(2, 2), artefact="arity")[0].groupby("control")["leave_one_out"]
    assert levels.mean()["none"] > 0.6 and abs(levels.mean()["same_argument_count"]) < 0.15


def test_the_ceiling_is_the_pairwise_value_of_namings_that_differ_only_by_noise():
    row = simulate(0, shared=(0, 0), mentions=(1, 1))[0].iloc[0]
    assert row["ceiling"] == pytest.approx(1 / (1 + 25 / 40), abs=0.08)


def test_standardising_undoes_one_dimension_that_dominates():
    rng = np.random.default_rng(0)
    vectors = noise(rng, 5)
    vectors[..., 0] = [90, -30, -30, -30]
    counts, ends = np.ones((2, 1, 4), "f4"), np.full(2, 9)
    samples = [Sample(np.arange(2), ends, counts, counts[..., None] * v) for v in vectors]
    levels, _ = control_rows(lambda _: (samples, None), [1, 1, 2, 2], [9], 2, 20, 99, 0)
    found = {row["control"]: row["leave_one_out"] for row in levels}
    assert found["none"] > 0.9 and abs(found["standardised"]) < 0.15


@pytest.mark.parametrize("seed", range(12))
def test_the_papers_measure_under_each_control_equals_its_plain_implementation(seed):
    """With missing concepts, lone groups, short traces, several samples and a large offset."""
    rng = np.random.default_rng(seed)
    times, arities = [1, 3, 2][seed % 3], [[1, 1, 2, 2], [0, 1, 1, 1, 2], [1, 2]][seed // 4]
    shared = 50 + rng.normal(size=(times, len(arities), 24))

    def sample():
        counts = rng.poisson(rng.choice([0.15, 0.6, 2]), (12, times, len(arities))).astype("f4")
        sums = counts[..., None] * (shared + rng.normal(size=(*counts.shape, 24)))
        return Sample(np.arange(12) // 2, rng.integers(1, 6, 12), counts, sums.astype("f4"))

    views = {name: ([sample() for _ in range(4)], sample()) for name in ("depth", "bare", "single")}
    arguments = (views.get, arities, [1, 2, 3][:times], 6, 20, 99, seed)
    ours, plain = (
        pd.DataFrame(rows(*arguments)[0]).query("control != 'equal_counts'")["inclusive"]
        for rows in (control_rows, plain_rows)
    )
    pd.testing.assert_series_equal(ours, plain, atol=1e-4)


def test_equal_counts_are_equal_in_every_cell():
    rng = np.random.default_rng(0)
    counts = [(rng.random((30, 2, 4)) < rate).astype("f4") for rate in (0.3, 0.9)]
    samples = [Sample(np.arange(30), np.zeros(30), n, n[..., None]) for n in counts]
    totals = {total for s in equal_counts(samples, rng) for total in s.counts.sum(axis=0).flat}
    assert totals == {counts[0].sum(axis=0).min()}
