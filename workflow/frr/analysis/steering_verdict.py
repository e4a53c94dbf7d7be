"""The verdict on C3, from the contrasts of positive and negative steering."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from frr.analysis.alignment import Row
from frr.analysis.contrasts import is_control
from frr.analysis.criteria import (
    LACKS_DATA,
    SUPPORTED,
    absent_within,
    at_most,
    too_small,
    verdict_row,
)
from frr.analysis.estimates import ALPHA, MIN_NAMINGS, Estimate, Goal
from frr.analysis.inference import MIN_PUZZLES
from frr.analysis.rises import MIN_TRACES
from frr.analysis.scope import VerdictScope
from frr.base import BASELINE, SCREEN

POSITIVE_CONTROLS = (BASELINE, "gaussian", "shuffled", "in_naming")
CROSS_NAMING = ("cross_naming", "leave_one_out")
C3_TESTS = len(POSITIVE_CONTROLS) + 1
_ALPHA_TO_RULE_OUT = ALPHA / C3_TESTS
"""Any one of the five tests can rule C3 out, so together they get the error rate of one."""

ADD_POSITIVE = (
    "under `experiments`, add a positive probe with `vectors: [in_naming, cross_naming]` and "
    "`controls: [gaussian, shuffled]`"
)
ADD_NEGATIVE = "under `experiments`, add a negative probe with `controls: [shuffled]`"


class _Setting(NamedTuple):
    """The contrasts of one probe's vectors at one layer and scale, for all outcomes."""

    rows: pd.DataFrame
    has_controls: bool
    tests: dict[str, Estimate]
    """The contrasts in accuracy that have enough data, by their descriptions."""

    def bounds_below(self, smallest: float) -> list[str]:
        """Return a clause for each test that rules out an effect of this size."""
        highs = {name: test.high(_ALPHA_TO_RULE_OUT) for name, test in self.tests.items()}
        return [at_most(name, high) for name, high in highs.items() if high < smallest]

    def __str__(self) -> str:
        first = self.rows.iloc[0]
        return f"{first['experiment']} at layer {first['layer']:g} and scale {first['scale']:g}"


def judge_interventions(contrasts: pd.DataFrame, smallest: float, scope: VerdictScope) -> Row:
    """Return the verdict on C3. Its effect is the best setting's smallest gain over a control."""
    if contrasts.empty:
        reason = f"no experiment was run: {ADD_POSITIVE}; {ADD_NEGATIVE}"
        return verdict_row("C3", LACKS_DATA, reason)
    effect = None
    ruled_out, lacking = [], []
    for probe, advice in (("positive", ADD_POSITIVE), ("negative", ADD_NEGATIVE)):
        run = list(_settings(contrasts, probe))
        judged = [one for one in run if one.has_controls and one.tests]
        if not judged:
            designed = [one.rows for one in run if one.has_controls]
            lacking.append(_why_unusable(pd.concat(designed)) if designed else advice)
            continue
        alpha = ALPHA / len(judged)
        best = max(judged, key=lambda one: min(test.low(alpha) for test in one.tests.values()))
        if probe == "positive":
            effect = min(best.tests.values())
        if all(test.is_above_zero(alpha) for test in best.tests.values()):
            continue
        if still_open := [one for one in run if not one.bounds_below(smallest)]:
            goal = Goal(C3_TESTS, len(judged))
            lacking.append(_why_open(still_open, smallest, alpha, goal, advice))
        else:
            ruled_out += best.bounds_below(smallest)
    if ruled_out:
        return verdict_row("C3", *absent_within(scope, "; ".join(ruled_out)), effect)
    if lacking:
        return verdict_row("C3", LACKS_DATA, "; ".join(lacking), effect)
    return verdict_row("C3", SUPPORTED, "both kinds of steering beat all their controls", effect)


def _settings(contrasts: pd.DataFrame, probe: str) -> Iterator[_Setting]:
    """Yield every setting at which a probe was run. A screen counts as part of its experiment."""
    rows = contrasts[contrasts["probe"] == probe]
    if probe == "positive":
        rows = rows[rows["condition"].isin(CROSS_NAMING)]
        needed = set(POSITIVE_CONTROLS)
    else:
        rows = rows[~rows["condition"].map(is_control).astype(bool)]
        needed = {"shuffled"}
    rows = rows.assign(usable=_has_enough_data(contrasts))
    experiments = rows["experiment"].str.removesuffix(SCREEN)
    for _, own in rows.groupby([experiments, "condition", "layer", "scale"]):
        tests = {}
        for row in own[own["usable"] & own["control"].isin(needed)].to_dict("records"):
            change = Estimate.from_row(row, "delta")
            if probe == "positive":
                control = row["control"].replace("_", "-")
                tests[f"the accuracy gain of positive steering over the {control} control"] = change
            else:
                harm = change._replace(value=-change.value)
                tests["the accuracy loss of negative steering beyond the shuffled control"] = harm
        has_controls = needed <= set(own["control"]) and len(tests) in (0, len(needed))
        yield _Setting(own, has_controls, tests)


def _has_enough_data(contrasts: pd.DataFrame) -> "pd.Series[bool]":
    usable = (contrasts["outcome"] == "accuracy") & (contrasts["edited"] >= MIN_TRACES)
    usable &= (contrasts["puzzles"] >= MIN_PUZZLES) & (contrasts["namings"] >= MIN_NAMINGS)
    solved = contrasts[["value", "control_value"]].max(axis=1).where(usable, 0)
    return usable & (solved.groupby(contrasts["experiment"]).transform("max") > 0)


def _why_open(
    settings: list[_Setting], smallest: float, alpha: float, goal: Goal, advice: str
) -> str:
    """Say what it would take to decide the settings that are neither supported nor ruled out."""
    if judged := [one for one in settings if one.has_controls and one.tests]:
        best = max(judged, key=lambda one: min(test.value for test in one.tests.values()))
        undecided = {name: one for name, one in best.tests.items() if not one.is_above_zero(alpha)}
        return too_small(undecided, smallest, goal, "`held_out`")
    first = settings[0]
    if first.rows["experiment"].str.endswith(SCREEN).all():
        return f"the screen dropped {first}, so it is not ruled out: raise `screen.keep`"
    remedy = _why_unusable(first.rows) if first.has_controls else advice
    return f"an effect of {first} is not ruled out, but cannot be tested: {remedy}"


def _why_unusable(contrasts: pd.DataFrame) -> str:
    """Say what the first of these well-designed experiments lacks, and how to supply it."""
    first = contrasts.sort_values("outcome", kind="stable").iloc[0]
    name = first["experiment"]
    setting = f"experiments.{name}"
    if first["outcome"] != "accuracy":
        return f"{name} measures only likelihood: add `accuracy` to `{setting}.outcomes`"
    if first["puzzles"] < MIN_PUZZLES:
        return (
            f"{name} has {first['puzzles']} puzzles, and {MIN_PUZZLES} are needed: raise the "
            f"family's `held_out`, and any `{setting}.puzzles`"
        )
    if first["namings"] < MIN_NAMINGS:
        return (
            f"{name} has {first['namings']} namings, and {MIN_NAMINGS} are needed to treat them as "
            f"a sample: add to the family's `namings`, and any `{setting}.namings`"
        )
    if first["edited"] < MIN_TRACES:
        return (
            f"{name} edits {first['edited']:g} traces, and {MIN_TRACES} are needed. "
            f"{first['not_reached']:g} stop thinking before its window ends, and the rest have no "
            f"mention in it: change `{setting}.window`"
        )
    return f"no puzzle is solved in {name}: raise `decoding.max_tokens`, or use easier puzzles"
