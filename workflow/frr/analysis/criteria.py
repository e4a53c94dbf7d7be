"""What the verdicts on the paper's three criteria share. docs/method.md gives the reasons.

A criterion is supported if all its tests pass at some setting. It is not supported if the smallest
effect of interest is ruled out at every setting, and the study's scope allows that conclusion.
Otherwise the study lacks data.
"""

from collections.abc import Mapping

from frr.analysis.alignment import Row
from frr.analysis.estimates import ALPHA, Estimate, Goal, unknown
from frr.analysis.scope import VerdictScope

SUPPORTED, NOT_SUPPORTED, LACKS_DATA = "supported", "not supported", "lacks data"

_RISES = (
    "rises between two readings, at some analysis layer. It rises in probe sentences, in the fixed "
    "cohort and in all traces, by more than in the placebo, through a shared part that grows, and "
    "to above zero. It also rises at mentions, by more than under short memory. Each needs a 95% "
    "interval above zero, over namings and puzzles, widened for the number of layers and readings."
)
RULES = {
    "C1": f"Leave-one-out action alignment {_RISES}",
    "C2": f"Each naming's cosine with the clean actions {_RISES}",
    "C3": "At some layer and scale, positive steering with cross-naming vectors gives higher "
    "accuracy than no edit and than Gaussian, shuffled and in-naming vectors; and at some, "
    "negative steering gives lower accuracy than its shuffle. Each needs a 95% interval above "
    "zero, over namings and puzzles, widened for the number of settings that were tried.",
}


def verdict_row(
    criterion: str, verdict: str, reason: str, effect: Estimate | None = None, alpha: float = ALPHA
) -> Row:
    """Return a row of `criteria.csv`. `alpha` is that of the effect's interval."""
    cells = (effect or unknown()).columns(
        "effect", limit=1 if criterion == "C3" else 2, alpha=alpha
    )
    return {
        "criterion": criterion,
        "verdict": verdict,
        **{key: cells[key] for key in ("effect", "low", "high")},
        "reason": reason,
        "rule": RULES[criterion],
    }


def absent_within(scope: VerdictScope, bounds: str) -> tuple[str, str]:
    """Return the verdict and the reason for an effect that is ruled out wherever it was sought."""
    if limits := scope.limits():
        return LACKS_DATA, f"{bounds}. But {'. Also, '.join(limits)}"
    return NOT_SUPPORTED, bounds


def lower_bound(estimate: Estimate, alpha: float = ALPHA) -> float:
    return estimate.value - estimate.half_width(alpha)


def upper_bound(estimate: Estimate, alpha: float = ALPHA) -> float:
    return estimate.value + estimate.half_width(alpha)


def passes(estimate: Estimate, alpha: float = ALPHA) -> bool:
    # Two readings that differ only by rounding have a tiny difference, with a tinier spread.
    return lower_bound(estimate, alpha) > 1e-4


def at_most(said: str, high: float) -> str:
    return f"{said} is at most {high:+z.{3 if abs(high) >= 0.001 else 5}f}"


def too_small(undecided: Mapping[str, Estimate], smallest: float, goal: Goal, setting: str) -> str:
    """Say which tests are undecided, and the size that would decide them, by their spread here."""
    # An effect that looks larger than the smallest of interest takes less data to show.
    targets = [(one.spread(), max(one.value, smallest)) for one in undecided.values()]
    have = min(undecided.values(), key=lambda one: one.namings)
    namings = max(goal.needed_size(*target, have.namings)[0] for target in targets)
    puzzles = max(goal.needed_size(*target, namings)[1] for target in targets)
    return (
        f"{have.namings:g} namings and {have.puzzles:g} puzzles can neither show nor rule out "
        f"{smallest:g} in {' or in '.join(undecided)}. That would take about {namings} `namings` "
        f"and {puzzles:,} under {setting}"
    )
