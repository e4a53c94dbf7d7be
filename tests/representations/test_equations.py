"""Eq. 1-6 through dumps, reduction and an engine, against loops over plain hidden states."""

import random

import numpy as np
import pytest

from frr.base import Concept
from frr.engines.hf.engine import TransformersEngine
from frr.engines.interface import Capture, Pool
from frr.errors import InputError
from frr.interventions.experiments import Condition
from frr.interventions.placement import Placement
from frr.interventions.probe import Probe
from frr.interventions.trials import plan_trials
from frr.interventions.vectors import VectorSource, derangement
from frr.namings.naming import Naming
from frr.representations.dump import CaptureJob, plan_dump, read_view, write_captures
from frr.representations.reduction import centre, pool_traces
from frr.representations.sampling import Sampling
from frr.storage.journal import Journal
from frr.study.catalogue import Catalogue
from frr.study.config.experiments import Experiment
from support import plain
from support.tiny import DEPTH, WIDTH, random_model
from support.traces import trace_of

SETS = {"action": ["a1", "a2", "a3"], "predicate": ["p1", "p2"]}
CONCEPTS = [Concept(name=n, kind=kind, arity=1) for kind, names in SETS.items() for n in names]
NAMES = [concept.name for concept in CONCEPTS]
NAMINGS = ("clean", "x", "y", "z")
SAMPLING = {"window": 30, "stride": 40, "pool": 1, "timestamps": (50, 90), "layers": (2,)}
SAMPLING |= {"origin": "prompt", "preceding_token": True, "full_grid": False, "max_tokens": 120}
PROMPT = 7


def naming_of(name):
    return Naming(name=name, terms={concept: name + concept for concept in NAMES})


def write_trace(naming, puzzle):
    """A trace, and the (concept, start, end) of each mention as it was written."""
    rng, pieces, mentions = random.Random(f"{naming}{puzzle}"), [], []
    while len(pieces) < 100:
        concept = rng.choice([*NAMES, None, None])
        word = rng.choice([[f" {naming}{concept}"], [f" {naming}", str(concept)]])
        if concept and "</think>" not in pieces:
            mentions.append((concept, len(pieces), len(pieces) + len(word)))
        pieces += word
        if puzzle == 0 and len(pieces) > 70 and "</think>" not in pieces:
            pieces.append("</think>")
    tokens = [random.Random(piece).randrange(200) for piece in pieces]
    return trace_of(pieces, puzzle, PROMPT, tokens), mentions


TRACES = {naming: [write_trace(naming, puzzle) for puzzle in range(5)] for naming in NAMINGS}
MODEL = random_model()
ENGINE = TransformersEngine(random_model(), batch_size=3)
STATES = {n: [plain.forward(MODEL, trace.tokens)[0] for trace, _ in TRACES[n]] for n in NAMINGS}


def eq1(naming, concept, layer, ends=(90,), before=1, skip=0, window=30, origin=0):
    spans = [
        states[layer, start - before + skip : end].mean(axis=0)
        for states, (_, mentions) in zip(STATES[naming], TRACES[naming], strict=True)
        for name, start, end in mentions
        if name == concept
        and any(origin + max(t - window, 0) <= start - before and end <= origin + t for t in ends)
    ]
    return np.mean(spans, axis=0)


def set_mean(naming, concept, layer):
    [peers] = [names for names in SETS.values() if concept in names]
    return np.mean([eq1(naming, peer, layer) for peer in peers], axis=0)


def eq2(naming, concept, layer):
    return eq1(naming, concept, layer) - set_mean(naming, concept, layer)


def eq3(concept, layer, namings="xyz"):
    return np.mean([eq2(naming, concept, layer) for naming in namings], axis=0)


