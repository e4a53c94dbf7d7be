"""Writing a text that is only read in a naming, and the questions that are asked about it."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Template

from frr.base import CLEAN, Concept, Record, derive_seed
from frr.families.prompts.wording import Question, QuestionSet
from frr.namings.markup import markup_test
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.choices import WORD, MultipleChoice, word_questions
from frr.prompts.order import ListOrder
from frr.prompts.problems import ExpectedAnswer
from frr.prompts.records import Prompt, Task
from frr.prompts.templates import check_frame, check_unused, fill
from frr.scoring.choice import LETTERS

NO_ANSWER = ExpectedAnswer(accepted=())
"""The problem of a text, to which no response is ever judged."""


class Text(Question):
    """One record of the user's file, in the clean words."""

    question: str
    """The line between the text and the options of its own answer, if it has one."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (
            self.text,
            *self.choices,
            *((self.question, self.problem.reference) if self.problem.accepted else ()),
        )


class TextSet(Record):
    """The `PuzzleSet` of a family of a user's own texts."""

    words: QuestionSet
    """The concepts, which are renamed as in a user's own prompts."""
    preamble: str
    question: str
    answers: dict[str, str]
    placebo: bool

    @property
    def named(self) -> tuple[Concept, ...]:
        return self.words.named

    def task(self, family: str, naming: Naming) -> Task:
        task = self.words.task(family, naming)
        questions = word_questions(task.naming, self.answers, self.question)
        return task.model_copy(update={"preamble": self.preamble, "questions": questions})

    def prompt(self, naming: Naming, template: Template, puzzle: Text, order: ListOrder) -> Prompt:
        naming = self.words.completed(naming)
        text = self.words.say(naming, puzzle.text)
        if self.placebo and naming.name != CLEAN:
            text = self._dealt_anew(naming, puzzle.text, order.puzzle)
        return Prompt(
            puzzle=order.puzzle,
            text=fill(template, text=text),
            reference="",
            problem=NO_ANSWER,
            questions=self._own_question(naming, puzzle),
        )

    def _own_question(self, naming: Naming, puzzle: Text) -> tuple[MultipleChoice, ...]:
        """Return a record's question. With no `choices`, its wrong options are its rivals."""
        problem = puzzle.problem
        if not problem.accepted:
            return ()
        options = puzzle.choices or (problem.reference, *problem.rivals)
        question = MultipleChoice(
            lead="\n" + self.words.say(naming, puzzle.question),
            options=tuple(f" {self.words.say(naming, option)}" for option in options),
            right=tuple(map(LETTERS.index, problem.letters)) or (0,),
        )
        return (question,)

    def _dealt_anew(self, naming: Naming, text: str, puzzle: int) -> str:
        """Return the text in a naming whose words are dealt to the roles anew at each use."""
        clean, is_markup = self.words.clean, markup_test(text)
        found = [
            (concept, start)
            for concept, start, end in clean.find(text)
            if not is_markup(start, end)
        ]
        kind_of = {concept.name: concept.kind for concept in self.named}
        roles = [concept for concept, _ in found]
        dealt = _deal(roles, kind_of, random.Random(derive_seed(naming.name, puzzle)))
        word_at = {start: concept for (_, start), concept in zip(found, dealt, strict=True)}
        return rewrite(text, clean, naming, is_markup, fix_articles=True, word_at=word_at)

    def check(self, naming: Naming, clean: Naming | None, template: Template, puzzle: Any) -> None:
        naming.check_covers(self.named)
        if naming.name == CLEAN:
            return
        naming = self.words.completed(naming)
        self.words.check_texts(naming, puzzle)
        check_unused(naming, "\n".join(self.answers.values()), "`answers`")
        frame = [self.preamble, fill(template, text="#"), self.question.replace(WORD, "#")]
        check_frame(naming, self.words.clean, "\n".join(frame))


def _deal(roles: Sequence[str], kind_of: Mapping[str, str], rng: random.Random) -> list[str]:
    """Return whose word stands at each mention of these roles.

    The first uses of all concepts of a kind trade their words, then the second uses, and so on. So
    every word keeps its count, and about its places.
    """
    used: Counter[str] = Counter()
    rounds: dict[tuple[str, int], list[int]] = {}
    for index, role in enumerate(roles):
        used[role] += 1
        rounds.setdefault((kind_of[role], used[role]), []).append(index)
    dealt = list(roles)
    for indices in rounds.values():
        for index, giver in zip(indices, rng.sample(indices, len(indices)), strict=True):
            dealt[index] = roles[giver]
    return dealt
