"""Which spans of a trace are pooled, at which timestamps and layers."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from frr.base import Concept, Record, Unit, added
from frr.engines.interface import Pool
from frr.traces.mentions import Mention

Origin = Literal["prompt", "response"]
ViewName = str
"""A dump has `depth`, `time`, `bare` and `single`. A rereading has others."""
Counts = NDArray[np.int32]

WHOLE_THINKING = 100
"""The last timestamp, in percent."""


class TraceLengths(Protocol):
    """Anything that has a trace's prompt length and end of thinking, in tokens."""

    @property
    def prompt_length(self) -> int: ...

    @property
    def thinking_end(self) -> int: ...


def origin_of(trace: TraceLengths, origin: Origin) -> int:
    """Return the token position from which a trace's timestamps are counted."""
    return trace.prompt_length if origin == "response" else 0


class Clock(NamedTuple):
    """Turns one trace's timestamps into token positions."""

    origin: int
    thinking_end: int
    """The end of the thinking, as a timestamp."""
    thinking_tokens: int | None = None
    """The number of tokens that make 100%, or None if timestamps are in tokens."""

    def position(self, timestamp: int) -> int:
        if self.thinking_tokens is None:
            return self.origin + timestamp
        return self.origin + timestamp * self.thinking_tokens // WHOLE_THINKING


@dataclass(frozen=True)
class View:
    """One grid of timestamps and layers in a dump."""

    timestamps: tuple[int, ...]
    layers: tuple[int, ...]
    preceding_token: bool
    one_mention: bool = False


class Sampling(Record):
    """The settings that decide which spans are pooled, at which timestamps and layers."""

    window: int
    stride: int
    pool: int
    timestamps: tuple[int, ...]
    layers: tuple[int, ...]
    origin: Origin
    preceding_token: bool
    full_grid: bool
    depth: int
    max_tokens: int
    unit: Unit = added("tokens")

    def clock(self, trace: TraceLengths) -> Clock:
        """Return the clock that turns this trace's timestamps into token positions."""
        origin = origin_of(trace, self.origin)
        if self.unit == "percent":
            return Clock(origin, WHOLE_THINKING, trace.thinking_end - origin)
        return Clock(origin, trace.thinking_end - origin)

    def views(self) -> dict[ViewName, View]:
        """Return the four views of a dump, by name."""
        every_layer = tuple(range(self.depth + 1))
        last = WHOLE_THINKING if self.unit == "percent" else self.max_tokens
        strides = range(self.stride, last + 1, self.stride)
        every_timestamp = tuple(sorted({*strides, *self.timestamps}))
        control_layers = tuple(sorted({0, *self.layers}))
        over_time = every_layer if self.full_grid else tuple(sorted(self.layers))
        return {
            "depth": View(self.timestamps, every_layer, self.preceding_token),
            "time": View(every_timestamp, over_time, self.preceding_token),
            "bare": View(self.timestamps, control_layers, preceding_token=False),
            "single": View(self.timestamps, control_layers, self.preceding_token, one_mention=True),
        }

    def windows(self, timestamp: int, clock: Clock) -> list[range]:
        """Return the token positions of each window that a timestamp pools."""
        ends = (timestamp - back * self.stride for back in range(self.pool))
        return [
            range(clock.position(max(end - self.window, 0)), clock.position(end))
            for end in ends
            if end > 0
        ]

    def pools(self, timestamp: int, start: int, end: int, clock: Clock) -> bool:
        """Whether this timestamp pools the mention at the token positions [start, end)."""
        first, windows = self.span_start(start), self.windows(timestamp, clock)
        return start > 0 and any(one.start <= first and end <= one.stop for one in windows)

    def span_start(self, mention_start: int) -> int:
        """Return where a mention's span starts. It never holds token 0, whose state is huge."""
        return max(mention_start - self.preceding_token, 1)

    def plan(
        self, view: View, mentions: Sequence[Mention], clock: Clock, concepts: Sequence[Concept]
    ) -> tuple[Counts, Pool]:
        """Return span counts as [timestamp, concept], and a pool with a slot per nonzero count."""
        mentions = [mention for mention in mentions if mention.start > 0]
        starts = [self.span_start(mention.start) for mention in mentions]
        counts = np.zeros((len(view.timestamps), len(concepts)), np.int32)
        spans: list[tuple[int, int, int]] = []
        slots = 0
        for row, timestamp in enumerate(view.timestamps):
            inside = sorted(
                {
                    index
                    for window in self.windows(timestamp, clock)
                    for index in range(
                        bisect_left(starts, window.start), bisect_left(starts, window.stop)
                    )
                    if mentions[index].end <= window.stop
                }
            )
            for column, concept in enumerate(concepts):
                chosen = [index for index in inside if mentions[index].concept == concept.name]
                for index in chosen[-1:] if view.one_mention else chosen:
                    start = starts[index] if view.preceding_token else mentions[index].start
                    spans.append((start, mentions[index].end, slots))
                    counts[row, column] += 1
                slots += bool(chosen)
        return counts, Pool(view.layers, slots, tuple(spans), skip_sinks=True)
