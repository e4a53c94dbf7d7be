"""Reading the numbers in a text, as any language or LaTeX writes them."""

import re
from fractions import Fraction
from typing import NamedTuple

import regex

from frr.scoring.expressions import UNREADABLE, evaluated

_SCALES = {
    **dict.fromkeys(["hundred", "百"], 10**2),
    **dict.fromkeys(["thousand", "千"], 10**3),
    **dict.fromkeys(["万", "萬", "만"], 10**4),
    "lakh": 10**5,
    **dict.fromkeys(["million", "百万"], 10**6),
    **dict.fromkeys(["crore", "千万"], 10**7),
    **dict.fromkeys(["亿", "億", "억"], 10**8),
    "billion": 10**9,
    "trillion": 10**12,
}
# 千克 and 千米 are the kilogram and the kilometre.
_SCALE = rf"(?:{'|'.join(sorted(_SCALES, key=len, reverse=True))})(?![a-z克米瓦分])"
_NUMBER = regex.compile(
    # Digits that touch a Latin or Greek letter are part of a name, such as H2O.
    rf"{UNREADABLE}|(?<![\p{{Latin}}\p{{Greek}}\d_])(?<!\d[.,])"
    r"(?P<sign>(?<![)%])-|negative |minus |负|負|零下|マイナス)?(?:(?P<whole>\d{1,9}) (?=\d+/\d))?"
    # Digits that any punctuation joins are one numeral, which is read whole or not at all.
    r"(?P<digits>(?:(?<!\.)\.)?\d++(?:[.,:/']\d++)*+(?:e[-+]?\d\d?\b)?)"
    rf"(?P<half> and a half\b)?(?: ?(?P<scale>{_SCALE})){{0,2}}(?P<suffix>(?-i:k)\b)?",
    regex.IGNORECASE,
)
_WELL_FORMED = re.compile(r"\d{0,400}\.?\d{1,400}(?:[eE][-+]?\d+|/\d{1,400})?")
_GROUPED = re.compile(
    r"(?<!\d)(?<!\d[.,/])(?!0)"
    r"(?:\d{1,3}([, '])\d{3}(?:\1\d{3}){0,99}|\d{1,2}(?:,\d\d){1,9},\d{3})(?![,'/]?\d)"
)


class Numeral(NamedTuple):
    """A number in a text."""

    value: Fraction | None
    """The value, or None if the numeral has no single one, as "4,5" or "3:30" has not."""
    start: int
    end: int


def plain_numbers(text: str) -> str:
    """Evaluate expressions, and drop LaTeX, currency signs, digit grouping and unit exponents."""
    text = re.sub(r"(?<=\d)(?:\{,\}|,\\!)(?=\d)", ",", text)
    text = re.sub(r"(?<=\d)(?:\\[,; ]|~)(?=\d{3})", " ", text)
    text = regex.sub(r"\\?\p{Sc}", "", text)
    text = _GROUPED.sub(lambda grouped: re.sub(r"\D", "", grouped[0]), text)
    text = re.sub(r"(?<=[a-z}])\^\{?\d\}?", "", evaluated(text))
    text = re.sub(r"\\(?:times|cdot|div)(?![a-z])|(?<=\d) ?x ?(?=\d)", " * ", text)
    text = re.sub(r"\\approx|\u2248", " = ", text)
    text = re.sub(r"\\[lg]eq?(?![a-z])|[<>]=|[\u2264\u2265]", " < ", text)
    return re.sub(r"(?:\\[a-zA-Z]+|\\[,;!]|[{}$\\ ])+", " ", text)


def find_numerals(plain: str) -> list[Numeral]:
    """Return the numbers in a text that `plain_numbers` has prepared."""
    return [Numeral(_value(found), *found.span()) for found in _NUMBER.finditer(plain)]


def _value(found: regex.Match) -> Fraction | None:
    if found[0] == UNREADABLE or found["suffix"] or not _WELL_FORMED.fullmatch(found["digits"]):
        return None
    top, _, bottom = found["digits"].partition("/")
    if bottom and not int(bottom):
        return None
    value = Fraction(top) / int(bottom or 1) + int(found["whole"] or 0)
    value += Fraction(1, 2) if found["half"] else 0
    for scale in found.captures("scale"):
        value *= _SCALES[scale.casefold()]
    return -value if found["sign"] else value
