"""The stored answers to the questions that were put along a trace."""

from frr.base import Record


class ChosenAnswer(Record):
    """A model's answer to one question, at one place in one trace."""

    puzzle: int
    sample: int
    timestamp: int | None
    """The timestamp of the cut. It is None at the end of a text."""
    before_thinking: bool
    """Whether the cut is at the end of the prompt."""
    about: str | None
    correct: float
    """1 if the likeliest option is right, and else 0. In a tie, the share of right ones in it."""
    probability: float
    """The probability that the model goes on with a right option."""
    chance: float
    """The share of the options that are right."""
