"""Telling a response that has fallen into a loop."""

import numpy as np
import pytest

from frr.traces.loops import ends_in_loop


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