def dumped(folder, naming, view="depth", **changes):
    """In two shards of unequal size, so that a mean of means would be wrong."""
    traces, sampling = [t for t, _ in TRACES[naming]], Sampling(depth=DEPTH, **SAMPLING | changes)
    paths = [folder / f"{naming}{shard}.h5" for shard in range(2)]
    for path, part in zip(paths, (traces[:1], traces[1:]), strict=True):
        about = (naming_of(naming), CONCEPTS, sampling, WIDTH)
        job = CaptureJob(path, {}, lambda: ENGINE, Journal(folder / "journal"), "model")
        write_captures(job, plan_dump(part, *about))
    return pool_traces(read_view(paths, view))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return {naming: dumped(tmp_path_factory.mktemp("dumps"), naming) for naming in NAMINGS}


@pytest.mark.parametrize("layer", range(DEPTH + 1))
def test_eq_1_and_2_at_every_layer(stored, layer):
    raw = stored["x"].at([layer], 90)[0]
    np.testing.assert_allclose(raw, [eq1("x", c, layer) for c in NAMES], atol=1e-4)
    expected = [eq2("x", concept, layer) for concept in NAMES]
    np.testing.assert_allclose(centre(raw, CONCEPTS), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("view", "changes", "timestamp", "plain_options"),
    [
        ("time", {}, 80, {"ends": [80]}),
        ("bare", {}, 90, {"skip": 1}),
        ("depth", {"preceding_token": False}, 90, {"before": 0}),
        ("depth", {"pool": 2}, 90, {"ends": [50, 90]}),
        ("depth", {"pool": 2, "stride": 10}, 90, {"ends": [80, 90]}),
        ("depth", {"origin": "response"}, 50, {"ends": [50], "origin": PROMPT}),
        (
            "depth",
            {"origin": "response", "window": 70},
            50,
            {"ends": [50], "origin": PROMPT, "window": 70},
        ),
    ],
)
def test_eq_1_under_each_option(tmp_path, view, changes, timestamp, plain_options):
    found = dumped(tmp_path, "y", view, **changes).at([2], timestamp)[0]
    np.testing.assert_allclose(found, [eq1("y", c, 2, **plain_options) for c in NAMES], atol=1e-4)


def test_a_missing_concept_makes_its_whole_set_missing_and_stops_steering(tmp_path, stored):
    raw = stored["x"].at([1], 90)[0].copy()
    raw[0] = np.nan
    assert np.isnan(centre(raw, CONCEPTS)).all(axis=1).tolist() == [True] * 3 + [False] * 2
    sparse = dumped(tmp_path, "x", window=2)
    assert (np.isnan(sparse.means[0, ..., 0]) == (sparse.counts == 0)).all()
    with pytest.raises(InputError, match="has no vector for"):
        trials({"x": sparse}, probe="negative")


PROBES = Catalogue().probes


def trials(stored, puzzle=1, min_traces=1, **design):
    design = Experiment(**{"window": (20, 80), "timestamp": 90, "layers": [2]} | design)
    source = VectorSource(PROBES[design.probe], design, "x", stored, 0, min_traces)
    planned = plan_trials(
        source, [TRACES["x"][puzzle][0]], naming_of("x"), Placement(origin="prompt")
    )
    return {trial.condition.name: trial for trial in planned}


def with_norm_of(h, new):
    return new * np.linalg.norm(h) / np.linalg.norm(new)


S = 0.6
FORMULAS = {
    ("positive", "in_naming"): lambda h, c: with_norm_of(h, S * h + (1 - S) * eq2("x", c, 2)),
    ("positive", "cross_naming"): lambda h, c: with_norm_of(h, S * h + (1 - S) * eq3(c, 2)),
    ("positive", "leave_one_out"): lambda h, c: with_norm_of(h, S * h + (1 - S) * eq3(c, 2, "yz")),
    ("symbolic", "cross_naming"): lambda h, c: with_norm_of(h, set_mean("x", c, 2) + S * eq3(c, 2)),
    ("negative", "in_naming"): lambda h, c: with_norm_of(h, h - S * eq2("x", c, 2)),
    ("replacement", "clean"): lambda h, c: S * eq2("clean", c, 2),
}


