"""Where a word's role settles along a trace."""

import pytest

from frr.analysis.analyses.settling import settling_point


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
