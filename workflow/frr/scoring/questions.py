"""Judging the answer to a user's own prompt: as a text, as a choice, or by the user's function."""

import re
import runpy
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Literal, NamedTuple

from frr.base import Record
from frr.errors import InputError
from frr.namings.typography import plain_typography
from frr.scoring.marks import ANNOUNCED, last_marked
from frr.scoring.numbers import ExpectedNumber, parse_number
from frr.scoring.outline import undecorated

Method = Literal["exact", "numeric", "choice", "pattern", "function", "column"]
LETTERS = ascii_uppercase
"""Of the options of a choice."""
_LETTER = re.compile(r"(?:(?i:option|choice) )?\(?([A-Z])(?:[).:]|,? (?:-|\(|because|since)|$)")


class ExpectedAnswer(Record):
    """What counts as a right answer to a user's own prompt."""

    accepted: tuple[str, ...]
    """For a choice, its letter."""
    choices: tuple[str, ...] = ()
    """The text of each option, where frr knows them."""
    rivals: tuple[str, ...] = ()
    """Wrong answers, for the `margin` outcome."""
    row: dict[str, Any] = {}
    """All of the prompt's record, for the user's function."""


class Found(NamedTuple):
    """An answer as it was read."""

    text: str
    marked: bool
    """Whether the response says that this is its answer."""


class Scoring(Record):
    """How a family of the user's own prompts is judged."""

    method: Method
    pattern: str | None = None
    function: str | None = None

    def expecting(
        self, given: Any, choices: tuple[str, ...] = (), row: dict[str, Any] | None = None
    ) -> ExpectedAnswer | ExpectedNumber:
        """From the right answer as a user's file gives it. A list holds several right ones."""
        answers = given if isinstance(given, list) else [] if given is None else [given]
        texts = tuple(str(one).strip() for one in answers)
        if self.method == "function":
            return ExpectedAnswer(accepted=texts, choices=choices, row=row or {})
        if not (texts and all(map(plain_answer, texts))):
            raise ValueError("it has no right answer")
        if self.method == "numeric":
            return expecting_number(texts[0] if len(texts) == 1 else given)
        if self.method == "choice":
            texts = tuple(_right_letter(text, choices) for text in texts)
        return ExpectedAnswer(accepted=texts, choices=choices)

    def by_pattern(self, response: str) -> str | None:
        """The last match's first group, or all of it if the pattern has none."""
        assert self.pattern is not None
        matches = list(re.finditer(self.pattern, response))
        return (matches[-1][min(1, matches[-1].re.groups)] or "") if matches else None

    def by_function(self, response: str, expected: ExpectedAnswer) -> bool:
        assert self.function is not None
        right = expected.accepted[0] if expected.accepted else None
        try:
            verdict = load_function(self.function)(response, right, expected.row)
        except Exception as error:
            raise InputError(f"{self.function} raised {type(error).__name__}: {error}") from error
        if verdict not in (True, False):
            raise InputError(f"{self.function} must return True or False, and gave {verdict!r}")
        return bool(verdict)


def expecting_number(given: Any) -> ExpectedNumber:
    """A worked solution may end in `#### number`."""
    if (number := parse_number(str(given).rpartition("####")[2])) is None:
        raise ValueError(f"its answer, {given!r}, is not a number")
    return ExpectedNumber(answer=number)


@cache
def load_function(location: str) -> Callable[..., Any]:
    """From `file.py:name`. The file is run."""
    file, _, name = location.rpartition(":")
    if not Path(file).is_file():
        raise InputError(f"there is no file {file}")
    try:
        function: Callable[..., Any] | None = runpy.run_path(file).get(name)
    except Exception as error:
        raise InputError(f"{file} cannot be run: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{file} has no function called {name}")
    return function


def find_answer(response: str) -> Found:
    """The last marked answer, else the last announced one, else the last line."""
    if marked := last_marked(response):
        return Found(marked.text, True)
    if announced := ANNOUNCED.findall(response):
        return Found(announced[-1].strip(), True)
    return Found(response.strip().rpartition("\n")[2], False)


def plain_answer(text: str) -> str:
    """Without what makes no difference to an exact answer, such as capitals and a full stop."""
    text = unicodedata.normalize("NFKC", text)
    text = undecorated(plain_typography(text)).strip(" \"'").rstrip(".!").strip(" \"'") or text
    return re.sub(r"^(?:the|an?) (?=\w\w)", "", text.strip().casefold())


def read_exact(text: str, expected: ExpectedAnswer) -> str:
    """The answer in a text that may go on to give reasons."""
    whole = plain_answer(text)
    first = plain_answer(re.split(r"\.\s|,?\s(?:because|since)\b|\s\((?!or\b)", text)[0])
    return whole if whole in map(plain_answer, expected.accepted) else first


def read_choice(text: str, choices: tuple[str, ...]) -> str | None:
    """The letter of the one option that the text names, by that letter or by its words."""
    said = undecorated(plain_typography(text))
    letters = LETTERS[: len(choices) or None]
    found = _LETTER.match(said.upper() if len(said.strip("().")) == 1 else said)
    if found and found[1] in letters:
        hedges = re.match(r"\W*(?:or|and) \(?[A-Z]\b", said[found.end() :])
        return None if hedges else found[1]
    named = [LETTERS[n] for n, one in enumerate(choices) if plain_answer(one) == plain_answer(said)]
    return named[0] if len(named) == 1 else None


def _right_letter(answer: str, choices: tuple[str, ...]) -> str:
    if (letter := read_choice(answer, choices)) is None:
        # Some data sets count their options from 0, and some from 1.
        raise ValueError(f"its answer, {answer!r}, must be an option's letter or text")
    return letter
