"""Finding a model's final answer by the marks that set it apart, such as a box."""

import re
from typing import NamedTuple

from frr.scoring.scores import Judgement

_LONGEST = 2000
_MARK = re.compile(
    r"(?P<box>\\(?:boxed|fbox|framebox)\s*\{)"
    rf"|<(?:final[_ ]?)?answer>(?=(?P<tagged>(?s:.){{0,{_LONGEST}}}?)</(?:final[_ ]?)?answer>)"
    rf"|<\|begin_of_box\|>(?=(?P<special>(?s:.){{0,{_LONGEST}}}?)<\|end_of_box\|>)"
    # A Markdown heading such as "#### 1. Eggs" is not an answer.
    r"|####(?![ \t]*\d+[.)][ \t]+\S)[ \t]*(?P<hashed>[-$€£\\]*\d[^\n]*)",
    re.IGNORECASE,
)
ANNOUNCED = re.compile(
    r"(?:^A:|\banswer[* ]*(?:is\b|[:=]|$))[\s*:]*(?:\\\[\s*|\$\$\s*)?([^\n]+)",
    re.IGNORECASE | re.MULTILINE,
)
"""A pattern that captures the rest of the line after "the answer is" and similar phrases."""


class Marked(NamedTuple):
    """The text inside an answer mark."""

    text: str
    enclosed: bool
    """Whether the mark also says where the answer ends. After `####` a remark may follow."""


def last_marked(answer: str) -> Marked | None:
    """Return the last marked answer, if any. An empty mark only quotes the instructions."""
    for mark in reversed(list(_MARK.finditer(answer))):
        text = _in_braces(answer, mark.end()) if mark["box"] else mark[mark.lastgroup or 0]
        if text.strip(" \t\n.\u2026"):
            return Marked(text.strip(), enclosed=not mark["hashed"])
    return None


def _in_braces(text: str, start: int) -> str:
    """Return the text from `start` to the closing brace, or "" if the brace is never closed."""
    depth = 1
    for brace in re.finditer(r"[{}]", text[start : start + _LONGEST]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[start : start + brace.start()]
    return ""


class FoundAnswer(NamedTuple):
    """The part of a response that is taken as its answer."""

    text: str
    marked: bool
    """Whether the response says that this is its answer."""


def find_answer(response: str) -> FoundAnswer:
    """Return the last marked answer, else the last announced one, else the last line."""
    if marked := last_marked(response):
        return FoundAnswer(marked.text, True)
    if announced := ANNOUNCED.findall(response):
        return FoundAnswer(announced[-1].strip(), True)
    return FoundAnswer(response.strip().rpartition("\n")[2], False)


def unreadable(found: FoundAnswer) -> Judgement:
    """Return the judgement of an answer that was found, but cannot be read."""
    detail = f"cannot read: {found.text[:200]}" if found.text else "no answer found"
    return Judgement(outcome="unparsed", detail=detail)
