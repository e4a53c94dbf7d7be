"""A prompt, and the task that all prompts of one family and naming share."""

from pathlib import Path
from statistics import fmean

from frr.base import Concept, Name, Record, added
from frr.namings.naming import Naming
from frr.planning.strips import Domain
from frr.prompts.choices import MultipleChoice
from frr.prompts.problems import AnyProblem, ExpectedAnswer
from frr.storage.records import read_about, read_records

PLAN_START, PLAN_END, STATEMENT = "[PLAN]", "[PLAN END]", "[STATEMENT]"


class Prompt(Record):
    """One puzzle, worded in one naming."""

    puzzle: int
    text: str
    reference: str
    """A correct answer, whose likelihood is an outcome of interventions. It may be empty."""
    problem: AnyProblem
    questions: tuple[MultipleChoice, ...] = added(())
    """The questions about this text alone, in a family that is only read."""


class Task(Record):
    """What later stages need to know about a family in one naming."""

    family: Name
    naming: Naming
    concepts: tuple[Concept, ...]
    answer_lead: str
    """The text that stands just before a reference answer, such as "Answer:"."""
    domain: Domain | None = None
    """The STRIPS domain, if the answers are plans."""
    text_answers: bool = False
    """Whether the answers are a user's own texts, rather than plans or GSM8K numbers."""
    preamble: str | None = added(None)
    """The line before every text of a family that is only read. Other families have None."""
    questions: tuple[MultipleChoice, ...] = added(())
    """The questions about any such text that has none of its own."""

    @property
    def is_read(self) -> bool:
        """Whether a model reads the family's texts, and writes nothing."""
        return self.preamble is not None

    def questions_of(self, prompt: Prompt) -> tuple[MultipleChoice, ...]:
        return prompt.questions or self.questions

    def lead_in(self, thinking_tag: str | None) -> str:
        """Return the text that ends the thinking and opens the answer."""
        return (f"\n{thinking_tag}" if thinking_tag else "") + f"\n\n{self.answer_lead}"

    def guessing(self, prompt: Prompt) -> float:
        """Return the chance accuracy of a guess among options, or among actions with no object."""
        problem = prompt.problem
        if questions := self.questions_of(prompt):
            return fmean(len(one.right) / len(one.options) for one in questions)
        if isinstance(problem, ExpectedAnswer) and problem.choices:
            return len(problem.letters or problem.accepted) / len(problem.choices)
        if self.domain and not any(action.parameters for action in self.domain.actions.values()):
            return 1 / len(self.domain.actions)
        return 0


def read_prompts(path: Path) -> tuple[Task, list[Prompt]]:
    """Read a naming's task and its prompts. A prompt's index is the number of its puzzle."""
    return read_about(path, "prompts", Task), read_records(path, "prompts", Prompt)
