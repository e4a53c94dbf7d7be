"""Wrong answers that are as fluent as the right one, and differ from it in one place."""

import random
from collections.abc import Iterator
from itertools import islice

from frr.prompts.templates import Prompt
from frr.scoring.judge import Task
from frr.scoring.numbers import ExpectedNumber, as_decimal
from frr.scoring.questions import ExpectedAnswer

CORRUPTIONS = 3


def corrupted_answers(task: Task, prompt: Prompt) -> list[str]:
    """A few for one puzzle, each judged wrong. A puzzle has the same ones in every naming."""
    if isinstance(prompt.problem, ExpectedNumber):
        right = prompt.problem.answer
        others = dict.fromkeys([right + 1, right - 1, right * 2, right + 10])
        candidates = [prompt.reference.replace(as_decimal(right), as_decimal(x)) for x in others]
    elif isinstance(prompt.problem, ExpectedAnswer):
        before, _, after = prompt.reference.partition(prompt.problem.accepted[0])
        candidates = [before + rival + after for rival in prompt.problem.rivals]
    else:
        candidates = list(_changed_plans(task, prompt.reference))
        random.Random(prompt.puzzle).shuffle(candidates)

    def is_wrong(answer: str) -> bool:
        verdict = task.judge(prompt.problem, task.answer_lead + answer, None, truncated=False)
        return verdict.outcome not in ("correct", "unparsed")

    return list(islice(filter(is_wrong, dict.fromkeys(candidates)), CORRUPTIONS))


def _changed_plans(task: Task, reference: str) -> Iterator[str]:
    """With two neighbouring steps exchanged, or one step's word that of a like action."""
    *steps, end = reference.split("\n")
    arities = {one.name: one.arity for one in task.concepts if one.kind == "action"}
    for at, step in enumerate(steps):
        before, after = steps[:at], steps[at + 1 :]
        if after:
            yield "\n".join([*before, after[0], step, *after[1:], end])
        for action, start, stop in islice(task.naming.find(step), 1):
            for other in (name for name, arity in arities.items() if arity == arities.get(action)):
                changed = step[:start] + task.naming.terms[other].word + step[stop:]
                yield "\n".join([*before, changed, *after, end])
