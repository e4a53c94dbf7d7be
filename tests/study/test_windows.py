"""What windows hold, timestamps in percent, and advice that can be followed."""

import re

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from frr.analysis.rises import Readings, ViewSamples, curves_of, rise_rows
from frr.analysis.samples import Sample
from frr.base import Concept
from frr.errors import InputError
from frr.representations.coverage import cover
from frr.stages.windows import WindowsJob
from frr.study.config.loading import load_config
from frr.study.study import Study
from frr.study.window_advice import Adviser
from frr.traces.mentions import Mention
from frr.traces.outline import Outline
from support.project import ROOT

ACTIONS = [Concept(name=name, kind="action", arity=1) for name in "ab"]
PROMPT = 100


def job(family=(), **representations):
    study = {
        "study": "s",
        "models": ["qwen3-8b"],
        "families": {"blocksworld": {"namings": ["mystery-1", "mystery-2"], **dict(family)}},
        "representations": {"layers": [1], **representations},
    }
    config = load_config([], ROOT / "config/models.yaml", study)
    return WindowsJob.of(Study(config), "qwen3-8b", "qwen3-8b", "blocksworld")


def outline(puzzle, thinking, **places):
    mentions = [Mention(name, at, at + 1) for name, every in places.items() for at in every]
    mentions.sort(key=lambda mention: mention.start)
    return Outline(puzzle, PROMPT, PROMPT + thinking, False, mentions, [])


def test_a_percent_is_of_each_traces_own_thinking():
    short = outline(0, 40, a=[50, 100, 101, 109, 110, 111, 139], b=[125])
    long = outline(1, 400, a=[109, 125, 199, 450], b=[401, 499])
    coverage = cover([short, long], job(unit="percent").sampling, ACTIONS)
    # A span takes the token before it, so those at 100 and 110 straddle a window's edge.
    assert coverage.spans[:, :, 0].tolist() == [[2, 1, 0, 1], [3, 0, 0, 1]]
    assert coverage.spans[:, :, 1].tolist() == [[0, 0, 1, 0], [0, 0, 0, 2]]
    assert coverage.thinking.all() and not coverage.prompt_share.any()


def test_one_family_can_count_in_percent_while_the_study_counts_tokens():
    own, whole = (
        job({"unit": "percent"}),
        job(unit="percent", window=50, stride=50, timestamps=[50, 100]),
    )
    assert (own.sampling, own.reading.unit) == (whole.sampling, "percent")
    with pytest.raises(InputError, match=r"families\.blocksworld\.timestamps: 2000 is over 100"):
        job({"unit": "percent", "timestamps": [2000]})


def test_the_prompts_share_counts_each_token_of_a_window_once():
    traces = [outline(0, 50), outline(1, 400)]
    sampling = job(window=80, stride=40, pool=2, timestamps=[80, 160, 900]).sampling
    coverage = cover(traces, sampling, ACTIONS)
    np.testing.assert_allclose(coverage.prompt_share, [1, (60 + 60) / (110 + 120), np.nan])
    assert coverage.thinking.tolist() == [[True, False, False], [True, True, False]]


def simulated(
    seed, puzzles=20, rate=0.02, namings=("clean", "mystery-1", "mystery-2", "mystery-4")
):
    rng = np.random.default_rng(seed)

    def trace(puzzle):
        thinking = int(rng.integers(300, 1500))
        every = PROMPT + np.arange(thinking)
        return outline(puzzle, thinking, **{c: every[rng.random(thinking) < rate] for c in "ab"})

    return {naming: [trace(puzzle) for puzzle in range(puzzles)] for naming in namings}


def has_intervals(traces, sampling):
    """Through the real tests of C1 and C2, on random vectors wherever a window has a span."""
    rng, samples = np.random.default_rng(0), {}
    for naming, each in traces.items():
        coverage = cover(each, sampling, ACTIONS)
        counts = coverage.spans.clip(max=1).astype("f4")
        ends = np.array([sampling.clock(trace, []).thinking_end for trace in each])
        sums = rng.normal(size=(*counts.shape, 5)).astype("f4")
        samples[naming] = Sample(coverage.puzzles, ends, counts, sums)
    clean = samples.pop("clean", None)
    views = dict.fromkeys(
        ("joint", "short_memory", "sentences", "filler"), ViewSamples([*samples.values()], clean)
    )
    readings = Readings(sampling.timestamps)
    rises = pd.DataFrame(rise_rows(curves_of(views, readings), readings))
    return rises["low"].notna().all()


