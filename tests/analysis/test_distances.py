"""Geometry, in simulated namings whose true shape is known."""

import numpy as np
import pytest
from scipy.stats import ortho_group

from frr.analysis.distances import correlations
from frr.analysis.rises import Curve, ViewSamples
from frr.analysis.samples import Sample
from frr.errors import InputError
from frr.study.config.geometry import Geometry

NAMINGS, PUZZLES, WIDTH = 5, 16, 40
POINTS = np.array([(row, column) for row in range(3) for column in range(3)], float)
GRID = np.abs(POINTS[:, None] - POINTS).sum(axis=-1)


def namings(seed, shape=0.0, shared_texts=0.0, rare_corners=False):
    """Each naming lays the grid out in directions of its own, beside its words' own vectors."""
    rng = np.random.default_rng(seed)
    size = (PUZZLES, 1, len(POINTS), WIDTH)
    in_all_namings = shared_texts * rng.standard_normal(size)
    noise = np.where((POINTS != 1).all(axis=1) & rare_corners, 4, 0.5)[:, None]
    samples = []
    for _ in range(NAMINGS):
        states = shape * POINTS @ ortho_group.rvs(WIDTH, random_state=rng)[:2]
        states = states + 0.2 * rng.standard_normal(size[2:])
        sums = states + in_all_namings + noise * rng.standard_normal(size)
        samples.append(Sample(np.arange(PUZZLES), np.ones(PUZZLES), np.ones(size[:3]), sums))
    return samples


def test_a_shape_in_other_directions_is_found_by_its_distances_and_not_by_a_cosine():
    samples = namings(0, shape=1)
    across, with_grid = correlations(samples, 0, GRID).estimates()
    assert across.low() > 0.5 and with_grid.low() > 0.7
    cosine, _ = Curve(ViewSamples(samples, None)).cosines(0, tuple(range(NAMINGS))).estimates()
    assert abs(cosine.value) < 0.15
    shuffled = np.random.default_rng(1).permutation(len(GRID))
    _, with_another = correlations(samples, 0, GRID[np.ix_(shuffled, shuffled)]).estimates()
    assert with_another.high() < 0.4


@pytest.mark.parametrize("artefact", [{}, {"shared_texts": 2}, {"rare_corners": True}], ids=str)
def test_with_no_shape_both_measures_are_at_chance_and_their_intervals_cover_it(artefact):
    runs = [list(correlations(namings(s, **artefact), 0, GRID).estimates()) for s in range(40)]
    for estimates in zip(*runs, strict=True):
        assert abs(np.mean([one.value for one in estimates])) < 0.08
        assert sum(one.low() < 0 < one.high() for one in estimates) >= 35


def test_a_structure_is_a_graph_or_a_set_of_points():
    chain = Geometry(edges=[("A", "b"), ("c", "b")]).distances(["a", "b", "c"])
    assert chain == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    points = Geometry(coordinates={"b": (3, 4), "a": (0, 0), "c": (3, 0)})
    assert points.distances(["a", "b", "c"])[0] == [0, 5, 3]
    assert Geometry().distances(["a", "b"]) is None


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (["ab", "bc", "ce"], "differs in d, e"),
        (["ab", "cd"], "a path between every two"),
        (["ab", "ac", "ad", "bc", "bd", "cd"], "equally far apart"),
    ],
)
def test_a_structure_that_cannot_be_compared_is_refused(edges, message):
    with pytest.raises(InputError, match=message):
        Geometry(edges=[tuple(edge) for edge in edges]).distances(list("abcd"))
