"""A trace as the report shows it."""

from frr.base import Record
from frr.scoring.scores import Judgement

Passage = str | tuple[str, str, int | None, float | None]
"""Plain text, or a mention: its text, its concept, the timestamp of its window, its alignment."""


class Ending(Record):
    """How the model went on under one condition."""

    condition: str
    layer: int | None
    scale: float | None
    seed: int | None
    edited_tokens: int
    log_likelihood: float | None
    start: int
    text: str
    verdict: Judgement


class Comparison(Record):
    experiment: str
    baseline: Ending
    steered: list[Ending]
    """Those that change the outcome come first."""
    conditions: int
    """How many there were to choose from."""
    edited: list[str | tuple[str, str]] = []
    """The text up to where the endings start. An edited mention is its tokens and its concept."""


class Excerpt(Record):
    model: str
    traces_of: str
    family: str
    rewritten: bool
    unit: str = "tokens"
    """Of the timestamps."""
    naming: str
    puzzle: int
    layer: int
    single_mentions: bool = False
    """Whether a mention's alignment is its own, and not its window's."""
    prompt: list[Passage]
    thinking: list[Passage]
    answer: str
    verdict: Judgement | None
    comparisons: list[Comparison]
