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
    lower_bound,
    passes,
    too_small,
    upper_bound,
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
    "under `experiments`, it needs a positive probe with `vectors: [in_naming, cross_naming]` and "
    "`controls: [gaussian, shuffled]`"
)
ADD_NEGATIVE = "under `experiments`, it needs a negative probe with `controls: [shuffled]`"
NOT_OWN_TRACES = (
    "experiments edit only a model's own traces: list the model in its own `reads`, and see its "
    "verdict there"
)


class _Setting(NamedTuple):
    """One probe's vectors at one layer and scale, whatever was measured there."""

    rows: pd.DataFrame
    has_controls: bool
    tests: dict[str, Estimate]
    """The contrasts in accuracy that have enough data, by what they measure."""

    def bounds_below(self, smallest: float) -> list[str]:
        """Return, in words, the tests that rule out an effect of this size."""
        highs = {said: upper_bound(one, _ALPHA_TO_RULE_OUT) for said, one in self.tests.items()}
        return [at_most(said, high) for said, high in highs.items() if high < smallest]

    def __str__(self) -> str:
        first = self.rows.iloc[0]
        return f"{first['experiment']} at layer {first['layer']:g} and scale {first['scale']:g}"


def judge_interventions(contrasts: pd.DataFrame, smallest: float, scope: VerdictScope) -> Row:
    """Return the verdict. Its effect is the least gain over a control, at the best setting."""
    if contrasts.empty:
        reason = f"no experiment was run: {ADD_POSITIVE}; {ADD_NEGATIVE}"
        return verdict_row("C3", LACKS_DATA, reason)
    effect, ruled_out, lacking = None, [], []
    for probe, advice in (("positive", ADD_POSITIVE), ("negative", ADD_NEGATIVE)):
        run = list(_settings(contrasts, probe))
        if not (judged := [one for one in run if one.has_controls and one.tests]):
            designed = [one.rows for one in run if one.has_controls]
            lacking.append(_why_unusable(pd.concat(designed)) if designed else advice)
            continue
        alpha = ALPHA / len(judged)
        best = max(judged, key=lambda one: min(lower_bound(t, alpha) for t in one.tests.values()))
        if probe == "positive":
            effect = min(best.tests.values())
        if all(passes(test, alpha) for test in best.tests.values()):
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
    return verdict_row("C3", SUPPORTED, "both probes beat all their controls", effect)


def _settings(contrasts: pd.DataFrame, probe: str) -> Iterator[_Setting]:
    """Yield every setting at which a probe was run. A screen's counts as its experiment's."""
    rows = contrasts[contrasts["probe"] == probe]
    if probe == "positive":
        rows, needed = rows[rows["condition"].isin(CROSS_NAMING)], set(POSITIVE_CONTROLS)
    else:
        rows, needed = rows[~rows["condition"].map(is_control).astype(bool)], {"shuffled"}
    rows = rows.assign(usable=_has_enough_data(contrasts))
    experiments = rows["experiment"].str.removesuffix(SCREEN)
    for _, own in rows.groupby([experiments, "condition", "layer", "scale"]):
        tests = {}
        for row in own[own["usable"] & own["control"].isin(needed)].to_dict("records"):
            change = Estimate.from_row(row, "delta")
            if probe == "positive":
                tests[f"positive steering's gain over {row['control'].replace('_', '-')}"] = change
            else:
                harm = change._replace(value=-change.value)
                tests["negative steering's harm beyond its shuffle"] = harm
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
        undecided = {said: test for said, test in best.tests.items() if not passes(test, alpha)}
        return too_small(undecided, smallest, goal, "`held_out`")
    first = settings[0]
    if first.rows["experiment"].str.endswith(SCREEN).all():
        return f"{first} was dropped by the screen, and so is not ruled out: raise `screen.keep`"
    cure = _why_unusable(first.rows) if first.has_controls else advice
    return f"{first} is not ruled out, and cannot be judged: {cure}"


def _why_unusable(contrasts: pd.DataFrame) -> str:
    """For experiments that have the right conditions: what the first lacks, and the cure."""
    first = contrasts.sort_values("outcome", kind="stable").iloc[0]
    name, setting = first["experiment"], f"experiments.{first['experiment']}"
    if first["outcome"] != "accuracy":
        return f"{name} measures only likelihood: add `accuracy` to `{setting}.outcomes`"
    if first["puzzles"] < MIN_PUZZLES:
        return (
            f"{name} has {first['puzzles']} puzzles, and {MIN_PUZZLES} are needed: raise the "
            f"family's `held_out`, and any `{setting}.puzzles`"
        )
    if first["namings"] < MIN_NAMINGS:
        return (
            f"{name} has {first['namings']} namings, and {MIN_NAMINGS} are needed to take them as "
            f"a sample: add to the family's `namings`, and any `{setting}.namings`"
        )
    if first["edited"] < MIN_TRACES:
        return (
            f"{name} edits {first['edited']:g} traces, and {MIN_TRACES} are needed. "
            f"{first['not_reached']:g} stop thinking before its window ends, and the rest have no "
            f"mention in it: change `{setting}.window`"
        )
    return f"no puzzle is solved in {name}: raise `decoding.max_tokens`, or use easier puzzles"
