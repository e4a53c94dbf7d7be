"""Reading a user's file of prompts and answers."""

import random
import re
import unicodedata
from pathlib import Path
from typing import Any

from frr.base import Record, derive_seed
from frr.errors import InputError
from frr.families.prompts.wording import Question
from frr.inputs.records import field, read_user_records
from frr.scoring.questions import LETTERS, ExpectedAnswer, Scoring, plain_answer
from frr.scoring.wrong_answers import CORRUPTIONS


class Columns(Record):
    """What the file calls each column. In JSON, `a.b` reaches into an object."""

    prompt: str = "prompt"
    answer: str = "answer"
    choices: str | tuple[str, ...] = ()
    """A column for each option, or one that holds a JSON list. frr adds them to the prompt."""


def read_questions(path: Path, columns: Columns, scoring: Scoring) -> list[Question]:
    questions: dict[tuple[str, ...], Question] = {}
    for place, record in read_user_records(path, path.suffix.lower(), [columns.prompt]):
        try:
            question = _question(place, record, columns, scoring)
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from error
        # A repeat could be both held out and used for vectors.
        first = questions.setdefault((question.text, *question.choices), question)
        if first is not question:
            raise InputError(f"{path}, {place}: it has the same prompt as {first.place}")
    if not questions:
        raise InputError(f"{path} has no prompt")
    return list(questions.values())


def with_rivals(questions: list[Question], scoring: Scoring) -> list[Question]:
    """Each with a few wrong answers: its other options, or the answers to other prompts."""
    problems = [one.problem for one in questions if isinstance(one.problem, ExpectedAnswer)]
    others = sorted({answer for problem in problems for answer in problem.accepted[:1]})

    def rivalled(question: Question) -> Question:
        if not isinstance(problem := question.problem, ExpectedAnswer):
            return question
        letters = scoring.method == "choice" and problem.choices
        pool = list(LETTERS[: len(problem.choices)]) if letters else others
        drawn = random.Random(derive_seed(question.text)).sample(pool, min(len(pool), 8))
        right = set(map(plain_answer, problem.accepted))
        rivals = tuple(one for one in drawn if plain_answer(one) not in right)[:CORRUPTIONS]
        return question.model_copy(
            update={"problem": problem.model_copy(update={"rivals": rivals})}
        )

    return list(map(rivalled, questions))


def _question(place: str, record: dict[str, Any], columns: Columns, scoring: Scoring) -> Question:
    text, answer = field(record, columns.prompt), field(record, columns.answer)
    has = f"It has {', '.join(record)}, and `columns` says which to read."
    if not (isinstance(text, str) and text.strip()):
        raise ValueError(f"it has no text in `{columns.prompt}`. {has}")
    if answer is None and scoring.method != "function":
        raise ValueError(f"it has no `{columns.answer}`. {has}")
    if text.strip(" :").casefold() in ("total", "sum", "grand total"):
        raise ValueError("it is a spreadsheet's total, and no prompt. Remove it.")
    # A spreadsheet in much of the world writes an eighth as 0,125.
    in_table = place.startswith("row") and scoring.method == "numeric"
    if in_table and re.fullmatch(r"-?\d{1,3},\d{3}", answer):
        raise ValueError(f"{answer} could be a decimal or thousands. Write it with no comma.")
    choices = _choices(record, columns.choices)
    problem = scoring.expecting(answer, choices, record)
    return Question(place=place, text=_as_typed(text), choices=choices, problem=problem)


def _choices(record: dict[str, Any], columns: str | tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(columns, str):
        if not isinstance(given := field(record, columns), list):
            raise ValueError(
                f"`{columns}` must be a JSON list. In a CSV, give each its own column."
            )
    else:
        given = [field(record, column) for column in columns]
        while given and given[-1] is None:  # Some prompts have fewer options.
            given.pop()
    if None in given or (columns and not 2 <= len(given) <= len(LETTERS)):
        raise ValueError(f"it needs 2 to {len(LETTERS)} options, with no gap")
    return tuple(_as_typed(str(option)) for option in given)


def _as_typed(text: str) -> str:
    """Web pages and macOS leave differences that no one sees, but that change the tokens."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()
