"""Explain why a study's windows could leave C1 and C2 without data, and suggest better ones.

Every action must have a span in enough puzzles of the fixed cohort at every timestamp, in enough
obfuscated namings.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import scipy  # Loads scipy.stats, which is slow, only on use.

from frr.analysis.estimates import MIN_NAMINGS
from frr.analysis.reading import Reading
from frr.analysis.rises import MIN_TRACES
from frr.base import CLEAN, Concept, Record, Selection, is_obfuscated
from frr.representations.coverage import Coverage, cover
from frr.representations.sampling import WHOLE_THINKING, Sampling
from frr.traces.outline import Outline

_TOKEN_WINDOWS = (25, 50, 100, 200, 300, 500, 750, 1000, 1500, 2000, 3000, 5000)
_PERCENT_WINDOWS = (10, 20, 25, 33, 50)
_LAST_TIMESTAMPS = 4
"""How many last timestamps are tried for each window, from the latest that enough traces reach."""


class WindowSettings(Record):
    """The windows of one reading."""

    reading: Reading
    sampling: Sampling
    select: Selection
    window_setting: str
    timestamps_setting: str
    """The keys of the study file that set the window and the timestamps, for use in advice."""


@dataclass(frozen=True)
class Adviser:
    """Judges window settings by the mentions that they would capture in these traces."""

    settings: WindowSettings
    traces: Mapping[str, Sequence[Outline]]
    """The outlines of the traces, by naming."""
    actions: Sequence[Concept]

    def shortfall(self, sampling: Sampling) -> str:
        """Return the first reason why data would be lacking and the setting to change, or ""."""
        return self._too_few_traces() or next(self._window_faults(sampling), "")

    def clean_shortfall(self, sampling: Sampling) -> str:
        """Return what else C2 lacks, or "". It needs each clean action at some timestamp."""
        if CLEAN not in self.traces:
            return f"there are no clean traces: add `clean` to {self._family_setting('namings')}"
        spans = cover(self.traces[CLEAN], sampling, self.actions).spans.sum(axis=(0, 1))
        if missing := [one.name for one, n in zip(self.actions, spans, strict=True) if not n]:
            return (
                f"no clean trace mentions {missing[0]} in any window: raise "
                f"`{self.settings.window_setting}`, or add an earlier timestamp to "
                f"`{self.settings.timestamps_setting}`"
            )
        return ""

    def advice(self) -> str:
        """Suggest the narrowest windows of the thinking that hold enough mentions for a verdict.

        One suggestion is in tokens, and one in percent of each trace's thinking.
        """
        sampling = self.settings.sampling
        if self._too_few_traces() or (sampling.unit == "mentions" and self._works(sampling)):
            return ""
        in_tokens = next(filter(self._works, self._in_tokens()), None)
        in_percent = next(filter(self._works, self._in_percent()), None)
        working = [_as_yaml(sampling) for sampling in (in_tokens, in_percent) if sampling]
        if not working:
            return self._more_puzzles()
        given = (self.settings.window_setting, self.settings.timestamps_setting)
        overrides = [f"`{key}`" for key in given if not key.startswith("representations.")]
        without = f", without {' and '.join(overrides)}" if overrides else ""
        return f"Under `representations`, {' or '.join(working)} would work{without}."

    @property
    def _obfuscated(self) -> dict[str, Sequence[Outline]]:
        return {naming: traces for naming, traces in self.traces.items() if is_obfuscated(naming)}

    def _family_setting(self, key: str) -> str:
        return f"`families.{self.settings.reading.family}.{key}`"

    def _too_few_traces(self) -> str:
        """Return a shortfall that no choice of windows can fix, or ""."""
        if len(self.actions) < 2:
            family = self.settings.reading.family
            return f"`families.{family}` measures fewer than two actions, and the verdicts need two"
        puzzles = {name: len({t.puzzle for t in each}) for name, each in self._obfuscated.items()}
        naming = min(puzzles, key=lambda name: puzzles[name])
        if puzzles[naming] >= MIN_TRACES:
            return ""
        correct = self.settings.select == "correct"
        return (
            f"{naming} has {'correct ' if correct else ''}traces of {puzzles[naming]} puzzles, "
            f"and {MIN_TRACES} are needed: raise {self._family_setting('puzzles')}"
            + (", or set `representations.select: all`" if correct else "")
        )

    def _window_faults(self, sampling: Sampling) -> Iterator[str]:
        timestamps, times = self.settings.timestamps_setting, sampling.timestamps
        if len(times) < 2:
            yield f"a rise at mentions takes two timestamps: add one to `{timestamps}`"
        coverages = {n: cover(each, sampling, self.actions) for n, each in self._obfuscated.items()}
        spans = {n: one.puzzles_with_span(cohort_only=True) for n, one in coverages.items()}
        # The verdicts leave out sparse namings, if enough others remain.
        if sum(found.min() >= MIN_TRACES for found in spans.values()) >= MIN_NAMINGS:
            return
        for naming, traces in self._obfuscated.items():
            coverage, found = coverages[naming], spans[naming]
            cohort = coverage.count_puzzles(coverage.thinking[:, -1])
            if cohort < MIN_TRACES:
                cut = ", or raise `decoding.max_tokens`" if any(t.cut_off for t in traces) else ""
                reach = f"are still being thought about at timestamp {times[-1]}"
                if sampling.unit == "mentions":
                    reach = f"use every word {times[-1]} times"
                yield (
                    f"in {naming}, {cohort} puzzles {reach}, and {MIN_TRACES} are needed: "
                    f"lower `{timestamps}`{cut}"
                )
            if found.min() >= MIN_TRACES:
                continue
            time, action = divmod(int(found.argmin()), len(self.actions))
            yield (
                f"in {naming}, the window at timestamp {times[time]} mentions "
                f"{self.actions[action].name} in {found.min()} puzzles, and {MIN_TRACES} are "
                f"needed: raise `{self.settings.window_setting}`"
            )

    def _works(self, sampling: Sampling) -> bool:
        return not self.shortfall(sampling) and not self._lacks_clean_spans(sampling)

    def _lacks_clean_spans(self, sampling: Sampling) -> bool:
        return CLEAN in self.traces and bool(self.clean_shortfall(sampling))

    def _candidate(self, unit: str, window: int, last: int) -> Sampling:
        grid = {"unit": unit, "window": window, "stride": window, "timestamps": (window, last)}
        return self.settings.sampling.model_copy(update={**grid, "origin": "response", "pool": 1})

    def _in_tokens(self) -> Iterator[Sampling]:
        reached = min(
            sorted(trace.thinking_tokens for trace in traces)[-MIN_TRACES]
            for traces in self._obfuscated.values()
        )
        for window in _TOKEN_WINDOWS:
            lasts = range(2 * window, reached + 1, window)[::-1]
            for last in lasts[:: ceil(len(lasts) / _LAST_TIMESTAMPS) or 1]:
                yield self._candidate("tokens", window, last)

    def _in_percent(self) -> Iterator[Sampling]:
        return (self._candidate("percent", window, WHOLE_THINKING) for window in _PERCENT_WINDOWS)

    def _more_puzzles(self) -> str:
        """Return the advice for when no window works: more puzzles, or else longer thinking."""
        halves = self._candidate("percent", _PERCENT_WINDOWS[-1], WHOLE_THINKING)
        every = [cover(traces, halves, self.actions) for traces in self._obfuscated.values()]
        nothing = "No windows inside the thinking would work"
        rate = min(map(_rarest_share, every))
        if not rate or (not self.shortfall(halves) and self._lacks_clean_spans(halves)):
            return (
                f"{nothing}: in some naming, one half of the thinking never names some action. "
                "Let the model think for longer (`decoding.max_tokens`), or use harder puzzles."
            )
        # With this many puzzles, the rarest action reaches its count 19 times in 20.
        puzzles = MIN_TRACES + int(scipy.stats.nbinom.ppf(0.95, MIN_TRACES, rate))
        return (
            f"{nothing} on so few traces. With {_as_yaml(halves)}, traces of about "
            f"{puzzles} puzzles would: raise {self._family_setting('puzzles')}."
        )


def _rarest_share(coverage: Coverage) -> float:
    """Return the smallest share of puzzles that mention an action, over actions and windows."""
    return float(coverage.puzzles_with_span().min() / len(np.unique(coverage.puzzles)))


def _as_yaml(sampling: Sampling) -> str:
    keys = ("unit", "origin", "window", "stride", "pool")
    values = ", ".join(f"{key}: {getattr(sampling, key)}" for key in keys)
    return f"`{{{values}, timestamps: {list(sampling.timestamps)}}}`"
