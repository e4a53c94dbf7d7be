"""The outcome of one check."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    level: Literal["ok", "note", "skip", "FAIL"]
    """`skip` is for what could not be checked."""
    topic: str
    detail: str


def judged(passed: bool, topic: str, detail: str) -> Diagnosis:
    return Diagnosis("ok" if passed else "FAIL", topic, detail)
