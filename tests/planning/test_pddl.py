"""PDDL in the style of the planning competitions, from the file to a judged answer."""

import re
from pathlib import Path

import pytest

from frr.errors import InputError
from frr.families.pddl import Pddl
from frr.namings.files import make_naming
from frr.planning.strips import validate
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template
from frr.scoring.judge import Judge

DATA = Path(__file__).parents[1] / "data" / "pddl"
TEMPLATE = compile_template(read_template("planning"))
PLANS = {
    "storage": ["lift", "drop"],
    "zenotravel": ["board", "fly", "debark"],
    "sokoban": ["move", "push"],
    "gripper": ["move", "pick"],
}


def family(tmp_path, name, *changes, **settings):
    for file in (f"{name}.pddl", f"{name}-1.pddl"):
        text = (DATA / file).read_text()
        for old, new in changes:
            text = text.replace(old, new)
        (tmp_path / file).write_text(text)
    files = {"domain": f"{tmp_path}/{name}.pddl", "problems": f"{tmp_path}/{name}-1.pddl"}
    return Pddl(**files, **settings)


def worded(source, naming="clean"):
    shared, [puzzle], _ = source.make_puzzles(0)
    naming = make_naming(naming, shared.named)
    shared.check(naming, None, TEMPLATE, puzzle)
    return shared.task("own", naming), shared.prompt(naming, TEMPLATE, puzzle, ListOrder()), puzzle


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("naming", ["clean", "random-1"])
@pytest.mark.parametrize("name", PLANS)
def test_a_domain_is_solved_and_its_answers_judged(tmp_path, name, naming, renamed):
    task, prompt, puzzle = worded(family(tmp_path, name, rename_objects=renamed), naming)
    assert [step[0] for step in puzzle.plan] == PLANS[name]
    answers = (prompt.reference, prompt.reference.partition("\n")[2])
    outcomes = [
        Judge(task).judge(prompt.problem, f"[PLAN]\n{one}", None, False).outcome for one in answers
    ]
    assert outcomes == ["correct", "invalid"]
    telling = r"hoist|crate|depot|plane|city|stone|hero|location|rooma|ball"
    assert bool(re.search(telling, prompt.text + prompt.reference)) != renamed


def test_a_step_lists_its_objects_with_no_word_between(tmp_path):
    source = family(tmp_path, "gripper")
    assert worded(source)[1].reference.startswith("move rooma roomb\n")


def test_an_inequality_is_in_the_prompt_and_is_enforced(tmp_path):
    task, prompt, puzzle = worded(family(tmp_path, "zenotravel"))
    assert "Y \u2260 Z" in prompt.text
    failure = validate(task.domain, puzzle, [("fly", "plane1", "city0", "city0", "fl1", "fl0")])
    assert failure.unmet == (("!=", "city0", "city0"),)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(room ?to)", "(not (room ?to))", "uses negative conditions"),
        ("(room ?to)", "(or (room ?to) (free ?to))", "uses disjunctive conditions"),
        ("(room ?to)", "(forall (?r) (room ?r))", "uses quantifiers"),
        ("(room ?to)", "(> (fuel) 0)", "uses numeric fluents"),
        ("(room ?to)", "(= (fuel) 0)", "uses numeric fluents"),
        ("(and (at-robby ?to)", "(and (increase (fuel) 1)", "uses numeric fluents"),
        ("(and (at-robby ?to)", "(and (when (room ?to) (free ?to))", "uses conditional effects"),
        ("(:action move", "(:durative-action move", "uses durative actions"),
        ("(:goal (carry ball1 left))", "(:goal (not (free left)))", "uses negative conditions"),
        ("(:action move", "(:action room", "one name, room, for an action and a predicate"),
        ("(room ?to)", "(rom ?to)", "rom is not declared"),
        ("(room ?to)", "(room ?too)", r"\?too is not declared"),
        ("(free left)", "(free left rooma)", "free needs 1 arguments"),
        ("(?from ?to)", "(?from ?to - hall)", "`hall` is not among the domain's types"),
        ("(?from ?to)", "(?to ?to)", r"parameter \?to is declared twice"),
        ("(room ?to)", "(room ?to", "is never closed"),
        ("(room ?to)", "(" * 100 + ")" * 100, "depth of brackets"),
    ],
)
def test_a_refusal_names_the_feature_or_the_fault(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        family(tmp_path, "gripper", (old, new)).make_puzzles(0)


def test_a_large_problem_takes_a_plan_file_or_does_without(tmp_path):
    many = ("ball1 left)\n   (:init", f"ball1 left {' '.join(f'x{n}' for n in range(300))})(:init")
    with pytest.raises(InputError, match=r"too large.*`plans`, or set `solve: false`"):
        family(tmp_path, "gripper", many).make_puzzles(0)
    unsolved = family(tmp_path, "gripper", many, solve=False)
    task, prompt, _ = worded(unsolved)
    assert prompt.reference == "" and unsolved.lacks_references()
    answer = "move rooma roomb\npick ball1 roomb left"
    assert Judge(task).judge(prompt.problem, answer, None, False).outcome == "correct"

    plan = tmp_path / "gripper-1.pddl.plan"
    plan.write_text(
        "0.000: (MOVE ROOMA ROOMB) [1]\n(pick ball1 roomb left)\n; cost = 2 (unit cost)"
    )
    planned = family(tmp_path, "gripper", many, plans=f"{tmp_path}/*.plan", solve=False)
    assert worded(planned)[1].reference == answer + "\n[PLAN END]"
    assert planned.lacks_references() is None
    plan.write_text("(pick ball1 roomb left)")
    with pytest.raises(InputError, match=r"step 1 needs \(at-robby roomb\)"):
        planned.make_puzzles(0)


def test_an_object_that_holds_a_concepts_word_is_refused_with_the_cure(tmp_path):
    with pytest.raises(InputError, match="rename_objects: true"):
        worded(family(tmp_path, "gripper", ("rooma", "room-a")))
    assert worded(family(tmp_path, "gripper", ("rooma", "room-a"), rename_objects=True))
