"""Judging an answer that is a number."""

from fractions import Fraction
from typing import Any

from frr.prompts.problems import ExpectedNumber
from frr.prompts.records import STATEMENT
from frr.scoring.final_answer import final_answer
from frr.scoring.numerals import find_numerals, plain_numbers
from frr.scoring.prose import plain_punctuation
from frr.scoring.scores import Judgement, Outcome
from frr.scoring.stated_numbers import read_number


def judge_number(expected: ExpectedNumber, answer: str, truncated: bool) -> Judgement:
    """Judge a numeric answer. Any further problem that the model invents is ignored."""
    own, next_statement, _ = answer.lstrip().removeprefix(STATEMENT).partition(STATEMENT)
    cut_short = truncated and not next_statement
    if cut_short:
        # A number on the last line may have been cut short, unless its box is closed.
        own = own if "\\boxed" in own else own.rpartition("\n")[0]
    found = final_answer(own, read_number)
    if cut_short and not found.is_stated:
        return Judgement(outcome="truncated")
    if found.value is None:
        return found.unparsed()
    outcome: Outcome = "correct" if found.value == expected.answer else "wrong_number"
    return Judgement(outcome=outcome, plan=as_decimal(found.value))


def parse_number(text: str) -> Fraction | None:
    """Return the text's value if it is one number and nothing else, and None otherwise."""
    plain = plain_numbers(plain_punctuation(text)).strip()
    whole = [one for one in find_numerals(plain) if (one.start, one.end) == (0, len(plain))]
    return whole[0].value if whole else None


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
