"""An outcome that needs no decoding, as a function of some texts' log-likelihoods."""

from collections.abc import Callable, Sequence
from math import fsum
from typing import NamedTuple

from frr.engines.interface import Score

Term = tuple[float, Score]
"""A weight and a request. The weight multiplies the request's mean log-probability."""
Terms = list[Term]


class PlannedOutcome(NamedTuple):
    """The terms of one outcome of one trial, and how their values are combined."""

    terms: Terms
    combine: Callable[[Sequence[float]], float] = fsum


def whole(request: Score, weight: float = 1) -> Term:
    """Return the term for the log-probability of all the scored tokens, rather than their mean."""
    return weight * (len(request.tokens) - request.start), request


def log_odds(answer: Score, rivals: Sequence[Score], weight: float) -> Terms:
    """Return terms for a whole answer's log-probability minus the mean of its rivals'."""
    if not rivals:
        return []
    return [whole(answer, weight), *(whole(rival, -weight / len(rivals)) for rival in rivals)]
