"""What a response is judged against: a planning problem, a number, or a user's own answer."""

from fractions import Fraction
from typing import Any

from frr.base import Record
from frr.planning.strips import Problem


class ExpectedNumber(Record):
    """The solution of a word problem."""

    answer: Fraction


class ExpectedAnswer(Record):
    """The right answer to a user's own prompt. It does not depend on how the family is scored."""

    accepted: tuple[str, ...]
    """The right answers from the user's file. Those in the naming's words come first."""
    choices: tuple[str, ...] = ()
    """The text of each option, if the prompt lists options."""
    letters: tuple[str, ...] = ()
    """The letters of the right options, if every accepted answer names one of the options."""
    rivals: tuple[str, ...] = ()
    """Wrong answers, which the `margin` outcome compares with the right one."""
    row: dict[str, Any] = {}
    """The prompt's whole record in the user's file, which a judging function receives."""

    @property
    def reference(self) -> str:
        """The right answer as a model would write it, or "" if the file gives none."""
        first = next(iter(self.letters or self.accepted), "")
        return first.rpartition("####")[2].strip()  # A worked solution may end in "#### 18".


AnyProblem = Problem | ExpectedNumber | ExpectedAnswer


def accepted_answers(given: Any) -> tuple[str, ...]:
    """Return the right answers in a field of a user's file. A list holds several."""
    if given is None:
        return ()
    return tuple(str(one).strip() for one in (given if isinstance(given, list) else [given]))
