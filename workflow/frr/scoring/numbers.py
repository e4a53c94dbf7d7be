"""Judging an answer that is a number."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from frr.namings.typography import plain_typography
from frr.prompts.problems import ExpectedNumber
from frr.prompts.records import STATEMENT
from frr.scoring.expressions import UNREADABLE, evaluated
from frr.scoring.marks import ANNOUNCED, last_marked
from frr.scoring.scores import Judgement, Outcome

_DIGITS = r"\d{1,400}(?:\.\d{1,400})?|\.\d{1,400}"
_NUMBER = re.compile(
    rf"{UNREADABLE}|(?<![\w.])(?P<sign>(?<![)%])-|negative )?"
    rf"(?:(?P<whole>\d{{1,9}}) (?=\d+/\d))?(?P<top>(?:{_DIGITS})(?:e[-+]?\d\d?\b)?)"
    r"(?:/(?P<bottom>[1-9]\d{0,400}))?(?!\d)(?: (?P<scale>thousand|million|billion)\b)?",
    re.IGNORECASE,
)
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}


class FoundNumber(NamedTuple):
    """The number that an answer gives, or None if it is unreadable, and the text around it."""

    value: Fraction | None
    marked: bool
    """Whether the answer says that this is its result."""
    text: str


def judge_number(expected: ExpectedNumber, answer: str, truncated: bool) -> Judgement:
    """Judge a numeric answer. Any further problem that the model invents is ignored."""
    own, next_statement, _ = answer.lstrip().removeprefix(STATEMENT).partition(STATEMENT)
    cut_short = truncated and not next_statement
    if cut_short:
        # A number on the last line may have been cut short, unless its box is closed.
        own = own if "\\boxed" in own else own.rpartition("\n")[0]
    found = read_number(own)
    if cut_short and not found.marked:
        return Judgement(outcome="truncated")
    if found.value is None:
        detail = f"cannot read: {found.text}" if found.text else "no number found"
        return Judgement(outcome="unparsed", detail=detail)
    outcome: Outcome = "correct" if found.value == expected.answer else "wrong_number"
    return Judgement(outcome=outcome, plan=as_decimal(found.value))


def read_number(answer: str) -> FoundNumber:
    """Return the last marked number, else the last announced one, else the very last one."""
    answer = plain_typography(_with_commas(answer))
    if marked := last_marked(answer):
        # Here a dash before the number can only be its sign.
        result = re.sub(r"^[ $]*[-\u2014](?:\s|\\[,;! ])*", "-", marked.text.rpartition("=")[2])
        values = _numbers(result)
        # A box that holds "18 or 20" has not answered, and "5!" is not 5.
        several = len(set(values)) > 1 or re.search(r"\d!", result)
        ambiguous = not values or (marked.enclosed and several)
        return FoundNumber(None if ambiguous else values[0], True, marked.text)
    for line in reversed(ANNOUNCED.findall(answer)):
        sentence = re.split(r"\.\s|\s(?:because|since)\b|\s\((?=\D)", line)[0]
        for part in (*re.findall(r"\*\*(.+?)\*\*", sentence), sentence):
            if values := _numbers(part.rpartition("=")[2]):
                return FoundNumber(values[0], True, line)
    last_line = next((line for line in reversed(answer.splitlines()) if _numbers(line)), "")
    bold = " ".join(re.findall(r"\*\*(.+?)\*\*", last_line))
    values = _numbers(bold) or _numbers(last_line)
    return FoundNumber(values[-1] if values else None, False, last_line)


def parse_number(text: str) -> Fraction | None:
    """Return the text's value if it is one number and nothing else, and None otherwise."""
    plain = _plain(plain_typography(_with_commas(text))).strip()
    return next(_values(plain)) if _NUMBER.fullmatch(plain) else None


def expected_number(*answers: Any) -> ExpectedNumber:
    """Return the one number that these right answers give. One may end in `#### number`."""
    numbers = {parse_number(str(answer).rpartition("####")[2]) for answer in answers}
    number = numbers.pop() if len(numbers) == 1 else None
    if number is None:
        raise ValueError(f"the answer {' or '.join(map(repr, answers))} is not a number")
    return ExpectedNumber(answer=number)


def near_misses(right: Fraction) -> list[str]:
    """Return a few wrong numbers that a model might give in place of the right one."""
    others = dict.fromkeys([right + 1, right - 1, right * 2, right + 10])
    return [as_decimal(other) for other in others if other != right]


def as_decimal(value: Fraction) -> str:
    """Write a number as an integer if it is whole, and as a decimal otherwise."""
    return str(value) if value.denominator == 1 else repr(float(value))


def _numbers(text: str) -> list[Fraction | None]:
    """Return the numbers in the text, with None for an expression that cannot be evaluated."""
    return list(_values(_plain(text)))


def _with_commas(text: str) -> str:
    """Replace LaTeX and thin-space thousands separators with commas."""
    return re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,|[\u2009\u202f])(?=\d{3})", ",", text)


def _plain(text: str) -> str:
    """Evaluate expressions, and drop LaTeX, currency signs, thousands commas and unit exponents."""
    text = re.sub(r"\\?[$€£]", "", text)
    text = re.sub(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)", lambda n: n[0].replace(",", ""), text)
    text = re.sub(r"(?<=[a-z}])\^\{?\d\}?", "", evaluated(text))
    return re.sub(r"(?:\\[a-zA-Z]+|[{}$\\ ])+", " ", text)


def _values(text: str) -> Iterator[Fraction | None]:
    for found in _NUMBER.finditer(text):
        if found[0] == UNREADABLE:
            yield None
            continue
        value = Fraction(found["top"]) / int(found["bottom"] or 1)
        value = (value + int(found["whole"] or 0)) * _SCALES.get((found["scale"] or "").lower(), 1)
        yield -value if found["sign"] else value
