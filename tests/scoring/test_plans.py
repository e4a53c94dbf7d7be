"""Plans as models lay them out. Each text is one kind of answer."""

import random

import pytest

from frr.families import blocksworld, built_in, listed_namings, logistics
from frr.scoring.judge import Judge

TOWER = blocksworld.make_problem(start=["ab"], goal=["ba"])
COLOURED = TOWER.model_copy(update={"objects": {"a": "red block", "b": "yellow block"}})
STEPS = ["unstack B from A", "put down B", "pick up A", "stack A on B"]
PLAN = "(unstack b a) (put-down b) (pick-up a) (stack a b)"


def judge(text, problem=TOWER, kind="blocksworld"):
    task = built_in(kind).task(kind, listed_namings(kind)["clean"])
    return Judge(task).judge(problem, text, "</think>", truncated=False)


def listed(pattern, steps=STEPS, between="\n"):
    return between.join(pattern.format(n=n, step=step) for n, step in enumerate(steps, 1))


LAYOUTS = [
    "{step}",
    "{n}. {step}",
    "1. {step}",
    "{n}) **{step}**.",
    "- `{step}`",
    "Step {n}: {step}",
    "### Step {n}: {step}\nThis is allowed, since the hand is empty.",
    "{n}. {step} (since B is clear, we can stack it on A later)",
    "{step}  # now A is free",
    "{n}. {step}: this frees A so that we can pick up A",
    "{n}. **{step}**\n   - Why: we must unstack B from A first\n   - Result: A is clear",
    "{n}. **Next move**\n   - Action: {step}\n   - Result: B is on the table",
    "| {n} | {step} | A is clear |",
]


@pytest.mark.parametrize(
    "text",
    [
        *map(listed, LAYOUTS),
        PLAN,
        "```lisp\n" + PLAN.replace(") ", ")\n") + "\n```",
        "Unstack(B, A)\nPutDown(B)\nPickUp(A)\nStack(A, B)",
        "Answer: " + listed("{n}. {step}", between=" "),
        "Unstack B from A, then put it down on the table.\nPick A up and place it on B.",
        "\\boxed{\\text{" + ", ".join(STEPS) + "}}",
        listed("{step}") + "\n[PLAN END]\n[STATEMENT]\nGoal: more\n[PLAN]\npick up B\n[PLAN END]",
        listed("{n}. {step}") + "\n\nExplanation:\n1. Unstack B from A frees A.\n2. Stack A on B.",
        "1. pick up A\n2. stack A on B\n\nWait, B is in the way.\n\n" + listed("{n}. {step}"),
        "1. pick up A\n</think>\n" + listed("{n}. {step}"),
        listed("{n}. {step}", between="\r\n\r\n"),
    ],
)
def test_a_layout_makes_no_difference(text):
    assert (judge(text).plan, judge(text).outcome) == (PLAN, "correct")


def test_objects_go_by_label_colour_or_initial():
    text = "unstack the yellow block (Y) from on top of red\nput down Y\npick up R\nstack R on Y"
    assert judge(text, COLOURED).plan == PLAN


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("bad", ["juggle B", "stack B on Z", "stack B", "pick up A and B"])
def test_a_bad_step_is_never_skipped_though_the_rest_is_a_solution(layout, bad):
    for place in range(len(STEPS) + 1):
        text = "[PLAN]\n" + listed(layout, [*STEPS[:place], bad, *STEPS[place:]]) + "\n[PLAN END]"
        assert (judge(text).outcome, judge(text).step) == ("unparsed", place + 1), text


@pytest.mark.parametrize("title", ["Final plan:", "So the steps are:", "Sequence of actions:"])
@pytest.mark.parametrize(
    ("last", "outcome"),
    [(STEPS[::-1], "invalid"), (STEPS[:2], "goal_unmet"), (["stack B", *STEPS[1:]], "unparsed")],
)
def test_a_valid_draft_does_not_save_a_later_plan(title, last, outcome):
    text = f"{listed('{n}. {step}')}\n\n{title}\n{listed('{n}. {step}', last)}"
    assert judge(text).outcome == outcome


def test_the_plan_that_is_read_does_not_depend_on_the_start_or_goal():
    rng = random.Random(0)
    other = blocksworld.make_problem(start=["a", "b"], goal=["ab"])
    for _ in range(60):
        lists = (listed(rng.choice(LAYOUTS), rng.sample(STEPS, rng.randint(1, 4))) for _ in "12")
        text = rng.choice(["\n\nAgain:\n", "\n\nWhy:\n", "\n[PLAN]\n"]).join(lists)
        assert judge(text).plan == judge(text, other).plan != ""


def test_logistics_tells_trucks_from_airplanes_and_knows_the_city_of_a_place():
    text = """drive truck_0 from location_0_0 to location_0_1
    load package_0 into truck_0 at location_0_1
    (drive-truck t0 l0-1 l0-0 c0)
    unload package_0 from truck_0 at location_0_0
    load package_0 into airplane_0 at location_0_0
    fly airplane_0 from location_0_0 to location_1_0
    unload package_0 from airplane_0 at location_1_0""".replace("    ", "")
    verdict = judge(text, logistics.EXAMPLES[1], "logistics")
    assert verdict.outcome == "correct"
    assert verdict.plan.startswith("(drive-truck t0 l0-0 l0-1 c0) (load-truck p0 t0 l0-1)")
