"""Chat templates, loops, and statistics over several samples of a puzzle."""

import time
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from frr.analysis import contrasts
from frr.analysis.controls import control_rows
from frr.analysis.inference import accuracy_interval
from frr.analysis.samples import Sample, equal_counts
from frr.errors import InputError
from frr.families.blocksworld import BlocksWorld
from frr.models.codec import Codec
from frr.models.reader import prompt_tokens
from frr.models.registry import PromptFormat
from frr.traces.loops import ends_in_loop
from support.tiny import saved_model

TEMPLATE = (
    "{% if messages | length > 1 %}{{ messages[0].content | replace('/think', '') }} {% endif %}"
    "{{ strftime_now('%d %B %Y') }}. {{ messages[-1].content }}"
    "{% if enable_thinking is defined and not enable_thinking %} No thinking.{% endif %}"
)


@pytest.fixture(scope="module")
def prompt(tmp_path_factory):
    saved_model(folder := tmp_path_factory.mktemp("model"))
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    codec = Codec(folder)
    return lambda **form: "".join(codec.pieces(prompt_tokens(codec, PromptFormat(**form), "Go.")))


def test_a_template_gets_its_arguments_and_a_date_that_is_not_todays(prompt):
    assert prompt() == "01 January 2026. Go." != time.strftime("%d %B %Y. Go.")
    assert prompt(template_date=date(2025, 7, 8)) == "08 July 2025. Go."
    assert prompt(template_arguments={"enable_thinking": False}).endswith("Go. No thinking.")


def test_an_argument_that_the_template_would_pass_over_is_refused(prompt):
    with pytest.raises(InputError, match="does not use enable_thinkng"):
        prompt(template_arguments={"enable_thinkng": False})


def test_a_system_prompt_that_the_template_alters_is_refused(prompt):
    assert prompt(system_prompt="Be brief.").startswith("Be brief. 01 January")
    with pytest.raises(InputError, match=r"does not pass on 'Stop at </think>\.'.*Stop at <>"):
        prompt(system_prompt="Stop at </think>.")


def prose(words, seed=0):
    return " ".join(np.random.default_rng(seed).choice(["wait", "attack", "so", "Block A"], words))


@pytest.mark.parametrize(
    ("response", "looping"),
    [
        ("", False),
        (prose(3000), False),
        (prose(99) + "Hm, but that fails. " * 30 + "Hm, but", True),
        (prose(99) + "!" * 400, True),
        (prose(99) + "-" * 80, False),
        (prose(99) + prose(300, 1) * 3, True),
        (prose(99) + prose(300, 1) * 2, False),  # A plan that is drafted, and then given.
        ("Hm, but that fails. " * 30 + prose(99), False),
        (prose(99) + ("Check the facts again, and then the goal. " * 2 + prose(40, 1)) * 3, True),
    ],
    ids=range(9),
)
def test_a_loop_is_a_passage_that_repeats_to_the_end(response, looping):
    assert ends_in_loop(response) == looping


@pytest.mark.parametrize("solved", [0, 3, 12])
def test_one_sample_a_puzzle_gives_wilsons_interval(solved):
    expected = stats.binomtest(solved, 12).proportion_ci(method="wilson")
    assert accuracy_interval(np.arange(12) < solved, np.ones(12)) == pytest.approx(expected)


@pytest.mark.parametrize("likeness", [0.3, 3, 300], ids=["alike", "between", "independent"])
def test_the_interval_for_accuracy_covers_however_alike_a_puzzles_samples_are(likeness):
    rng, samples = np.random.default_rng(0), np.full(20, 8)
    runs = rng.binomial(8, rng.beta(0.4 * likeness, 0.6 * likeness, (400, 20)))
    low, high = np.array([accuracy_interval(correct, samples) for correct in runs]).T
    assert 0.93 <= np.mean((low <= 0.4) & (high >= 0.4)) <= 0.99
    if likeness < 1:
        low, high = np.array([accuracy_interval(one, np.ones(160)) for one in as_traces(runs)]).T
        assert np.mean((low <= 0.4) & (high >= 0.4)) < 0.75


def as_traces(runs):
    return (np.arange(8) < runs[..., None]).reshape(len(runs), -1)


def test_copies_of_a_trace_add_no_evidence_to_a_contrast():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(
        {"naming": "a", "puzzle": puzzle, "sample": 0, "condition": name, "layer": layer}
        | {"scale": layer, "reached": True, "edited_tokens": 1, "log_likelihood": rng.normal()}
        for puzzle in range(12)
        for name, layer in (("baseline", None), ("in_naming", 1))
    )
    # Samples differ, so pairing a condition with another sample's baseline would show.
    copies = pd.concat(
        trials.assign(sample=n, log_likelihood=trials["log_likelihood"] + n) for n in range(3)
    )
    one, three = (contrasts.contrasts(t, ["log_likelihood"], 999, 0) for t in (trials, copies))
    columns = ["delta", "low", "high", "p", "puzzles"]
    pd.testing.assert_frame_equal(one[columns], three[columns])
    assert three["edited"].item() == 36


def test_copies_of_a_trace_add_no_evidence_to_alignment():
    sums = np.random.default_rng(0).normal(size=(3, 6, 2, 4, 9)).astype("f4")

    def levels(copies):
        puzzles, counts = np.arange(6).repeat(copies), np.ones((6 * copies, 2, 4), "f4")
        samples = [Sample(puzzles, puzzles + 9, counts, one.repeat(copies, 0)) for one in sums]
        rows, _ = control_rows(lambda _: (samples, None), [1, 1, 2, 2], [4, 9], 6, 50, 99, 0)
        return pd.DataFrame(rows).query("control == 'none'")

    pd.testing.assert_frame_equal(levels(1), levels(4), atol=1e-4)


def test_equal_counts_spread_over_the_puzzles():
    rng, puzzles = np.random.default_rng(0), np.arange(10).repeat(4)
    full = np.ones((40, 1, 1), "f4")
    sparse = full * (np.arange(40) % 4 == 0)[:, None, None]
    samples = [Sample(puzzles, puzzles, counts, counts[..., None]) for counts in (full, sparse)]
    assert [(s.counts.sum(), s.traces(0)) for s in equal_counts(samples, rng)] == [(10, 10)] * 2


def test_max_steps_keeps_the_short_puzzles_in_their_order():
    small = {"blocks": 3, "goal_facts": 1}
    every = BlocksWorld(puzzles=60, **small).solved(0)
    short = [puzzle for puzzle in every if len(puzzle.plan) == 2]
    assert BlocksWorld(puzzles=18, max_steps=2, **small).solved(0) == short
    with pytest.raises(InputError, match=r"only 18 distinct .* `max_steps`"):
        BlocksWorld(puzzles=19, max_steps=2, **small).solved(0)
