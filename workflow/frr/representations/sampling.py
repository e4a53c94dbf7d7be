"""Which spans of a trace are pooled, at which timestamps and layers."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frr.base import Concept, Record, Unit, WordTokens, added, main_concepts
from frr.engines.interface import Pool
from frr.traces.mentions import Mention
from frr.traces.outline import Outline
from frr.traces.uses import Uses

Origin = Literal["prompt", "response"]
ViewName = str
"""A dump has `depth`, `time`, `bare` and `single`. A rereading has others."""
Counts = NDArray[np.int32]

WHOLE_THINKING = 100
"""The last timestamp, in percent."""


def origin_of(trace: Outline, origin: Origin) -> int:
    """Return the token position from which a trace's timestamps are counted."""
    return trace.prompt_length if origin == "response" else 0


class Clock(NamedTuple):
    """Turns one trace's timestamps into token positions."""

    origin: int
    thinking_end: int
    """The end of the thinking, as a timestamp."""
    thinking_tokens: int | None = None
    """The number of tokens that make 100%, if timestamps are in percent."""
    uses: Uses | None = None
    """The uses of the words, if timestamps count mentions."""

    @classmethod
    def of(cls, trace: Outline, unit: Unit, origin: Origin, concepts: Sequence[Concept]) -> "Clock":
        start = origin_of(trace, origin)
        if unit == "percent":
            return cls(start, WHOLE_THINKING, trace.thinking_end - start)
        if unit == "mentions":
            counted = [concept.name for concept in main_concepts(concepts)]
            uses = Uses.of(trace.mentions, counted, trace.sentence_ends, start, trace.thinking_end)
            return cls(start, uses.rounds, uses=uses)
        return cls(start, trace.thinking_end - start)

    def position(self, timestamp: int) -> int:
        if self.uses is not None:
            return self.uses.position(timestamp)
        if self.thinking_tokens is None:
            return self.origin + timestamp
        return self.origin + timestamp * self.thinking_tokens // WHOLE_THINKING

    def timestamp_at(self, prompt_length: int) -> int:
        """Return the timestamp at which the prompt ends."""
        if self.uses is not None:
            return bisect_right(self.uses.round_ends, prompt_length) - 1
        return prompt_length - self.origin


@dataclass(frozen=True)
class View:
    """One grid of timestamps and layers in a dump."""

    timestamps: tuple[int, ...]
    layers: tuple[int, ...]
    preceding_token: bool
    one_mention: bool = False


class Timeline(Record):
    """The timestamps at which a model's answers are read, and how they are counted."""

    timestamps: tuple[int, ...]
    origin: Origin
    max_tokens: int
    unit: Unit

    def clock(self, trace: Outline, concepts: Sequence[Concept]) -> Clock:
        return Clock.of(trace, self.unit, self.origin, concepts)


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
    word_tokens: WordTokens = added("mean")

    def clock(self, trace: Outline, concepts: Sequence[Concept]) -> Clock:
        """Return the clock that turns this trace's timestamps into token positions."""
        return Clock.of(trace, self.unit, self.origin, concepts)

    def views(self) -> dict[ViewName, View]:
        """Return the four views of a dump, by name."""
        every_layer = tuple(range(self.depth + 1))
        ends = {
            "tokens": self.max_tokens,
            "percent": WHOLE_THINKING,
            "mentions": self.timestamps[-1],
        }
        strides = range(self.stride, ends[self.unit] + 1, self.stride)
        every_timestamp = tuple(sorted({*strides, *self.timestamps}))
        control_layers = tuple(sorted({0, *self.layers}))
        over_time = every_layer if self.full_grid else tuple(sorted(self.layers))
        return {
            "depth": View(self.timestamps, every_layer, self.preceding_token),
            "time": View(every_timestamp, over_time, self.preceding_token),
            "bare": View(self.timestamps, control_layers, preceding_token=False),
            "single": View(self.timestamps, control_layers, self.preceding_token, one_mention=True),
        }

    def _bounds(self, timestamp: int) -> list[tuple[int, int]]:
        """Return the timestamps at which each window that a timestamp pools starts and ends."""
        ends = (timestamp - back * self.stride for back in range(self.pool))
        return [(max(end - self.window, 0), end) for end in ends if end > 0]

    def windows(self, timestamp: int, clock: Clock) -> list[range]:
        """Return the token positions of each window that a timestamp pools."""
        return [range(*map(clock.position, bounds)) for bounds in self._bounds(timestamp)]

    def pooled(self, timestamp: int, mentions: Sequence[Mention], clock: Clock) -> list[Mention]:
        """Return the mentions that a timestamp pools, in order. None starts at the first token."""
        inside: set[Mention] = set()
        if clock.uses is not None:
            for bounds in self._bounds(timestamp):
                inside.update(one for one in mentions if clock.uses.is_among(one.start, *bounds))
        else:
            for window in self.windows(timestamp, clock):
                first, last = (
                    bisect_left(mentions, position, key=self._window_position)
                    for position in (window.start, window.stop)
                )
                inside.update(one for one in mentions[first:last] if one.end <= window.stop)
        return sorted((one for one in inside if one.start > 0), key=lambda one: one[1:])

    def _window_position(self, mention: Mention) -> int:
        return max(mention.start - self.preceding_token, 1)

    def span(self, mention: Mention, preceding_token: bool) -> tuple[int, int]:
        """Return the tokens that stand for a mention. None is token 0, whose state is huge."""
        if self.word_tokens == "last":
            return mention.end - 1, mention.end
        return max(mention.start - preceding_token, 1), mention.end

    def plan(
        self, view: View, mentions: Sequence[Mention], clock: Clock, concepts: Sequence[Concept]
    ) -> tuple[Counts, Pool]:
        """Return span counts as [timestamp, concept], and a pool with a slot per nonzero count."""
        counts = np.zeros((len(view.timestamps), len(concepts)), np.int32)
        spans: list[tuple[int, int, int]] = []
        slots = 0
        for row, timestamp in enumerate(view.timestamps):
            inside = self.pooled(timestamp, mentions, clock)
            for column, concept in enumerate(concepts):
                chosen = [one for one in inside if one.concept == concept.name]
                for mention in chosen[-1:] if view.one_mention else chosen:
                    spans.append((*self.span(mention, view.preceding_token), slots))
                    counts[row, column] += 1
                slots += bool(chosen)
        return counts, Pool(view.layers, slots, tuple(spans), skip_sinks=True)
