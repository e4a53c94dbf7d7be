"""Judging the answer to a multiple-choice question."""

import re
from functools import partial
from string import ascii_uppercase

from frr.prompts.problems import ExpectedAnswer
from frr.scoring.final_answer import final_answer
from frr.scoring.plain_text import bare_answer, comparable, splits, without_markup
from frr.scoring.prose import HEDGE, REASON, last_line, without_lead_in
from frr.scoring.scores import Judgement
from frr.scoring.statements import LONGEST, Reading, Statement, Strength

LETTERS = ascii_uppercase
"""The letters of the options, in order."""
_NAME = r"(?i:option|choice|letter|选项) ?"
_LETTER = re.compile(
    rf"[_\"]*(?:{_NAME})?(?:[(\[]?([A-Za-z])[)\]]|([A-Z])(?![A-Za-z\d']|-\w)|([a-z])\.?$)[_\"]*"
)
_IS_RIGHT = re.compile(
    r" (?:is (?:the )?(?:correct|right|best|better|answer)|fits)\b", re.IGNORECASE
)
_ENDS_LETTER = re.compile(
    rf"$|[.,:;!\u2014]| [^\w&/+]| and I\b| ?{REASON}|选项|です|입니다", re.IGNORECASE
)
_SECOND_LETTER = re.compile(
    rf"(?:{HEDGE}|\band\b|[&/和])\W*(?:maybe |possibly |also )?"
    rf"(?:{_NAME})?\(?[A-Z]\b(?! [a-z]{{2}})"
    r"|^, ?\(?[A-Z]\b(?! [a-z])"
)
_REJECTS = re.compile(r"\b(?:wrong|incorrect|not|no|out|eliminated)\b|n't", re.IGNORECASE)
_LETTERED_LINE = re.compile(rf"^[-* ]{{0,9}}(?:{_NAME})?\(?([A-Z])\**[.):]\** +\S", re.MULTILINE)


def judge_choice(expected: ExpectedAnswer, response: str) -> Judgement:
    """Judge whether an answer names one of the right options."""
    found = final_answer(response, partial(_read_choice, expected))
    if found.value is None:
        return found.unparsed()
    is_right = found.value in right_letters(expected)
    return Judgement(outcome="correct" if is_right else "wrong", plan=found.value)


def right_letters(expected: ExpectedAnswer) -> tuple[str, ...]:
    """Return the letters of the right options, or () unless each accepted answer names just one."""
    if expected.letters:
        return expected.letters
    named = [_named_by_key(answer, expected.choices) for answer in expected.accepted]
    return tuple(one[0] for one in named) if all(len(one) == 1 for one in named) else ()


def check_key(expected: ExpectedAnswer, must_be_option: bool) -> None:
    """Raise a ValueError if a right answer could be two options, or must be one and is not."""
    if expected.letters or not (expected.choices or must_be_option):
        return
    for answer in expected.accepted:
        named = _named_by_key(answer, expected.choices)
        if len(named) > 1:
            raise ValueError(
                f"answer {answer!r} could be option {' or '.join(named)}. In the column that "
                f"`columns.answer` names, give its letter in brackets, such as ({named[0]})."
            )
        if must_be_option and not named:
            # An index is not enough: some data sets count their options from 0, and some from 1.
            raise ValueError(f"answer {answer!r} must be an option's letter or text")


def _named_by_key(answer: str, choices: tuple[str, ...]) -> list[str]:
    """Return the options that a right answer names. With no list of them, "B. tin" names B."""
    named = _named_by(answer, choices)
    return named if named or choices else _named_at_start(without_markup(answer), choices)


def _named_by(text: str, choices: tuple[str, ...]) -> list[str]:
    """Return the letter of each option that the whole text names, by its words or its letter."""
    said, by_words = without_markup(text), _with_words(text, choices)
    letter, rest = _leading_letter(said, choices)
    if letter is None:
        return by_words
    if words := rest.lstrip(".:,- "):
        is_label = letter in _with_words(words, choices)
        return sorted({letter, *by_words}) if is_label else by_words
    alone = said.strip('."')
    if len(alone) > 1:  # "(A)" and "option A" can only be letters.
        return [letter]
    as_text = [LETTERS[n] for n, one in enumerate(choices) if bare_answer(one) == alone]
    # Options are lettered in capitals, so a small letter is sooner an option's text.
    return as_text if as_text and alone.islower() else sorted({letter, *as_text})


