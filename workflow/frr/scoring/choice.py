"""Judging the answer to a multiple-choice question."""

import re
from string import ascii_uppercase

from frr.namings.typography import plain_typography
from frr.prompts.problems import ExpectedAnswer
from frr.scoring.exact import plain_answer
from frr.scoring.marks import FoundAnswer, unreadable
from frr.scoring.outline import undecorated
from frr.scoring.scores import Judgement

LETTERS = ascii_uppercase
"""The letters of the options, in order."""
_LETTER = re.compile(r"(?:(?i:option|choice) )?\(?([A-Z])(?:[).:]|,? (?:-|\(|because|since)|$)")


def read_choice(text: str, choices: tuple[str, ...]) -> str | None:
    """Return the letter of the one option that the text names by letter or in words, or None."""
    said = undecorated(plain_typography(text))
    letters = LETTERS[: len(choices) or None]
    found = _LETTER.match(said.upper() if len(said.strip("().")) == 1 else said)
    if found and found[1] in letters:
        hedges = re.match(r"\W*(?:or|and) \(?[A-Z]\b", said[found.end() :])
        return None if hedges else found[1]
    named = [LETTERS[n] for n, one in enumerate(choices) if plain_answer(one) == plain_answer(said)]
    return named[0] if len(named) == 1 else None


def judge_choice(expected: ExpectedAnswer, found: FoundAnswer) -> Judgement:
    """Judge whether an answer names one of the right options."""
    letter = read_choice(found.text, expected.choices)
    if letter is None:
        return unreadable(found)
    is_right = letter in right_letters(expected)
    return Judgement(outcome="correct" if is_right else "wrong", plan=letter)


def right_letters(expected: ExpectedAnswer) -> tuple[str, ...]:
    """Return the letters of the right options, or () if some accepted answer names no option."""
    named = [read_choice(answer, expected.choices) or "" for answer in expected.accepted]
    return expected.letters or (tuple(named) if all(named) else ())
