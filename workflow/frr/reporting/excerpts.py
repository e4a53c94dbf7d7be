"""The records that the report's trace viewer shows."""

from frr.base import Record
from frr.scoring.scores import Judgement

Passage = str | tuple[str, str, int | None, float | None]
"""Plain text, or a mention as (text, concept, timestamp of its window, alignment)."""


class Ending(Record):
    """The model's continuation of a trace under one condition."""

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
    """The unedited and steered continuations of one trace in one experiment."""

    experiment: str
    baseline: Ending
    steered: list[Ending]
    """The continuations that change the outcome come first."""
    conditions: int
    """The number of conditions that `steered` was chosen from."""
    edited: list[str | tuple[str, str]] = []
    """The text before the continuations start. An edited mention is a pair (text, concept)."""


class Excerpt(Record):
    """One trace with its mentions marked, and its continuations in each experiment."""

    model: str
    traces_of: str
    family: str
    rewritten: bool
    unit: str = "tokens"
    """The unit of the timestamps."""
    naming: str
    puzzle: int
    layer: int
    single_mentions: bool = False
    """Whether each mention has its own alignment, rather than that of its window."""
    prompt: list[Passage]
    thinking: list[Passage]
    answer: str
    verdict: Judgement | None
    comparisons: list[Comparison]
