"""Reading a user's file of prompts and answers."""

import random
import unicodedata
from pathlib import Path
from typing import Any

from frr.base import Record, derive_seed
from frr.errors import InputError
from frr.families.prompts.wording import Question
from frr.inputs.records import field, read_user_records
from frr.prompts.problems import ExpectedAnswer, accepted_answers
from frr.scoring.choice import LETTERS, right_letters
from frr.scoring.numbers import near_misses, parse_number
from frr.scoring.plain_text import plain_answer
from frr.scoring.wrong_answers import CORRUPTIONS


class Columns(Record):
    """The names of the columns in the user's file. In JSON, `a.b` reaches into an object."""

    prompt: str = "prompt"
    answer: str = "answer"
    choices: str | tuple[str, ...] = ()
    """One column for each option, or one that holds a JSON list. frr adds them to the prompt."""


def count_records(path: Path, columns: Columns) -> int:
    """Return how many records a user's file has."""
    return len(read_user_records(path, path.suffix.lower(), [columns.prompt]))


def read_questions(path: Path, columns: Columns) -> list[Question]:
    """Read the prompts of a user's file in order. Raise an InputError if a prompt repeats."""
    questions: dict[tuple[str, ...], Question] = {}
    records = read_user_records(path, path.suffix.lower(), [columns.prompt])
    _check_has_columns(path, [record for _, record in records], columns)
    for place, record in records:
        try:
            question = _question(place, record, columns)
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from error
        # A repeated prompt could be both held out and used for vectors.
        first = questions.setdefault((question.text, *question.choices), question)
        if first is not question:
            raise InputError(f"{path}, {place}: the prompt repeats {first.place}. Remove one.")
    if not questions:
        raise InputError(f"{path} has no prompt")
    return list(questions.values())


def _check_has_columns(path: Path, records: list[dict[str, Any]], columns: Columns) -> None:
    """Refuse a column that no record has. A mistyped last option would otherwise be dropped."""
    choices = [columns.choices] if isinstance(columns.choices, str) else columns.choices
    for setting, name in [("prompt", columns.prompt), *(("choices", one) for one in choices)]:
        try:
            is_absent = bool(records) and all(field(record, name) is None for record in records)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if is_absent:
            found = ", ".join(dict.fromkeys(f"`{key}`" for record in records for key in record))
            raise InputError(
                f"{path} has no `{name}`. Its columns are {found}. Set `columns.{setting}`."
            )


def with_rivals(questions: list[Question]) -> list[Question]:
    """Give each question a few wrong answers: other options, near numbers or others' answers."""
    all_answers = sorted({question.problem.reference for question in questions} - {""})
    completed = []
    for question in questions:
        problem = question.problem
        number = parse_number(problem.reference)
        if number is not None:
            candidates = near_misses(number)
        else:
            pool = list(LETTERS[: len(problem.choices)]) if problem.letters else all_answers
            candidates = random.Random(derive_seed(question.text)).sample(pool, min(len(pool), 8))
        right = set(map(plain_answer, problem.letters or problem.accepted))
        rivals = tuple(one for one in candidates if plain_answer(one) not in right)[:CORRUPTIONS]
        problem = problem.model_copy(update={"rivals": rivals})
        completed.append(question.model_copy(update={"problem": problem}))
    return completed


def _question(place: str, record: dict[str, Any], columns: Columns) -> Question:
    text = field(record, columns.prompt)
    if not (isinstance(text, str) and text.strip()):
        raise ValueError(missing_column(columns.prompt, record, "prompt"))
    if text.strip(" :").casefold() in ("total", "sum", "grand total"):
        raise ValueError("the row is a spreadsheet's total, not a prompt. Remove it.")
    choices = _choices(record, columns.choices)
    accepted = accepted_answers(field(record, columns.answer))
    problem = ExpectedAnswer(accepted=accepted, choices=choices, row=record)
    if choices:
        problem = problem.model_copy(update={"letters": right_letters(problem)})
    return Question(place=place, text=_as_typed(text), choices=choices, problem=problem)


def missing_column(name: str, record: dict[str, Any], setting: str = "answer") -> str:
    """Return the error message for a record that lacks the column which a setting names."""
    found = ", ".join(record)
    return f"the record has no `{name}`, only {found}. Fill it in, or set `columns.{setting}`."


def _choices(record: dict[str, Any], columns: str | tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(columns, str):
        given = field(record, columns)
        if not isinstance(given, list):
            raise ValueError(f"`{columns}` must be a JSON list. In a CSV, use a column per option.")
    else:
        given = [field(record, column) for column in columns]
        while given and given[-1] is None:  # Some prompts have fewer options.
            given.pop()
    if None in given or (columns and not 2 <= len(given) <= len(LETTERS)):
        raise ValueError(f"a prompt needs 2 to {len(LETTERS)} options, with no gap")
    return tuple(_as_typed(str(option)).lstrip() for option in given)


def _as_typed(text: str) -> str:
    """Undo the invisible differences that web pages and macOS leave, which change the tokens.

    The first line keeps its indentation, unless that is one stray space before a single line.
    """
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ").rstrip()
    words = text.lstrip()
    indentation = text.removesuffix(words).rpartition("\n")[2]
    return words if indentation == " " and "\n" not in words else indentation + words
