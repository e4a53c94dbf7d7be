"""Telling which stored results a correction to frr changes. The others are kept."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from frr.base import digest
from frr.errors import DamagedFileError
from frr.scoring.judge import Task
from frr.storage.cache import cached_check
from frr.storage.fingerprints import Correction, Inputs, read_stamp
from frr.storage.records import read_about
from frr.traces.mentions import find_mentions
from frr.traces.records import Trace, read_traces, thinking_of

READING = {"reading": 3}
"""In the provenance of scores and imports that need no second look."""


def read_differently(result: Path, inputs: Inputs, differs: Callable[[], bool]) -> bool:
    """Whether an earlier release wrote this result, and today's reading of its inputs `differs`."""
    if READING.items() <= read_stamp(result)["provenance"].items():
        return False
    gone = not all(path.exists() for paths in inputs.values() for path in paths)
    return not gone and _once([result], READING, differs)


def _once(results: Sequence[Path], what: Any, check: Callable[[], bool]) -> bool:
    try:
        return cached_check(digest(what, [read_stamp(path)["sha256"] for path in results]), check)
    except DamagedFileError:  # It is now marked, and so is made again.
        return False


def _has_new_mentions(inputs: Inputs) -> bool:
    [prompts], [traces] = inputs["prompts"], inputs["traces"]

    def check() -> bool:
        naming = read_about(prompts, "prompts", Task).naming
        texts = (
            "".join(trace.pieces[: trace.thinking_end])
            if isinstance(trace, Trace)
            else f"{trace.prompt}\n{thinking_of(trace)}"
            for trace in read_traces(traces)[1]
        )
        return any(naming.occurrences(text) != naming.whole_words(text) for text in texts)

    return _once([prompts, traces], MENTIONS.key, check)


MENTIONS = Correction(
    key="parted and typographic mentions",
    reason='comes from traces with mentions that frr 0.1.0 missed, such as "pick it up" or one '
    "with a typographic hyphen. The work on the other traces is taken from the journals.",
    applies=_has_new_mentions,
)


def first_delimiter(pieces: Sequence[str]) -> int:
    """Return the position of the first full stop or line break, a sink in some models, or -1."""
    return next((at for at, piece in enumerate(pieces) if "." in piece or "\n" in piece), -1)


def _may_pool_a_sink(inputs: Inputs) -> bool:
    [prompts], [traces] = inputs["prompts"], inputs["traces"]

    def check() -> bool:
        naming = read_about(prompts, "prompts", Task).naming
        for trace in read_traces(traces)[1]:
            if isinstance(trace, Trace):
                before = {mention.start - 1 for mention in find_mentions(trace, naming)}
                if before & {-1, 0, first_delimiter(trace.pieces)}:
                    return True
            else:  # The reader's tokens are not known here, so words stand in for them.
                text = f"{trace.prompt}\n{thinking_of(trace)}"
                starts = (start for _, start, _ in naming.find(text))
                if any(_NEXT_TO_A_SINK.fullmatch(text, 0, start) for start in starts):
                    return True
        return False

    return _once([prompts, traces], SINKS.key, check)


_NEXT_TO_A_SINK = re.compile(r"\s*\S*\s*|[^.\n]*[.\n]\W*")
SINKS = Correction(
    key="no sink in a span",
    reason="comes from traces with a mention beside the first token or the first delimiter, whose "
    "huge state earlier releases took into the span. The work on the other traces is taken from "
    "the journals.",
    applies=_may_pool_a_sink,
)