def _with_words(text: str, choices: tuple[str, ...]) -> list[str]:
    """Return the letters of the options with this text. Capitals count only to tell two apart."""
    for form in (bare_answer, comparable):
        wanted = form(text)
        if letters := [LETTERS[n] for n, one in enumerate(choices) if form(one) == wanted]:
            return letters
    return []


def _leading_letter(said: str, choices: tuple[str, ...]) -> tuple[str | None, str]:
    """Return the option's letter that a text starts with, if any, and the text after it."""
    found = _LETTER.match(said)
    letter = found[found.lastindex or 0].upper() if found else None
    if found and letter and letter in LETTERS[: len(choices) or None]:
        return letter, said[found.end() :]
    return None, said


def _read_choice(expected: ExpectedAnswer, statement: Statement) -> Reading[str] | None:
    """Read the one option that a statement starts with."""
    text, choices = statement.text, expected.choices
    if statement.strength is Strength.UNSTATED:
        text = last_line(text)[:LONGEST]
        is_review = len(set(_LETTERED_LINE.findall(statement.text))) > 1
        if is_review and _LETTERED_LINE.match(text):
            return None
    said = without_markup(text).removeprefix("- ")
    named = _named_by(said, choices) or _named_by(without_lead_in(said), choices)
    if not named and comparable(said) in map(comparable, expected.accepted):
        named = list(right_letters(expected)[:1])  # The right option, in the clean wording.
    if not named and statement.strength is not Strength.HINT:
        named = _named_at_start(without_lead_in(said), choices)
        first_sentence = re.split(rf"(?<=\w\w)\. |{REASON}|, not ", said)[0]
        if statement.strength is Strength.UNSTATED and _REJECTS.search(first_sentence):
            return None
    if not named:
        return None
    return Reading(named[0], is_direct=True) if len(named) == 1 else Reading(None)


def _named_at_start(said: str, choices: tuple[str, ...]) -> list[str]:
    """Return the options that a text offers before it goes on to its reasons."""
    cuts = splits(said)
    if approval := _IS_RIGHT.search(said):
        cuts.append((said[: approval.start()], ""))
    letter, after_letter = _leading_letter(said, choices)
    for answer, rest in sorted(cuts, key=lambda cut: -len(cut[0])):
        is_only_letter = letter is not None and len(answer) <= len(said) - len(after_letter)
        if is_only_letter and _starts_like_an_option(said, choices):
            return []
        if named := _named_by(answer, choices):
            return sorted({*named, *_also_offered(rest, choices)})
    if letter is None or _starts_like_an_option(said, choices):
        return []
    is_bracketed = said[: len(said) - len(after_letter)].endswith((")", "]"))
    if (
        is_bracketed
        or _ENDS_LETTER.match(after_letter)
        or _SECOND_LETTER.match(after_letter.strip())
    ):
        return sorted({letter, *_also_offered(after_letter, choices)})
    return []


def _starts_like_an_option(said: str, choices: tuple[str, ...]) -> bool:
    """Whether a text's first two words are an option's, as those of "E. coli grows" may be."""
    start = re.findall(r"\w+", said.casefold())[:2]
    starts = (re.findall(r"\w+", without_markup(one).casefold())[:2] for one in choices)
    return len(start) == 2 and start in starts


def _also_offered(rest: str, choices: tuple[str, ...]) -> list[str]:
    """Return any further option that the words straight after an answer offer."""
    clause = re.split(rf"(?<=\w\w)\. |{REASON}", rest)[0]
    if second := _SECOND_LETTER.search(clause):
        return [second[0][-1]]
    words = re.sub(rf"^\W*(?:{HEDGE}\W*|and\b)*", "", clause).rstrip(").")
    if len(words.strip()) == 1 and not clause.startswith(" ("):
        return []
    starts = [words, *(answer for answer, _ in splits(words)[:1])]
    return [
        letter for one in starts for letter in _with_words(one, choices) or _named_by(one, choices)
    ]
