"""Judgements of worded plans agree with unified-planning's validator on the PDDL itself."""

import random

import pytest
from unified_planning.engines.plan_validator import SequentialPlanValidator
from unified_planning.engines.results import FailedValidationReason
from unified_planning.io import PDDLReader
from unified_planning.plans import ActionInstance, SequentialPlan

from frr import RESOURCES
from frr.families import listed_namings
from frr.families.blocksworld import BlocksWorld
from frr.families.logistics import Logistics
from frr.families.planning.wording import Wording
from frr.planning.strips import as_pddl
from frr.scoring.judge import Judge

OUTCOMES = {
    None: "correct",
    FailedValidationReason.INAPPLICABLE_ACTION: "invalid",
    FailedValidationReason.UNSATISFIED_GOALS: "goal_unmet",
}


def as_planning_problem(kind, puzzle):
    typed = (" - ".join([name, *puzzle.types.get(name, ())]) for name in puzzle.objects)
    return PDDLReader().parse_problem_string(
        (RESOURCES / kind / "domain.pddl").read_text(),
        f"(define (problem p) (:domain {kind}) (:objects {' '.join(typed)})"
        f" (:init {as_pddl(puzzle.init)}) (:goal (and {as_pddl(puzzle.goal)})))",
    )


def independent_outcome(problem, plan):
    steps = [
        ActionInstance(problem.action(name), tuple(map(problem.object, arguments)))
        for name, *arguments in plan
    ]
    return OUTCOMES[SequentialPlanValidator().validate(problem, SequentialPlan(steps)).reason]


def mutated(puzzle, rng):
    plan = list(puzzle.plan)
    a, b = rng.randrange(len(plan)), rng.randrange(len(plan))
    match rng.randrange(5):
        case 0:
            plan[a], plan[b] = plan[b], plan[a]
        case 1:
            plan.insert(a, plan[b])
        case 2:
            del plan[max(a, 1) :]
        case 3:
            name, first, *rest = plan[a]
            alike = [o for o in puzzle.objects if puzzle.types.get(o) == puzzle.types.get(first)]
            plan[a] = (name, rng.choice(alike), *rest)
    return plan


@pytest.mark.parametrize("source", [BlocksWorld(puzzles=6), Logistics(puzzles=6)])
def test_verdicts_agree_in_every_naming(source):
    rng, shared, seen = random.Random(0), source.shared(), set()
    for puzzle in source.solved(seed=0):
        problem = as_planning_problem(source.kind, puzzle)
        assert independent_outcome(problem, puzzle.plan) == "correct"
        for naming in [*listed_namings(source.kind).values()] * 2:
            plan = mutated(puzzle, rng)
            text = "\n".join(Wording(shared.domain, naming).say(plan, puzzle.objects))
            verdict = Judge(shared.task("f", naming)).judge(puzzle, text, None, truncated=False)
            expected = independent_outcome(problem, plan)
            assert (verdict.plan, verdict.outcome) == (as_pddl(plan), expected)
            seen.add(expected)
    assert len(seen) == 3


def test_logistics_puzzles_are_seeded_distinct_and_all_can_be_drawn():
    few, more, other = (Logistics(puzzles=n).solved(s) for n, s in ((4, 1), (9, 1), (4, 2)))
    assert few == more[:4] != other
    smallest = {"cities": 2, "locations": 1, "packages": 1}
    assert len({(p.init, p.goal) for p in Logistics(puzzles=3, **smallest).solved(0)}) == 3
    with pytest.raises(ValueError, match="only 3 distinct"):
        Logistics(puzzles=4, **smallest)