@pytest.mark.parametrize(("probe", "vectors"), FORMULAS)
def test_each_probe_writes_its_formula_at_mentions_in_the_window_and_nowhere_else(
    stored, probe, vectors
):
    trial = trials(stored, probe=probe, vectors=[vectors], scales=[S], start_layer=None)[vectors]
    expected = STATES["x"][1][2, :80].copy()
    for concept, start, end in TRACES["x"][1][1]:
        for position in range(start, end) if start >= 20 and end <= 80 else ():
            expected[position] = FORMULAS[probe, vectors](expected[position], concept)
    each_token = Pool((2,), 80, tuple((at, at + 1, at) for at in range(80)))
    request = Capture(tokens=trial.prefix, edits=trial.edits, pools=(each_token,))
    [(_, [found])] = ENGINE.capture([request])
    np.testing.assert_allclose(found[:, 0], expected, atol=2e-4)


def test_a_range_of_layers_gets_each_layers_own_vectors(stored):
    [edit] = trials(stored, probe="negative", start_layer=1, layers=[3])["in_naming"].edits
    expected = [[eq2("x", concept, layer) for concept in NAMES] for layer in (1, 2, 3)]
    assert edit.vectors.layers == (1, 2, 3)
    np.testing.assert_allclose(edit.vectors.values, expected, atol=1e-4)


def test_controls_have_matched_norms_or_the_same_vectors_on_other_concepts(stored):
    design = Experiment(probe="positive", window=(20, 80), timestamp=90, layers=[2])
    source = VectorSource(PROBES[design.probe], design, "x", stored, seed=0)
    own, noise, other_noise, shuffled = (
        source.table(Condition(name, 2, S, seed)).values[0]
        for name, seed in [
            ("in_naming", None),
            ("gaussian", 0),
            ("gaussian", 1),
            ("shuffled_in_naming", 0),
        ]
    )
    np.testing.assert_allclose(np.linalg.norm(noise, axis=1), np.linalg.norm(own, axis=1), 1e-5)
    assert not np.allclose(noise, other_noise)
    assert [own.tolist().index(row) for row in shuffled.tolist()] in (
        [1, 2, 0, 4, 3],
        [2, 0, 1, 4, 3],
    )


def test_a_shuffle_has_no_fixed_point_and_stays_within_its_kind():
    orders = {tuple(derangement(CONCEPTS, seed)) for seed in range(30)}
    assert orders == {(1, 2, 0, 4, 3), (2, 0, 1, 4, 3)}


def test_a_trace_that_stops_thinking_before_the_prefix_ends_is_not_edited(stored):
    planned = trials(stored, puzzle=0, probe="positive").values()
    assert {(trial.reached, trial.edits) for trial in planned} == {(False, ())}


def test_a_vector_counts_only_the_traces_that_mention_its_concept_in_the_window(tmp_path):
    stored = dumped(tmp_path, "x", window=14)
    mentioning = {
        concept: sum(
            any(name == concept and start - 1 >= 76 and end <= 90 for name, start, end in mentions)
            for _, mentions in TRACES["x"]
        )
        for concept in SETS["action"]
    }
    concept, fewest = stored.scarcest_concept(90, ["action"])
    assert 0 < fewest == mentioning[concept] == min(mentioning.values()) < len(stored.puzzles)
    design = {"probe": "negative", "kinds": ["action"]}
    assert trials({"x": stored}, min_traces=fewest, **design)
    with pytest.raises(InputError, match=f"{fewest} of its 5 traces mention it at timestamp 90"):
        trials({"x": stored}, min_traces=fewest + 1, **design)


@pytest.mark.parametrize(
    "vectors", [lambda given: given.centred[0], lambda given: given.mean * np.nan]
)
def test_a_probe_that_makes_unusable_vectors_is_refused(stored, vectors):
    design = Experiment(probe="mine", window=(20, 80), timestamp=90, layers=[2])
    source = VectorSource(Probe("mine", "mix", vectors), design, "x", stored, seed=0)
    with pytest.raises(InputError, match="must give finite vectors as"):
        source.table(Condition("in_naming", 2, 1.0))
