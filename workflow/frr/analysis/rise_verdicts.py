"""The verdicts on C1 and C2, from the tests of a rereading."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from frr.analysis.alignment import Row
from frr.analysis.criteria import (
    LACKS_DATA,
    SUPPORTED,
    absent_within,
    at_most,
    lower_bound,
    passes,
    too_small,
    upper_bound,
    verdict_row,
)
from frr.analysis.estimates import ALPHA, MIN_NAMINGS, Estimate, Goal
from frr.analysis.rises import MIN_TRACES
from frr.analysis.scope import VerdictScope

MEASURE_OF = {"C1": "leave_one_out", "C2": "clean"}
PLAIN_RISES = {
    "sentences": "the rise in probe sentences",
    "all_traces": "the rise in the probe sentences of all traces",
    "joint": "the rise at mentions",
}
"""Only these can rule a rise out. Any other test can only keep it from being supported."""
RISE_TESTS = PLAIN_RISES | {
    "sentences_shared": "the growth of the shared part",
    "sentences_less_placebo": "the rise beyond the placebo's",
    "joint_less_short_memory": "the rise beyond short memory's",
    "level": "the value that probe sentences reach",
}
_FILLER_TEST = {"sentences_less_filler": "the rise beyond filler's"}
ADD_REREADING = "the study reads no trace again: remove `rereading: null`"
ADD_ACTIONS = "add `action` to `rereading.kinds`"
ADD_CONTROLS = "add `placebo` and `short_memory` to `rereading.controls`"


class _Interval(NamedTuple):
    """Two readings at one layer, between which alignment may rise."""

    layer: int
    first_timestamp: int
    last_timestamp: int
    from_before_thinking: bool

    def __str__(self) -> str:
        start = f"timestamp {self.first_timestamp}"
        if self.from_before_thinking:
            start = "before the thinking"
        return f"at layer {self.layer}, from {start} to timestamp {self.last_timestamp}"


Tests = Mapping[str, Estimate]


def judge_rise(
    criterion: str,
    rises: pd.DataFrame,
    levels: pd.DataFrame,
    smallest: float,
    scope: VerdictScope,
    shortfall: str = "",
) -> Row:
    """Return the verdict on C1 or C2, from the actions' rows of `rise_tests` and `rereading`.

    `shortfall` is what the windows lack, and is given as the reason if the data do not suffice.
    """
    every = _tests_by_interval(MEASURE_OF[criterion], rises, levels)
    # Thinking that was written under one order may restate it, and so bring the place back.
    eligible = [one for one in every if not (scope.one_order and one.from_before_thinking)]
    alpha = ALPHA / max(len(eligible), 1)
    if found := [one for one in eligible if not _failed(every[one], alpha)]:
        best = max(found, key=lambda one: lower_bound(every[one]["sentences"], alpha))
        rise, last = every[best]["sentences"], every[best]["level"].value
        reason = f"probe sentences rise from {last - rise.value:.2f} to {last:.2f}, {best}"
        return _row(criterion, SUPPORTED, reason, best, rise, alpha)
    # The whole span at the first layer is fixed beforehand, so its interval needs no widening.
    at_first_layer = (one for one in every if one.layer == scope.layers[0])
    whole = max(at_first_layer, key=lambda one: one.last_timestamp - one.first_timestamp)
    plain = [(one, test) for one in every for test in PLAIN_RISES if _can_rule_out(one, test)]
    highs = {(one, test): upper_bound(every[one][test]) for one, test in plain}
    still_open = [pair for pair in plain if not highs[pair] < smallest]
    if not still_open and {test for _, test in plain} != PLAIN_RISES.keys():
        verdict, reason = LACKS_DATA, shortfall or "a rise at mentions takes two `timestamps`"
    elif not still_open:
        bounds = (
            at_most(said, max(high for (_, one), high in highs.items() if one == test))
            for test, said in PLAIN_RISES.items()
        )
        verdict, reason = absent_within(scope, "; ".join(bounds))
    else:
        open_intervals = [one for one, _ in still_open]
        likeliest = max(open_intervals, key=lambda i: np.nan_to_num(every[i]["sentences"].value))
        goal = Goal(len(RISE_TESTS), len(every))
        reason = _why_undecided(likeliest, every[likeliest], smallest, alpha, goal, shortfall)
        verdict = LACKS_DATA
    return _row(criterion, verdict, reason, whole, every[whole]["sentences"], ALPHA)


def _tests_by_interval(
    measure: str, rises: pd.DataFrame, levels: pd.DataFrame
) -> dict[_Interval, dict[str, Estimate]]:
    reached = {
        (row["layer"], row["timestamp"]): Estimate.from_row(row, "cosine")
        for row in levels.to_dict("records")
        if (row["measure"], row["view"]) == (measure, "sentences")
    }
    every: dict[_Interval, dict[str, Estimate]] = defaultdict(dict)
    for row in rises[rises["measure"] == measure].to_dict("records"):
        interval = _Interval(*(row[field] for field in _Interval._fields))
        every[interval][row["test"]] = Estimate.from_row(row, "change")
        every[interval]["level"] = reached[interval.layer, interval.last_timestamp]
    return dict(every)


def _can_rule_out(interval: _Interval, test: str) -> bool:
    """A mention in the prompt's rules is too unlike one in the thinking for a plain comparison."""
    return test != "joint" or not interval.from_before_thinking


