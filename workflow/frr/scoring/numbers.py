"""Finding the number in the answer to a word problem."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from frr.base import Record
from frr.namings.typography import plain_typography
from frr.scoring.expressions import UNREADABLE, evaluated
from frr.scoring.marks import ANNOUNCED, last_marked

_DIGITS = r"\d{1,400}(?:\.\d{1,400})?|\.\d{1,400}"
_NUMBER = re.compile(
    rf"{UNREADABLE}|(?<![\w.])(?P<sign>(?<![)%])-|negative )?"
    rf"(?:(?P<whole>\d{{1,9}}) (?=\d+/\d))?(?P<top>(?:{_DIGITS})(?:e[-+]?\d\d?\b)?)"
    r"(?:/(?P<bottom>[1-9]\d{0,400}))?(?!\d)(?: (?P<scale>thousand|million|billion)\b)?",
    re.IGNORECASE,
)
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}


class ExpectedNumber(Record):
    """The solution of a word problem."""

    answer: Fraction


class FoundNumber(NamedTuple):
    value: Fraction | None
    marked: bool
    """Whether the answer says that this is its result."""
    text: str


def read_number(answer: str) -> FoundNumber:
    """The last marked number, else the last announced one, else the very last one."""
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
    """None unless the text is one number and nothing else."""
    plain = _plain(plain_typography(_with_commas(text))).strip()
    return next(_values(plain)) if _NUMBER.fullmatch(plain) else None


def as_decimal(value: Fraction) -> str:
    return str(value) if value.denominator == 1 else repr(float(value))


def _numbers(text: str) -> list[Fraction | None]:
    """None stands for an expression that cannot be worked out."""
    return list(_values(_plain(text)))


def _with_commas(text: str) -> str:
    """Whatever groups the thousands."""
    return re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,|[\u2009\u202f])(?=\d{3})", ",", text)


def _plain(text: str) -> str:
    """Without LaTeX, currency signs or exponents on units."""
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
