"""A few seeds of each world of `make validate`, through the real analysis."""

import pytest

from validation.outcomes import Outcome, tally
from validation.worlds import PLANNED, worlds


@pytest.mark.parametrize("world", worlds(), ids=lambda world: world.description)
def test_the_verdicts_are_right_about_as_often_as_promised(world):
    rows = world.rows(range(3))
    assert rows and all(row["passes"] for row in rows)


@pytest.mark.parametrize(
    ("truth", "usual", "rare", "good", "bad"),
    [
        ("false", Outcome("lacks data"), Outcome("supported"), 10, 22),
        ("true", Outcome("lacks data"), Outcome("not supported"), 10, 22),
        ("true", Outcome("supported", True), Outcome("supported", False), 10, 22),
        (PLANNED, Outcome("supported"), Outcome("lacks data"), 40, 60),
    ],
)
def test_the_bounds_pass_a_good_rate_and_fail_a_bad_one(truth, usual, rare, good, bad):
    for count in (good, bad):
        row = tally("world", "C1", truth, [rare] * count + [usual] * (200 - count))
        assert row["passes"] == (count == good)
