"""Judging an answer that must equal the right one, apart from capitals, articles and markup."""

import re
from functools import partial

import regex

from frr.prompts.problems import ExpectedAnswer
from frr.scoring.final_answer import final_answer
from frr.scoring.plain_text import comparable, plain_answer, splits, without_markup
from frr.scoring.prose import HEDGE, REASON, last_line, without_lead_in
from frr.scoring.scores import Judgement
from frr.scoring.statements import LONGEST, Reading, Statement, Strength

_OFFERS_ANOTHER = re.compile(rf"\W*(?:but |and )?{HEDGE}", re.IGNORECASE)
_GOES_ON_WITH_LIST = re.compile(r"\W*(?:and\b|as well as\b|和)", re.IGNORECASE)
_STARTS_CLAUSE = re.compile(
    rf"\W*(?:{REASON}|(?:not|so|I|it|he|she|they|we|that|this|there|who|is|was|are)\b)",
    re.IGNORECASE,
)
_YES_OR_NO = {"yes", "no", "true", "false", "是", "是的", "不是", "否", "はい", "いいえ"}
_WORDS_OF_A_CLAUSE = 3


def judge_exact(expected: ExpectedAnswer, response: str) -> Judgement:
    """Compare an answer with the accepted ones. The answer may go on to give its reasons."""
    found = final_answer(response, partial(_read_text, expected))
    if not found.value:
        return found.unparsed()
    is_right = comparable(found.value) in map(comparable, expected.accepted)
    return Judgement(outcome="correct" if is_right else "wrong", plan=found.value)


def _read_text(expected: ExpectedAnswer, statement: Statement) -> Reading[str] | None:
    """Read a statement's words up to the clause that follows its answer."""
    is_stated = statement.strength is not Strength.UNSTATED
    text = statement.text if is_stated else last_line(statement.text)[:LONGEST]
    known = {comparable(one): plain_answer(one) for one in (*expected.rivals, *expected.accepted)}
    if "yes" in known:
        known["no"] = "no"
    # Underscores may be Markdown, or part of the answer.
    for whole in (text, text.strip("_. "), without_lead_in(text)):
        if comparable(whole) in known:
            return Reading(known[comparable(whole)], is_direct=True)
    if statement.strength is Strength.HINT:
        return None
    text = without_lead_in(text)
    parts = splits(text)
    # An answer may hold punctuation of its own, as "St. Louis" does.
    for answer, rest in reversed(parts):
        if comparable(answer) in known:
            if _is_comment(answer, rest):
                return Reading(known[comparable(answer)], is_direct=True)
            if "," not in answer:  # More items after a whole list only make it a wrong list.
                return Reading(None)
    answer = plain_answer(next((one for one, rest in parts if _is_comment(one, rest)), text))
    if re.search(HEDGE, answer):
        return Reading(None) if is_stated else None
    if _word_count(answer) <= max(map(_word_count, expected.accepted), default=0) + 1:
        describes = statement.strength is Strength.PHRASE and text.startswith(("a ", "an "))
        return Reading(answer, is_direct=not describes) if answer else None
    if not is_stated:
        return None
    # A sentence may well hold the right answer among other words.
    holds_it = any(_holds(without_markup(text).casefold(), one) for one in expected.accepted)
    return Reading(None if holds_it else answer)


def _is_comment(answer: str, rest: str) -> bool:
    """Whether the words after an answer comment on it, and do not add to it."""
    if _OFFERS_ANOTHER.match(rest):
        return False
    if _GOES_ON_WITH_LIST.match(rest) and _word_count(rest) <= _WORDS_OF_A_CLAUSE + 1:
        return False
    if re.search(r"\w", rest) and not regex.search(r"\p{L}[\p{L}\p{M}]", rest):
        return False  # In "5 - 3" and "f (x)", what follows is no prose.
    if not rest.lstrip('*"` ').startswith((",", ";")):
        return True
    next_item = re.split(r",|;|\.\s|\band\b", rest.lstrip('*"` ,;'))[0]
    if plain_answer(answer) in _YES_OR_NO:
        return plain_answer(next_item) not in _YES_OR_NO
    is_long = _word_count(next_item) >= _word_count(answer) + _WORDS_OF_A_CLAUSE
    return is_long or bool(_STARTS_CLAUSE.match(rest))


def _holds(sentence: str, answer: str) -> bool:
    words = regex.escape(plain_answer(answer))
    return bool(regex.search(rf"(?<!\p{{Latin}}){words}(?!\p{{Latin}})", sentence))


def _word_count(text: str) -> int:
    """Count the words. In a script with no spaces, two characters count as one."""
    return len(regex.findall(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s\p{Han}]+", text))
