"""The answer that is forced at a cut: the thinking is ended there, and the answers are compared."""

from frr.prompts.choices import MultipleChoice
from frr.prompts.problems import ExpectedAnswer
from frr.prompts.records import Prompt, Task
from frr.scoring.choice import LETTERS
from frr.scoring.wrong_answers import corrupted_answers


def forced_choice(task: Task, prompt: Prompt, thinking_tag: str | None) -> list[MultipleChoice]:
    """Return a puzzle as a choice among its options, or else among its answer and a few wrong ones.

    The list is empty if the puzzle has no reference answer, or no wrong one.
    """
    problem, lead = prompt.problem, task.lead_in(thinking_tag)
    if isinstance(problem, ExpectedAnswer) and problem.letters:
        before, _, after = prompt.reference.partition(problem.reference)
        letters = LETTERS[: len(problem.choices)]
        options = tuple(before + letter + after for letter in letters)
        right = tuple(map(letters.index, problem.letters))
    else:
        wrong = corrupted_answers(task, prompt) if prompt.reference else []
        options, right = (prompt.reference, *wrong), (0,)
    has_wrong = len(options) > len(right)
    return [MultipleChoice(lead=lead, options=options, right=right)] if has_wrong else []
