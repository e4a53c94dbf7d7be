"""A family's scoring settings, and the judge that applies them to a response.

Only the score stages and the checks before a run import this module. So a changed judge reaches
a model job only through the traces that it selects.
"""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from frr.base import Record
from frr.inputs.traces.thinking import split_response
from frr.prompts.problems import AnyProblem, ExpectedAnswer, ExpectedNumber
from frr.prompts.records import Task
from frr.scoring.choice import check_key, judge_choice
from frr.scoring.exact import judge_exact
from frr.scoring.final_answer import SHOWN, states_an_answer
from frr.scoring.function import JudgingFunction
from frr.scoring.numbers import expected_number, judge_number
from frr.scoring.plain_text import plain_answer
from frr.scoring.plans.steps import StepReader
from frr.scoring.plans.validity import judge_plan
from frr.scoring.prose import last_line
from frr.scoring.scores import Judgement


class ScoringSettings(Record):
    """How the answers to a user's own prompts are judged. Other families have the defaults."""

    scoring: Literal["exact", "numeric", "choice", "pattern", "function", "column"] = "exact"
    """How an answer is judged. `column` takes the `correct` field of imported traces."""
    pattern: str | None = None
    """A regular expression that finds the answer: the first group of its last match."""
    function: Annotated[str, StringConstraints(pattern=r"^.+\.py:\w+$")] | None = None
    """The `file.py:name` of a function of (response, answer, row) that returns True or False."""

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.scoring == "pattern" and not self.pattern:
            raise ValueError("`scoring: pattern` needs a `pattern`")
        if (self.scoring == "function") != bool(self.function) or (self.function and self.pattern):
            raise ValueError("set `function` and `scoring: function` together, without `pattern`")
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise ValueError(f"`pattern` is not a regular expression: {error}") from error
        return self

    def judge_files(self) -> tuple[Path, ...]:
        """Return the files that the user's judging function depends on, if there is one."""
        return JudgingFunction(self.function).sources if self.function else ()


class Judge:
    """Judges responses to the prompts of one family in one naming."""

    def __init__(self, task: Task, settings: ScoringSettings | None = None) -> None:
        self._task = task
        self._settings = settings or ScoringSettings()
        location = self._settings.function
        self._function = JudgingFunction(location) if location else None

    def can_judge(self, problem: AnyProblem) -> bool:
        """Whether the problem has a right answer, or a judging function that needs none."""
        return not isinstance(problem, ExpectedAnswer) or bool(problem.accepted or self._function)

    def check(self, problem: AnyProblem) -> None:
        """Raise a ValueError if the right answer does not suit the way that it is scored."""
        if not isinstance(problem, ExpectedAnswer) or self._function:
            return
        if not (problem.accepted and all(map(plain_answer, problem.accepted))):
            raise ValueError("the prompt has no right answer")
        if self._settings.scoring == "numeric":
            expected_number(*problem.accepted)
        elif self._settings.scoring != "column":
            check_key(problem, must_be_option=self._settings.scoring == "choice")

    def judge(
        self, problem: AnyProblem, response: str, thinking_tag: str | None, truncated: bool
    ) -> Judgement:
        """Judge the part of a response that follows the end of its thinking.

        Args:
            thinking_tag: The tag that ends the thinking, if the model has one.
            truncated: Whether the response was cut off before the model ended it.
        """
        said = split_response(response, thinking_tag, truncated).answer
        if said is None:
            return Judgement(outcome="truncated")
        response = said
        if self._settings.pattern:
            if truncated:  # The pattern might have matched again.
                return Judgement(outcome="truncated")
            matched = _last_match(self._settings.pattern, response)
            if matched is None:
                detail = f"the pattern does not match: {last_line(response)[-SHOWN:]}"
                return Judgement(outcome="unparsed", detail=detail)
            response = f"<answer>{matched}</answer>"
        if isinstance(problem, ExpectedNumber):
            return judge_number(problem, response, truncated)
        if isinstance(problem, ExpectedAnswer):
            return self._judge_text(problem, response, truncated)
        assert self._task.domain is not None
        reader = StepReader(self._task.domain, self._task.naming, problem)
        return judge_plan(reader, response, truncated)

    def _judge_text(self, expected: ExpectedAnswer, answer: str, truncated: bool) -> Judgement:
        if self._settings.scoring == "numeric":
            return judge_number(expected_number(*expected.accepted), answer, truncated)
        if truncated:  # The last line may be cut short, so only complete lines count.
            answer = answer.rpartition("\n")[0]
        if truncated and not states_an_answer(answer):
            return Judgement(outcome="truncated")
        if self._function:
            return self._function.judge(expected, answer)
        if self._settings.scoring == "choice" or expected.letters:
            return judge_choice(expected, answer)
        return judge_exact(expected, answer)


def _last_match(pattern: str, response: str) -> str | None:
    """Return the first group of the pattern's last match, or all of it if it has no group."""
    matches = list(re.finditer(pattern, response))
    if not matches:
        return None
    return matches[-1][1 if matches[-1].re.groups else 0] or ""
