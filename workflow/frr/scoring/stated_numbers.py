"""Reading which one of the numbers in a statement is its answer."""

import re
from fractions import Fraction
from itertools import pairwise

from frr.scoring.numerals import Numeral, find_numerals, plain_numbers
from frr.scoring.prose import HEDGE, REASON, without_lead_in
from frr.scoring.statements import Reading, Statement, Strength

_BOLD = re.compile(r"\*\*(.+?)\*\*")
_END_OF_SENTENCE = re.compile(rf"[.!?]\s|(?<=\w),? (?={REASON})", re.IGNORECASE)
_BRACKETED = re.compile(rf"(?<=[\w%.]) {{1,2}}\((?!{HEDGE})[^()]*\)(?! ?[-+*/=])")
# The next patterns look at the words before a number, or between two numbers.
_DENIAL = re.compile(
    r"(?:\bnot|n't(?: be)?|rather than|instead of|不是|!=|\u2260) ?$", re.IGNORECASE
)
_BOUND = re.compile(
    r"(?:\b(?:more|less|greater|fewer) than|\bat (?:least|most)|\bbetween|(?<![-=])[<>]) ?$",
    re.IGNORECASE,
)
_NOTHING_BUT_LEAD_IN = re.compile(
    r"\W*(?:(?:about|approximately|around|roughly|exactly|equal to|[a-z] ?=|约)\W*)?", re.IGNORECASE
)
_JOINED = re.compile(
    rf"[ %)]*(?:[-+*/^~\u00f7]|to|and|plus|minus|times|divided by|out of|到|至)?[ (]*"
    rf"|.*{HEDGE}\W*(?:\w+\W+)?",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(
    r"\b(?:for|in|per|after|each|every|over|at|on|with|from|when|if)\b"
    r"|[,;:(\u2014] ?[^\W\d]|- [^\W\d]"
)
_NEAR = 40


def read_number(statement: Statement) -> Reading[Fraction] | None:
    """Read a statement's number. Alternatives, ranges and unfinished sums are ambiguous."""
    if statement.strength is Strength.UNSTATED:
        readings = map(_last_number, reversed(statement.text.splitlines()))
        return next(filter(None, readings), None)
    text = without_lead_in(statement.text.replace("\n", " "))
    if statement.strength is Strength.MARK:
        if re.search(r"\d!", text):  # In a box, "5!" is a factorial.
            return Reading(None)
        # Here a dash before the number can only be its sign.
        text = re.sub(r"(^|=)[ $]*[-\u2014](?:\s|\\[,;! ])*", r"\1-", text)
    elif re.match(r"(?:- |\u2014 ?)\d", text):  # The dash may be a sign or punctuation.
        return Reading(None)
    reading = _stated_number(text)
    if statement.strength is Strength.HINT:
        is_bare = not re.search(r"[^\W\d]", plain_numbers(text))
        return reading if is_bare else None
    return reading


def _stated_number(text: str) -> Reading[Fraction] | None:
    """Read the number that a statement starts with, or else the only one of its first sentence."""
    sentence = _END_OF_SENTENCE.split(text)[0]
    plain = _prepared(sentence)
    numerals = _asserted(plain)
    if not numerals:
        return None
    first, values = numerals[0], {one.value for one in numerals}
    if _is_after(_BOUND, plain, first):
        return Reading(None)
    is_direct = bool(_NOTHING_BUT_LEAD_IN.fullmatch(plain, 0, first.start))
    if len(numerals) == 1:
        return Reading(first.value, is_direct)
    between = plain[first.end : numerals[1].start]
    if re.search(HEDGE, plain[first.end :], re.IGNORECASE):
        return Reading(first.value, is_direct) if len(values) == 1 else Reading(None)
    if len(values) == 1 and not _are_joined(plain, *numerals[:2]):
        return Reading(first.value, is_direct)
    if is_direct and _EXPLAINS.search(between) and not between.endswith(", "):
        return Reading(first.value, is_direct)
    # The result of an equation is the side that is a single number.
    for side in (plain.rpartition("=")[2], plain.partition("=")[0]):
        if len(alone := _asserted(side)) == 1 and "," not in plain:
            return Reading(alone[0].value, is_direct)
    bold = _bold_numerals(sentence)
    is_set_apart = len(bold) == 1 and not _are_joined(plain, *numerals[:2])
    return Reading(bold[0].value if is_set_apart else None)


def _last_number(line: str) -> Reading[Fraction] | None:
    """Read a line's last number, or its last bold one, unless it is joined to another."""
    plain = _prepared(line)
    numerals = _asserted(plain)
    if not numerals:
        return None
    chosen = (_bold_numerals(line) or numerals)[-1].value
    at = max((n for n, one in enumerate(numerals) if one.value == chosen), default=0)
    neighbours = numerals[max(at - 1, 0) : at + 2]
    if any(_are_joined(plain, *pair) for pair in pairwise(neighbours)):
        return Reading(None)
    is_direct = _NOTHING_BUT_LEAD_IN.fullmatch(plain, 0, min(numerals[0].start, _NEAR))
    return Reading(chosen, bool(is_direct) and len(numerals) == 1)


def _are_joined(plain: str, left: Numeral, right: Numeral) -> bool:
    """Whether two numbers are alternatives, the ends of a range, or the terms of a sum."""
    between = plain[left.end : right.start]
    if left.value == right.value and re.search(HEDGE, between):
        return False
    return len(between) < _NEAR and bool(_JOINED.fullmatch(between))


def _prepared(text: str) -> str:
    """Return the text without markup, and without any remark in brackets after a number."""
    plain = plain_numbers(text.replace("**", ""))
    outside = _BRACKETED.sub("", plain)
    return outside if find_numerals(outside) else plain


def _bold_numerals(text: str) -> list[Numeral]:
    return _asserted(_prepared("; ".join(_BOLD.findall(text))))


def _asserted(plain: str) -> list[Numeral]:
    """Return the numbers that the text does not deny."""
    return [one for one in find_numerals(plain) if not _is_after(_DENIAL, plain, one)]


def _is_after(words: re.Pattern[str], plain: str, numeral: Numeral) -> bool:
    return bool(words.search(plain, max(0, numeral.start - _NEAR), numeral.start))
