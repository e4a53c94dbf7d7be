"""The places where a response states its answer, and what a judge reads in one."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")
LONGEST = 2000
"""The most characters that are read of one statement."""


class Strength(IntEnum):
    """How firmly a response says that some text is its answer."""

    UNSTATED = 0
    """The response names no answer, so its last words are read."""
    HINT = 1
    """The text counts only if it is exactly a possible answer, as a short first line may be."""
    ASIDE = 2
    """The text counts only if nothing firmer is said, as in "if so, the answer is"."""
    PHRASE = 3
    """The text follows "the answer is"."""
    LABEL = 4
    """The text follows "Answer:" or "the final answer is"."""
    MARK = 5
    """The text is in a box or between tags."""


class Statement(NamedTuple):
    """Some text that a response gives as its answer."""

    text: str
    strength: Strength
    start: int = 0
    """The offset of the text in the response."""


@dataclass(frozen=True)
class Reading(Generic[Value]):
    """The answer that a statement gives."""

    value: Value | None
    """The answer, or None if the statement is ambiguous."""
    is_direct: bool = False
    """Whether the statement starts with the answer, and is not a sentence that holds it."""


Reader = Callable[[Statement], Reading[Value] | None]
"""A function that reads a statement, and returns None if it holds nothing like an answer."""