def _failed(tests: Tests, alpha: float) -> Sequence[str]:
    """Return the tests that fail or were not made. Filler counts only if it was read."""
    needed = [*RISE_TESTS, *(test for test in _FILLER_TEST if test in tests)]
    return [test for test in needed if test not in tests or not passes(tests[test], alpha)]


def _why_undecided(
    interval: _Interval, tests: Tests, smallest: float, alpha: float, goal: Goal, shortfall: str
) -> str:
    said, failed = RISE_TESTS | _FILLER_TEST, _failed(tests, alpha)
    made = {said[test]: tests[test] for test in failed if test in tests}
    if blocks := [at_most(s, upper_bound(e)) for s, e in made.items() if upper_bound(e) < smallest]:
        return f"a rise of {smallest:g} is not ruled out {interval}, but {blocks[0]}"
    if missing := [one for one in made.values() if np.isnan(one.half_width())]:
        if interval.from_before_thinking and tests["joint"].namings < tests["sentences"].namings:
            return (
                f"a rise of {smallest:g} is not ruled out {interval}, but mentions cannot show it, "
                "since the prompts do not name every action: add an earlier one to `timestamps`"
            )
        return shortfall or _why_unknown(missing[0])
    if not failed:
        return (
            f"alignment rises {interval}. But the thinking was written under one order of the "
            "rules, and may restate it: write traces under balanced orders"
        )
    if not made:
        return f"alignment rises {interval}, but a control was not read: {ADD_CONTROLS}"
    return f"{interval}, {too_small(made, smallest, goal, '`puzzles`')}"


def _why_unknown(estimate: Estimate) -> str:
    if estimate.namings < MIN_NAMINGS:
        return (
            f"{estimate.namings:g} obfuscated namings have {MIN_TRACES} puzzles with a distinct "
            f"state for each action at both readings, and {MIN_NAMINGS} must: add `namings`, raise "
            "`puzzles`, or change `representations.layers`"
        )
    # With enough spans, only a vector with no direction leaves a cosine undefined.
    return (
        "a clean action is mentioned in too few puzzles, or two actions have the same state at "
        "this layer: raise `puzzles`, or change `representations.layers`"
    )


def _row(
    criterion: str, verdict: str, reason: str, interval: _Interval, effect: Estimate, alpha: float
) -> Row:
    where = {field: getattr(interval, field) for field in _Interval._fields[:3]}
    return where | verdict_row(criterion, verdict, reason, effect, alpha)
