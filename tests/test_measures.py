"""Decoding, the link to solving and role swaps, on cases whose answers are known."""

import numpy as np
import pytest

from frr.analysis.analyses.decoding import decode
from frr.analysis.analyses.settling import settling_point
from frr.analysis.analyses.solving import link
from frr.analysis.samples import Sample
from frr.families import FAMILY_KINDS, built_in, listed_namings
from frr.namings.naming import with_roles_swapped
from frr.prompts.templates import Prompt, compile_template, read_template
from frr.scoring.numbers import ExpectedNumber
from frr.scoring.wrong_answers import corrupted_answers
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


@pytest.mark.parametrize("within", [True, False])
def test_the_link_to_solving_is_within_namings(within):
    """Without it, easier namings still align sooner, which must not count."""
    rng, samples, solved = np.random.default_rng(0), [], []
    shared = rng.normal(size=(4, 30))
    for ease in np.linspace(0.2, 0.8, 6):
        solved.append(rng.random(60) < ease)
        size = np.stack([ease + 0.3 * within * solved[-1], np.ones(60)], axis=1)
        states = size[..., None, None] * shared + rng.normal(size=(60, 2, 4, 30))
        samples.append(Sample(np.arange(60), np.zeros(60), np.ones((60, 2, 4)), states))
    row = link(samples, solved, 0)
    assert (row["low"] > 0) == within and row["high"] > 0 and row["traces"] == 360
    assert np.isnan(link(samples, [np.ones(60, bool)] * 6, 0)["correlation"])


def test_a_swapped_naming_gives_each_concept_the_next_ones_word_in_its_own_phrase():
    clean, concepts = listed_namings("blocksworld")["clean"], built_in("blocksworld").named
    swapped = with_roles_swapped(clean, concepts)
    swapped.check_covers(concepts)
    words = [swapped.terms[concept.name].word for concept in concepts]
    assert words[:4] == ["put down", "stack", "unstack", "pick up"] and words[-1] == "on the table"
    assert swapped.terms["stack"].phrase == "unstack {0} onto {1}"


@pytest.mark.parametrize("kind", ["blocksworld", "logistics"])
def test_corrupted_plans_are_wrong_and_the_same_in_every_naming(kind):
    source, namings = FAMILY_KINDS[kind](puzzles=8), listed_namings(kind)
    shared, template = source.shared(), compile_template(read_template("compact"))
    for number, puzzle in enumerate(source.solved(0)):
        plans = []
        for naming in (namings["mystery-1"], namings["mystery-2"]):
            task, prompt = (
                shared.task(kind, naming),
                shared.prompt(naming, template, number, puzzle),
            )
            answers = corrupted_answers(task, prompt)
            verdicts = [
                task.judge(prompt.problem, f"[PLAN]\n{one}", None, False) for one in answers
            ]
            assert len(verdicts) == 3 and {v.outcome for v in verdicts} <= {"invalid", "goal_unmet"}
            plans.append([verdict.plan for verdict in verdicts])
        assert plans[0] == plans[1]


def test_corrupted_numbers_leave_out_one_that_is_right():
    shared = FAMILY_KINDS["gsm8k"]().shared()
    prompt = Prompt(puzzle=0, text="", reference="0}", problem=ExpectedNumber(answer=0))
    assert corrupted_answers(shared.task("g", shared.clean), prompt) == ["1}", "-1}", "10}"]


@pytest.mark.parametrize(
    ("nearest", "point"),
    [
        ("aaaa", ("a", 0)),
        ("abbbbaaaaaaaaaaaaaaaaaaaaaaaaa", ("a", 5)),
        ("bcaaabaaa", ("a", 2)),
        ("aaaaabbb", ("b", 5)),
        ("abababab", None),
        ("bbaa", None),
    ],
)
def test_a_role_settles_where_the_mentions_start_to_keep_to_it(nearest, point):
    assert settling_point(list(nearest)) == point
