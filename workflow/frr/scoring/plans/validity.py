"""Judging a plan: any plan that applies and reaches the goal is correct."""

from frr.planning.strips import as_pddl, validate
from frr.scoring.plans.extraction import read_plan
from frr.scoring.plans.steps import StepReader
from frr.scoring.scores import Judgement


def judge_plan(reader: StepReader, answer: str, truncated: bool) -> Judgement:
    """Extract the plan from an answer, and validate it against the reader's problem."""
    extracted = read_plan(answer, reader)
    plan = as_pddl(extracted.steps)
    if truncated and not extracted.closed:
        return Judgement(outcome="truncated", plan=plan)
    if extracted.unread is not None:
        step, detail = len(extracted.steps) + 1, f"cannot read: {extracted.unread}"
        return Judgement(outcome="unparsed", plan=plan, step=step, detail=detail)
    if not extracted.steps:
        return Judgement(outcome="unparsed", detail="no plan found")
    failure = validate(reader.domain, reader.problem, extracted.steps)
    if failure is None:
        return Judgement(outcome="correct", plan=plan)
    return Judgement(
        outcome="goal_unmet" if failure.step is None else "invalid",
        plan=plan,
        step=failure.step,
        detail=f"unmet: {as_pddl(failure.unmet)}",
    )
