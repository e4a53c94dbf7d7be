"""The outcome of one check."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    """One line of the output of `frr doctor`."""

    level: Literal["ok", "note", "skip", "FAIL"]
    """`skip` means that the check could not be made."""
    topic: str
    detail: str


def judged(passed: bool, topic: str, detail: str) -> Diagnosis:
    return Diagnosis("ok" if passed else "FAIL", topic, detail)
