"""Wrong answers that are as fluent as the right one, and differ from it in one place."""

import random
from collections.abc import Iterator
from itertools import islice

from frr.prompts.problems import ExpectedAnswer, ExpectedNumber
from frr.prompts.records import Prompt, Task
from frr.scoring.numbers import as_decimal, near_misses
from frr.scoring.plans.steps import StepReader
from frr.scoring.plans.validity import judge_plan

CORRUPTIONS = 3


def corrupted_answers(task: Task, prompt: Prompt) -> list[str]:
    """Return a few wrong answers to a prompt. A puzzle has the same ones in every naming."""
    problem, reference = prompt.problem, prompt.reference
    if isinstance(problem, ExpectedNumber):
        right = as_decimal(problem.answer)
        wrong = [reference.replace(right, other) for other in near_misses(problem.answer)]
        return wrong[:CORRUPTIONS]
    if isinstance(problem, ExpectedAnswer):
        before, _, after = reference.partition(problem.reference)
        return [before + rival + after for rival in problem.rivals]
    assert task.domain is not None
    reader = StepReader(task.domain, task.naming, problem)
    candidates = list(_changed_plans(task, reference))
    random.Random(prompt.puzzle).shuffle(candidates)

    def is_wrong(plan: str) -> bool:
        outcome = judge_plan(reader, task.answer_lead + plan, truncated=False).outcome
        return outcome not in ("correct", "unparsed")

    return list(islice(filter(is_wrong, dict.fromkeys(candidates)), CORRUPTIONS))


def _changed_plans(task: Task, reference: str) -> Iterator[str]:
    """Yield plans with two adjacent steps swapped, or one action replaced by one of equal arity."""
    *steps, end = reference.split("\n")
    arities = {one.name: one.arity for one in task.concepts if one.kind == "action"}
    for at, step in enumerate(steps):
        before, after = steps[:at], steps[at + 1 :]
        if after:
            yield "\n".join([*before, after[0], step, *after[1:], end])
        for action, start, stop in islice(task.naming.find(step), 1):
            for other, arity in arities.items():
                if arity == arities.get(action):
                    changed = step[:start] + task.naming.terms[other].word + step[stop:]
                    yield "\n".join([*before, changed, *after, end])