@pytest.mark.parametrize("dense", [2, 3])
def test_a_sparse_naming_is_no_shortfall_if_three_others_are_dense(dense):
    traces = simulated(0, namings=["clean", *(f"mystery-{n}" for n in range(dense))])
    traces["sparse"] = [
        trace._replace(mentions=[m for m in trace.mentions if m.concept == "a" or trace.puzzle < 3])
        for trace in traces["clean"]
    ]
    given = job(unit="percent")
    shortfall = Adviser(given, traces, ACTIONS).shortfall(given.sampling)
    assert has_intervals(traces, given.sampling) == (not shortfall) == (dense == 3)
    assert dense == 3 or "in sparse, the window" in shortfall


@pytest.mark.parametrize("seed", range(4))
def test_every_suggested_setting_is_valid_and_gives_verdicts_where_the_given_gave_none(seed):
    traces, given = simulated(seed), job()
    assert not has_intervals(traces, given.sampling)
    suggested = re.findall(r"`(\{.*?\})`", Adviser(given, traces, ACTIONS).advice())
    assert len(suggested) == 2
    for text in suggested:
        sampling = job(**YAML(typ="safe").load(text)).sampling
        assert has_intervals(traces, sampling)
        assert not cover(traces["mystery-1"], sampling, ACTIONS).prompt_share.any()


def test_no_verdict_lacks_data_without_a_shortfall_that_says_why():
    rng, lacking = np.random.default_rng(0), []
    for seed in range(25):
        traces = simulated(seed, int(rng.integers(8, 24)), rng.choice([0.004, 0.02]))
        settings = job(
            window=int(rng.choice([60, 250])), timestamps=[350, int(rng.integers(500, 900))]
        )
        adviser = Adviser(settings, traces, ACTIONS)
        lacking.append(not has_intervals(traces, settings.sampling))
        if lacking[-1]:
            assert adviser.shortfall(settings.sampling) or adviser.clean_shortfall(
                settings.sampling
            )
    assert 3 < sum(lacking) < 22


@pytest.mark.parametrize(
    ("traces", "settings", "named"),
    [
        ({"puzzles": 9}, {}, "9 puzzles.*`families.blocksworld.puzzles`"),
        ({"puzzles": 9}, {"select": "correct"}, "`representations.select: all`"),
        ({}, {"timestamps": [400]}, "two timestamps.*`representations.timestamps`"),
        ({}, {}, "0 puzzles are still being thought about.*lower `representations.timestamps`"),
        ({}, {"family": {"timestamps": [9, 9000]}}, "lower `families.blocksworld.timestamps`"),
        ({}, {"timestamps": [200, 400], "window": 5}, "raise `representations.window`"),
    ],
)
def test_a_shortfall_names_its_cause_and_the_setting_in_force(traces, settings, named):
    given = job(**settings)
    assert re.search(
        named, Adviser(given, simulated(0, **traces), ACTIONS).shortfall(given.sampling)
    )


def test_where_no_window_works_the_advice_is_a_number_of_puzzles_that_does():
    given, rare = job(unit="percent"), {"rate": 0.002}
    advice = Adviser(given, simulated(0, 12, **rare), ACTIONS).advice()
    puzzles = int(re.search(r"about (\d+) puzzles", advice)[1])
    assert "would work." in Adviser(given, simulated(0, puzzles, **rare), ACTIONS).advice()


def test_c2_names_a_missing_clean_naming():
    given = job(unit="percent")
    adviser = Adviser(given, simulated(0, namings=["mystery-1", "mystery-2"]), ACTIONS)
    assert not adviser.shortfall(given.sampling)
    assert "add `clean` to `families.blocksworld.namings`" in adviser.clean_shortfall(
        given.sampling
    )
