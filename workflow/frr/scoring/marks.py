"""Finding the answers that a response sets apart with a mark, such as a box."""

import re
from typing import NamedTuple

from frr.scoring.prose import HEDGE
from frr.scoring.statements import LONGEST

_MARK = re.compile(
    r"(?P<box>\\(?:boxed|fbox|framebox)\s*\{)"
    rf"|<(?:final[_ ]?)?answer>(?=(?P<tagged>(?s:.){{0,{LONGEST}}}?)</(?:final[_ ]?)?answer>)"
    rf"|<\|begin_of_box\|>(?=(?P<special>(?s:.){{0,{LONGEST}}}?)<\|end_of_box\|>)"
    r'|"(?:final[_ ]?)?answer": *(?P<json>"[^"\n]*"|[-\w.]+)'
    # A Markdown heading such as "#### 1. Eggs" is not an answer.
    r"|####(?![ \t]*\d+[.)][ \t]+\S)[ \t]*(?P<hashed>[-$€£\\]*\d[^\n]*)",
    re.IGNORECASE,
)
_MATHS = r"[\s$*]|\\[()\[\]]"
_JOINS_MARKS = re.compile(rf"(?:{_MATHS})*(?:,|,? ?and|,? ?{HEDGE})(?:{_MATHS})*")
_OFFERS_ANOTHER = re.compile(rf"(?:[ $*,(]|\\[)\]]){{0,9}}({HEDGE}[^\n]{{0,80}})")
_DENIES = re.compile(rf"(?:\bnot|n't(?: be)?|instead of|rather than)(?:{_MATHS})*$")
_NEAR = 30


class Marked(NamedTuple):
    """The text inside an answer mark, and the span of the response that the mark covers."""

    text: str
    start: int
    end: int


def find_marks(response: str) -> list[Marked]:
    """Return the marked answers in order. Alternatives, in a mark or beside it, are one answer."""
    marks: list[Marked] = []
    for found in _MARK.finditer(response):
        text = _in_braces(response, found.end()) if found["box"] else found[found.lastgroup or 0]
        start = found.start()
        end = found.end() + len(text) + 1 if found["box"] else found.end(found.lastgroup or 0)
        # An empty mark only quotes the instructions.
        if not text.strip(" \t\n.\u2026") or _DENIES.search(response, max(0, start - _NEAR), start):
            continue
        text = text.strip()
        if marks and start < marks[-1].end:  # The inner of two marks is the more exact.
            marks.pop()
        elif marks and text != marks[-1].text and _are_joined(response[marks[-1].end : start]):
            first = marks.pop()
            text, start = f"{first.text} or {text}"[:LONGEST], first.start
        marks.append(Marked(text, start, end))
    return [_with_alternative(response, mark) for mark in marks]


def _are_joined(between: str) -> bool:
    return len(between) < _NEAR and bool(_JOINS_MARKS.fullmatch(between))


def _with_alternative(response: str, mark: Marked) -> Marked:
    other = _OFFERS_ANOTHER.match(response, mark.end)
    return mark._replace(text=f"{mark.text} {other[1]}") if other else mark


def _in_braces(text: str, start: int) -> str:
    """Return the text from `start` to the closing brace, or "" if the brace is never closed."""
    depth = 1
    for brace in re.finditer(r"(?<!\\)[{}]", text[start : start + LONGEST]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : start + brace.start()]
    return ""
