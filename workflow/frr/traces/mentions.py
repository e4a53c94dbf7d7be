"""Where a trace mentions each concept."""

from typing import NamedTuple

from frr.namings.naming import Naming
from frr.traces.records import Trace


class Mention(NamedTuple):
    """One occurrence of a concept's word in a trace."""

    concept: str
    start: int
    end: int
    """`start` and `end` are token positions, with the end excluded."""


def find_mentions(trace: Trace, naming: Naming) -> list[Mention]:
    """Return the mentions that lie wholly before the end of thinking, in order."""
    mentions = (
        Mention(concept, *trace.token_span(start, end))
        for concept, start, end in naming.find(trace.text)
    )
    return [mention for mention in mentions if mention.end <= trace.thinking_end]
