"""Writing a user's own prompts in a naming."""

from functools import partial
from typing import Any

from jinja2 import Template

from frr.base import CLEAN, Concept, Record
from frr.namings.forms import with_forms_for
from frr.namings.leftovers import check_no_leftovers
from frr.namings.markup import PROMPT_BREAK, markup_test
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.order import ListOrder
from frr.prompts.problems import ExpectedAnswer
from frr.prompts.records import Prompt, Task
from frr.prompts.templates import check_frame, check_unused, fill
from frr.scoring.choice import LETTERS


class Question(Record):
    """One record of the user's file, in the clean words."""

    place: str
    """The record's position in the file, such as "row 3"."""
    text: str
    choices: tuple[str, ...] = ()
    problem: ExpectedAnswer

    @property
    def texts(self) -> tuple[str, ...]:
        """All of the record that is renamed."""
        return self.text, *self.choices


class QuestionSet(Record):
    """The `PuzzleSet` of a family of a user's own prompts."""

    clean: Naming
    named: tuple[Concept, ...]
    meanings: dict[str, str]
    answer_format: str

    def task(self, family: str, naming: Naming) -> Task:
        return Task(
            family=family,
            naming=self.completed(naming),
            concepts=self.named,
            answer_lead=self._answer_lead,
            text_answers=True,
        )

    def prompt(
        self, naming: Naming, template: Template, puzzle: Question, order: ListOrder
    ) -> Prompt:
        naming = self.completed(naming)
        say = partial(self.say, naming)
        meanings = sorted((naming.terms[c].word, say(text)) for c, text in self.meanings.items())
        text = fill(
            template,
            prompt=say(puzzle.text),
            choices=list(zip(LETTERS, map(say, puzzle.choices), strict=False)),
            meanings=[] if naming.name == CLEAN else order.arrange(meanings, "meanings"),
            words={name: term.word for name, term in naming.terms.items()},
        )
        problem = self._problem(naming, puzzle.problem)
        written = self.answer_format.replace("{}", problem.reference)
        reference = written.removeprefix(self._answer_lead) if problem.reference else ""
        return Prompt(puzzle=order.puzzle, text=text, reference=reference, problem=problem)

    @property
    def _answer_lead(self) -> str:
        return self.answer_format.partition("{}")[0].rstrip(" ")

    def check(self, naming: Naming, clean: Naming | None, template: Template, puzzle: Any) -> None:
        """Check the naming against the prompts. `puzzle` is None if all traces are imported."""
        naming.check_covers(self.named)
        if naming.name == CLEAN or puzzle is None:
            return
        naming = self.completed(naming)
        blanks, words = [("#", "#")], dict.fromkeys(naming.terms, "#")
        meanings = blanks if self.meanings else []
        frame = fill(template, prompt="#", choices=blanks, meanings=meanings, words=words)
        check_frame(naming, self.clean, frame + self.answer_format)
        check_no_leftovers(self.clean, frame + self.answer_format, "the template")
        self.check_texts(naming, puzzle)

    def check_texts(self, naming: Naming, puzzle: Question) -> None:
        """Refuse a record that already uses the naming's words, or would keep a clean one."""
        texts = {"`meanings`": tuple(self.meanings.values()), puzzle.place: puzzle.texts}
        for where, parts in texts.items():
            check_unused(naming, PROMPT_BREAK.join(parts), where)
            check_no_leftovers(self.clean, PROMPT_BREAK.join(parts), where)

    def completed(self, naming: Naming) -> Naming:
        """Return the naming with a form for each clean form, so that a plural stays a plural."""
        return naming if naming.name == CLEAN else with_forms_for(self.clean, naming)

    def say(self, naming: Naming, text: str) -> str:
        """Return a text in a naming that `completed` has returned."""
        if naming.name == CLEAN:
            return text
        return rewrite(text, self.clean, naming, keep=markup_test(text), fix_articles=True)

    def _problem(self, naming: Naming, problem: ExpectedAnswer) -> ExpectedAnswer:
        """Put the expected answer into the naming. The clean words remain right answers too."""
        say = partial(self.say, naming)
        update = {
            "accepted": tuple(dict.fromkeys([*map(say, problem.accepted), *problem.accepted])),
            "choices": tuple(map(say, problem.choices)),
            "rivals": problem.rivals if problem.letters else tuple(map(say, problem.rivals)),
        }
        return problem.model_copy(update=update)
