"""A user's own prompts, with their concept words put into a naming."""

from functools import partial
from typing import Any

from jinja2 import Template

from frr.base import CLEAN, Concept, Record
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.order import FIXED_ORDER, ListOrder
from frr.prompts.templates import Prompt, check_frame, check_unused, fill
from frr.scoring.judge import Task
from frr.scoring.numbers import ExpectedNumber, as_decimal
from frr.scoring.questions import LETTERS, ExpectedAnswer, Scoring


class Question(Record):
    """One record of the user's file, in the clean words."""

    place: str
    """Where it stands in the file, such as "row 3"."""
    text: str
    choices: tuple[str, ...] = ()
    problem: ExpectedAnswer | ExpectedNumber


class QuestionSet(Record):
    """What the prompts of such a family share."""

    clean: Naming
    named: tuple[Concept, ...]
    meanings: dict[str, str]
    scoring: Scoring
    answer_format: str

    def task(self, family: str, naming: Naming) -> Task:
        lead = self.answer_format.partition("{}")[0].rstrip(" ")
        return Task(
            family=family,
            naming=naming,
            concepts=self.named,
            answer_lead=lead,
            scoring=self.scoring,
        )

    def prompt(
        self,
        naming: Naming,
        template: Template,
        number: int,
        puzzle: Question,
        order: ListOrder = FIXED_ORDER,
    ) -> Prompt:
        say = partial(self._say, naming)
        meanings = sorted((naming.terms[c].word, say(text)) for c, text in self.meanings.items())
        text = fill(
            template,
            prompt=say(puzzle.text),
            choices=list(zip(LETTERS, map(say, puzzle.choices), strict=False)),
            meanings=[] if naming.name == CLEAN else order.arrange(meanings, "meanings"),
            words={name: term.word for name, term in naming.terms.items()},
        )
        problem = self._problem(naming, puzzle.problem)
        reference = self.reference(naming, problem)
        return Prompt(puzzle=number, text=text, reference=reference, problem=problem)

    def reference(self, naming: Naming, problem: ExpectedAnswer | ExpectedNumber) -> str:
        """Empty if the user's pattern or function does not take an answer in `answer_format`."""
        right = (
            (as_decimal(problem.answer),)
            if isinstance(problem, ExpectedNumber)
            else problem.accepted
        )
        task, said = self.task("any", naming), self.answer_format.replace("{}", "".join(right[:1]))
        users_own = self.scoring.pattern or self.scoring.function
        if not right or (users_own and task.judge(problem, said, None, False).outcome != "correct"):
            return ""
        return said.removeprefix(task.answer_lead)

    def check(self, naming: Naming, clean: Naming | None, template: Template, puzzle: Any) -> None:
        """`puzzle` is None where the family has only imported traces."""
        naming.check_covers(self.named)
        if naming.name == CLEAN or puzzle is None:
            return
        blanks, words = [("#", "#")], dict.fromkeys(naming.terms, "#")
        frame = fill(template, prompt="#", choices=blanks, meanings=blanks, words=words)
        check_frame(naming, self.clean, frame + self.answer_format)
        check_unused(naming, "\n".join(self.meanings.values()), "`meanings`")
        check_unused(naming, "\n".join([puzzle.text, *puzzle.choices]), puzzle.place)

    def _say(self, naming: Naming, text: str) -> str:
        return (
            text if naming.name == CLEAN else rewrite(text, self.clean, naming, fix_articles=True)
        )

    def _problem(
        self, naming: Naming, problem: ExpectedAnswer | ExpectedNumber
    ) -> ExpectedAnswer | ExpectedNumber:
        """An answer is right in the naming's words, and also in the clean ones."""
        if isinstance(problem, ExpectedNumber):
            return problem
        say = partial(self._say, naming)
        update = {
            "accepted": tuple(dict.fromkeys([*map(say, problem.accepted), *problem.accepted])),
            "choices": tuple(map(say, problem.choices)),
            "rivals": tuple(map(say, problem.rivals)),
        }
        return problem.model_copy(update=update)
