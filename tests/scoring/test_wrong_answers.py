"""The wrong answers that the `margin` outcome compares with the right one."""

import pytest

from frr.families import FAMILY_KINDS, listed_namings
from frr.prompts.order import ListOrder
from frr.prompts.problems import ExpectedNumber
from frr.prompts.records import Prompt
from frr.prompts.templates import compile_template, read_template
from frr.scoring.judge import Judge
from frr.scoring.wrong_answers import corrupted_answers


@pytest.mark.parametrize("kind", ["blocksworld", "logistics"])
def test_corrupted_plans_are_wrong_and_the_same_in_every_naming(kind):
    source, namings = FAMILY_KINDS[kind](puzzles=8), listed_namings(kind)
    shared, template = source.shared(), compile_template(read_template("compact"))
    for number, puzzle in enumerate(source.solved(0)):
        plans = []
        for naming in (namings["mystery-1"], namings["mystery-2"]):
            task, prompt = (
                shared.task(kind, naming),
                shared.prompt(naming, template, puzzle, ListOrder(puzzle=number)),
            )
            answers = corrupted_answers(task, prompt)
            verdicts = [
                Judge(task).judge(prompt.problem, f"[PLAN]\n{one}", None, False) for one in answers
            ]
            assert len(verdicts) == 3 and {v.outcome for v in verdicts} <= {"invalid", "goal_unmet"}
            plans.append([verdict.plan for verdict in verdicts])
        assert plans[0] == plans[1]


def test_corrupted_numbers_leave_out_one_that_is_right():
    shared = FAMILY_KINDS["gsm8k"]().shared()
    prompt = Prompt(puzzle=0, text="", reference="0}", problem=ExpectedNumber(answer=0))
    assert corrupted_answers(shared.task("g", shared.clean), prompt) == ["1}", "-1}", "10}"]
