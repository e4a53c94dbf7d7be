"""The order of the lists in a prompt: its rules, facts, worked examples and meanings.

A model encodes a word's place in a list. If every naming lists the concepts in one order, that
place aligns the namings as a role would. A balanced order gives each item each place equally often.
"""

import random
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeVar

from frr.base import derive_seed

OrderSetting = Literal["balanced", "fixed"]
T = TypeVar("T")


class ListOrder(NamedTuple):
    """Arranges the lists of one puzzle's prompt in one naming."""

    setting: OrderSetting = "fixed"
    naming: str = ""
    puzzle: int = 0

    def arrange(self, items: Sequence[T], list_name: str) -> list[T]:
        """Return the items in this prompt's order.

        With K items, each run of K puzzles is a Latin square. Every naming and list draws its own
        squares, so whatever an incomplete square leaves unbalanced is not shared by the namings.
        """
        count = len(items)
        if self.setting == "fixed" or count < 2:
            return list(items)
        square, row = divmod(self.puzzle, count)
        rng = random.Random(derive_seed(self.naming, list_name, square))
        shuffled = rng.sample(items, count)
        shift = rng.sample(range(count), count)[row]
        return [shuffled[(step + shift) % count] for step in _williams_row(count)]


def _williams_row(count: int) -> list[int]:
    """Return 0, 1, -1, 2, -2 and so on.

    For an even count, the shifts of this row also put each item once after each other item.
    """
    return [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
