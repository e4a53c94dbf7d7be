"""BlocksWorld puzzles that are chosen by the length of their plan."""

import pytest

from frr.errors import InputError
from frr.families.blocksworld import BlocksWorld


def test_max_steps_keeps_the_short_puzzles_in_their_order():
    small = {"blocks": 3, "goal_facts": 1}
    every = BlocksWorld(puzzles=60, **small).solved(0)
    short = [puzzle for puzzle in every if len(puzzle.plan) == 2]
    assert BlocksWorld(puzzles=18, max_steps=2, **small).solved(0) == short
    with pytest.raises(InputError, match=r"only 18 distinct .* `max_steps`"):
        BlocksWorld(puzzles=19, max_steps=2, **small).solved(0)
