"""Seeded simulations, and small cases worked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from frr.analysis import contrasts, inference
from frr.analysis.scope import VerdictScope
from frr.analysis.steering_verdict import judge_interventions

TABLE_6 = {1.878: 0.042, 1.846: 0.044, -0.332: 0.627, 0.5: 0.313, 1.133: 0.139}
TABLE_6 |= {0.618: 0.274, 2.249: 0.021, 0.352: 0.365, 1.531: 0.075}


def test_table_6_p_values_follow_from_its_t_values_and_none_survives_holm():
    noise = stats.zscore(np.arange(14.0), ddof=1)
    tests = [inference.t_test_over_namings(noise + t / 14**0.5) for t in TABLE_6]
    assert [test["t"] for test in tests] == pytest.approx(list(TABLE_6))
    assert [test["p"] for test in tests] == pytest.approx(list(TABLE_6.values()), abs=0.0006)
    assert inference.holm([test["p"] for test in tests]).min() == pytest.approx(0.19, abs=0.005)


@pytest.mark.parametrize(
    ("points", "mean", "se"),
    [
        ([10, 0, 7, 1, -4, 0, 5, 2, 0, 3, 1, -2, 4, 5], 2.3, 0.99),
        ([3, 5, -1, -2, 6, 1, 0, 2, 1, 7, -4, 8, 7, 8], 2.9, 1.06),
    ],
)
def test_the_authors_negative_steering_by_naming_gives_their_appendix_i(points, mean, se):
    """`points` is shuffled less matched in each naming. Which puzzles flipped is not published."""
    rows = [
        {"naming": naming, "puzzle": puzzle, "condition": condition, "accuracy": float(solved)}
        for naming, harm in enumerate(points)
        for puzzle, rank in enumerate(np.random.default_rng(naming).permutation(100))
        for condition, solved in (
            ("baseline", rank < 40),
            ("shuffled_in_naming", rank < 40),
            ("in_naming", rank < 40 - harm),
        )
    ]
    trials = pd.DataFrame(rows).assign(reached=True, edited_tokens=1, verdict=None)
    trials[["layer", "scale"]] = np.where(trials[["condition"]] == "baseline", np.nan, [20, 2])
    table = contrasts.contrasts(trials, ["accuracy"], 99, 0).set_index(["condition", "control"])
    row = table.loc["in_naming", "shuffled"]
    assert (round(-100 * row["delta"], 1), round(100 * row["se_namings"], 2)) == (mean, se)


def test_holm_leaves_out_tests_that_could_not_be_made():
    np.testing.assert_allclose(
        inference.holm([0.01, np.nan, 0.04, 0.03]), [0.03, np.nan, 0.06, 0.06]
    )


def null_differences(rng, binary):
    """A puzzle responds alike in every naming, which a test that pools the pairs would miss."""
    shape = (2, 14, 100)
    latent = rng.normal(size=100) + rng.normal(size=(2, 1, 100)) + rng.normal(size=shape)
    return np.subtract(*(latent > 0.5).astype(float) if binary else latent)


@pytest.mark.parametrize("binary", [True, False])
def test_false_positives_are_near_five_percent(binary):
    rng = np.random.default_rng(0)
    draws = [null_differences(rng, binary) for _ in range(600)]
    rejected = [inference.sign_flip_p(d, 399, rng) <= 0.05 for d in draws]
    assert 0.03 <= np.mean(rejected) <= 0.07


def test_appendix_n_has_five_percent_false_positives_only_if_namings_are_independent():
    rng = np.random.default_rng(0)

    def rate(draw):
        return np.mean(
            [inference.t_test_over_namings(draw().mean(1))["p"] < 0.05 for _ in range(800)]
        )

    assert 0.03 <= rate(lambda: rng.normal(size=(14, 100))) <= 0.07
    assert rate(lambda: null_differences(rng, binary=True)) > 0.2


def trials_of(arms):
    """`arms` maps (condition, seed) to accuracy as [naming, puzzle]."""
    rows = [
        {
            "naming": f"n{naming}",
            "puzzle": puzzle,
            "condition": condition,
            "layer": None if condition.startswith("baseline") else 2,
            "scale": None if condition.startswith("baseline") else 1.0,
            "seed": seed,
            "reached": True,
            "edited_tokens": 0 if condition.startswith("baseline") else 3,
            "accuracy": float(value),
            "verdict": "correct" if value else "truncated",
        }
        for (condition, seed), values in arms.items()
        for (naming, puzzle), value in np.ndenumerate(values)
    ]
    return pd.DataFrame(rows).astype({"layer": "Int64"})


def test_contrasts_counts_and_tables_5_and_6_by_hand():
    trials = trials_of(
        {
            ("baseline", None): [[0, 0, 1, 1], [0, 0, 0, 1]],
            ("baseline_rerun", None): [[0, 1, 0, 1], [0, 0, 0, 1]],
            ("in_naming", None): [[1, 1, 0, 1], [1, 1, 0, 1]],
            ("shuffled_in_naming", 0): [[0, 0, 0, 0], [0, 0, 0, 0]],
            ("shuffled_in_naming", 1): [[1, 1, 1, 1], [0, 0, 0, 0]],
        }
    ).sample(frac=1, random_state=0)
    table = contrasts.contrasts(trials, ["accuracy"], 999, 0).set_index(["condition", "control"])
    columns = ["delta", "fixed", "broken", "truncated", "p"]
    assert len(table) == 3
    assert table.loc[("in_naming", "baseline"), columns].tolist() == [3 / 8, 4, 1, 2, 0.5]
    assert table.loc[("in_naming", "shuffled"), columns].tolist() == [0.5, 4.5, 0.5, 2, 0.25]
    assert table.loc[("in_naming", "shuffled"), "p_holm"] == 0.75

    test = contrasts.appendix_n_tests(trials).set_index("condition").loc["in_naming"]
    assert test["p"] == pytest.approx(stats.ttest_1samp([0.25, 0.5], 0, alternative="greater")[1])
    best = contrasts.best_gains(trials).query("condition == 'in_naming'")
    assert best[["baseline_accuracy", "best_delta"]].values.tolist() == [[0.5, 0.25], [0.25, 0.5]]
    floor = contrasts.noise_floor(trials)[["puzzles", "fixed", "broken", "flipped"]]
    assert floor.values.tolist() == [[4, 1, 1, 2], [4, 0, 0, 0]]


def simulated(probe, rates):
    rng = np.random.default_rng(0)
    arms = {(name, None): rng.random((6, 60)) < rate for name, rate in rates.items()}
    table = contrasts.contrasts(trials_of(arms), ["accuracy"], 99, 0)
    return table.assign(probe=probe, experiment=probe)


POSITIVE = dict.fromkeys(["baseline", "gaussian", "shuffled_cross_naming", "in_naming"], 0.4)
NEGATIVE = {"baseline": 0.4, "shuffled_in_naming": 0.4}


@pytest.mark.parametrize(
    ("positive", "negative", "verdict"),
    [
        ({"cross_naming": 0.7}, 0.1, "supported"),
        ({"cross_naming": 0.4}, 0.1, "not supported"),
        ({"cross_naming": 0.7, "gaussian": 0.7}, 0.1, "not supported"),
        ({"cross_naming": 0.7}, 0.4, "not supported"),
        ({"cross_naming": 0.7}, 0.7, "not supported"),
        ({}, 0.1, "lacks data"),
    ],
)
def test_c3_needs_both_probes_to_beat_every_control(positive, negative, verdict):
    parts = [simulated("positive", POSITIVE | positive)]
    parts.append(simulated("negative", NEGATIVE | {"in_naming": negative}))
    assert (
        judge_interventions(pd.concat(parts, ignore_index=True), 0.2, VerdictScope())["verdict"]
        == verdict
    )


def test_c3_lacks_data_for_a_model_that_solves_nothing():
    table = simulated("negative", dict.fromkeys([*NEGATIVE, "in_naming"], 0))
    assert judge_interventions(table, 0.2, VerdictScope())["verdict"] == "lacks data"


def test_a_handful_of_puzzles_gives_no_interval():
    arms = {(name, None): np.eye(4, 9) for name in ("baseline", "in_naming")}
    assert contrasts.contrasts(trials_of(arms), ["accuracy"], 99, 0)["low"].isna().all()


def test_a_small_study_in_which_nothing_flips_rules_nothing_out():
    solved = np.random.default_rng(0).random((3, 12)) < 0.5
    arms = {(name, None): solved for name in (*NEGATIVE, "in_naming")}
    table = contrasts.contrasts(trials_of(arms), ["accuracy"], 99, 0)
    verdict = judge_interventions(
        table.assign(probe="negative", experiment="e"), 0.05, VerdictScope()
    )
    assert verdict["verdict"] == "lacks data" and "That would take about" in verdict["reason"]


def test_a_contrast_gives_the_change_in_the_continuations_length():
    trials = trials_of({(name, None): np.ones((1, 2)) for name in ("baseline", "in_naming")})
    trials["continuation_tokens"] = [10, 20, 14, 30]
    assert contrasts.contrasts(trials, ["accuracy"], 99, 0)["length_change"].item() == 7
