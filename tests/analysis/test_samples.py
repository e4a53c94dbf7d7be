"""Statistics over several samples of one puzzle."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from frr.analysis import contrasts
from frr.analysis.controls import control_rows
from frr.analysis.inference import accuracy_interval
from frr.analysis.samples import Sample, equal_counts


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
