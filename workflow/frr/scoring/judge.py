"""Judging a response."""

from pathlib import Path
from typing import Literal, get_args

from frr.base import Concept, Name, Record, added
from frr.namings.naming import Naming
from frr.planning.strips import Domain, Problem, as_pddl, validate
from frr.prompts.templates import STATEMENT, AnyProblem, Prompt
from frr.scoring.numbers import ExpectedNumber, as_decimal, read_number
from frr.scoring.plans.extraction import read_plan
from frr.scoring.plans.steps import StepReader
from frr.scoring.questions import (
    ExpectedAnswer,
    Scoring,
    find_answer,
    plain_answer,
    read_choice,
    read_exact,
)
from frr.storage.records import read_about, read_records

Outcome = Literal[
    "correct", "invalid", "goal_unmet", "wrong_number", "unparsed", "truncated", "wrong"
]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Judgement(Record):
    outcome: Outcome
    plan: str = ""
    """The steps that were read, in clean PDDL names. Otherwise the number or answer."""
    step: int | None = None
    """The step, counted from 1, that does not apply or cannot be read."""
    detail: str = ""


class Task(Record):
    """A family in one naming: all that later stages need to know about it."""

    family: Name
    naming: Naming
    concepts: tuple[Concept, ...]
    answer_lead: str
    """What stands just before a reference answer."""
    domain: Domain | None = None
    """Only planning problems have one."""
    scoring: Scoring | None = added(None)
    """Only a user's own prompts have one."""

    def lead_in(self, thinking_tag: str | None) -> str:
        """The text that ends thinking and opens the answer."""
        return (f"\n{thinking_tag}" if thinking_tag else "") + f"\n\n{self.answer_lead}"

    def guessing(self, problem: AnyProblem) -> float:
        """Return the accuracy of a guess: among the options, or among actions with no object."""
        if isinstance(problem, ExpectedAnswer) and problem.choices:
            return len(problem.accepted) / len(problem.choices)
        if self.domain and not any(action.parameters for action in self.domain.actions.values()):
            return 1 / len(self.domain.actions)
        return 0

    def misfit(self, problem: AnyProblem) -> str | None:
        """Why an imported problem is not one of this family."""
        if not isinstance(problem, Problem):
            return "its problem needs `objects`, `init` and `goal`" if self.domain else None
        if self.domain is None:
            return "its problem needs an `answer`"
        for fact in (*problem.init, *problem.goal):
            known = fact and self.domain.predicates.get(fact[0]) == len(fact) - 1
            if not known or not problem.objects.keys() >= set(fact[1:]):
                return f"{as_pddl([fact])} is not a predicate of the domain with its objects"
        if any(action.types for action in self.domain.actions.values()) and not problem.types:
            return "its problem needs the `types` of its objects"
        return None if problem.goal else "its problem has no goal"

    def judge(
        self, problem: AnyProblem, response: str, thinking_tag: str | None, truncated: bool
    ) -> Judgement:
        """Only what follows the end of thinking counts. Any valid plan is correct."""
        if thinking_tag and thinking_tag in response:
            response = response.partition(thinking_tag)[2]
        elif thinking_tag and truncated:
            return Judgement(outcome="truncated")
        if self.scoring and self.scoring.pattern:
            if truncated:  # The pattern might have matched again.
                return Judgement(outcome="truncated")
            if (matched := self.scoring.by_pattern(response)) is None:
                return Judgement(outcome="unparsed", detail="the pattern does not match")
            response = f"<answer>{matched}</answer>"
        if isinstance(problem, ExpectedNumber):
            return _judge_number(problem, response, truncated)
        if isinstance(problem, ExpectedAnswer):
            assert self.scoring is not None
            return _judge_answer(self.scoring, problem, response, truncated)
        assert self.domain is not None
        return _judge_plan(StepReader(self.domain, self.naming, problem), response, truncated)


def _judge_answer(
    scoring: Scoring, expected: ExpectedAnswer, answer: str, truncated: bool
) -> Judgement:
    if truncated:  # A model that runs on has answered once the line of its answer has ended.
        answer = answer.rpartition("\n")[0]
    found = find_answer(answer)
    if truncated and not found.marked:
        return Judgement(outcome="truncated")
    if scoring.method == "function":
        return Judgement(outcome="correct" if scoring.by_function(answer, expected) else "wrong")
    if scoring.method == "choice":
        read, accepted = read_choice(found.text, expected.choices), expected.accepted
    else:
        read, accepted = (
            read_exact(found.text, expected),
            tuple(map(plain_answer, expected.accepted)),
        )
        # A closing sentence may well hold the right answer among other words.
        if not found.marked and len(read.split()) > max(len(one.split()) for one in accepted) + 1:
            read = None
    if not read:
        detail = f"cannot read: {found.text[:200]}" if found.text else "no answer found"
        return Judgement(outcome="unparsed", detail=detail)
    return Judgement(outcome="correct" if read in accepted else "wrong", plan=read)


def _judge_number(expected: ExpectedNumber, answer: str, truncated: bool) -> Judgement:
    own, invents, _ = answer.lstrip().removeprefix(STATEMENT).partition(STATEMENT)
    if truncated and not invents:
        # A number on the last line may have been cut short, unless its box is closed.
        own = own if "\\boxed" in own else own.rpartition("\n")[0]
    found = read_number(own)
    if truncated and not invents and not found.marked:
        return Judgement(outcome="truncated")
    if found.value is None:
        detail = f"cannot read: {found.text}" if found.text else "no number found"
        return Judgement(outcome="unparsed", detail=detail)
    outcome: Outcome = "correct" if found.value == expected.answer else "wrong_number"
    return Judgement(outcome=outcome, plan=as_decimal(found.value))


def _judge_plan(reader: StepReader, answer: str, truncated: bool) -> Judgement:
    reading = read_plan(answer, reader)
    plan = as_pddl(reading.steps)
    if truncated and not reading.closed:
        return Judgement(outcome="truncated", plan=plan)
    if reading.unread is not None:
        step, detail = len(reading.steps) + 1, f"cannot read: {reading.unread}"
        return Judgement(outcome="unparsed", plan=plan, step=step, detail=detail)
    if not reading.steps:
        return Judgement(outcome="unparsed", detail="no plan found")
    if (failure := validate(reader.domain, reader.problem, reading.steps)) is None:
        return Judgement(outcome="correct", plan=plan)
    return Judgement(
        outcome="goal_unmet" if failure.step is None else "invalid",
        plan=plan,
        step=failure.step,
        detail=f"unmet: {as_pddl(failure.unmet)}",
    )


class ScoredTrace(Judgement):
    puzzle: int
    sample: int = added(0)
    response_tokens: int | None
    """Unknown for an imported trace."""


def correct_traces(scores: list[Path]) -> set[tuple[int, int]]:
    """The (puzzle, sample) of each trace that these files score as correct."""
    scored = (record for path in scores for record in read_records(path, "scores", ScoredTrace))
    return {(record.puzzle, record.sample) for record in scored if record.outcome == "correct"}


def read_prompts(path: Path) -> tuple[Task, list[Prompt]]:
    """A naming's task, and its prompts in order of their puzzle's number, from 0."""
    return read_about(path, "prompts", Task), read_records(path, "prompts", Prompt)
