"""Steps of a plan in forms that a simple reader silently gets wrong."""

import random

import pytest

from frr.errors import InputError
from frr.families import blocksworld, built_in, listed_namings
from frr.families.planning.wording import Puzzle
from frr.namings.naming import Naming
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template
from frr.scoring.judge import Judge

BLOCKS, NAMINGS = built_in("blocksworld"), listed_namings("blocksworld")
CLEAN = NAMINGS["clean"]
TOWER = blocksworld.make_problem(start=["ab"], goal=["ba"])
PLAN = (("unstack", "b", "a"), ("put-down", "b"), ("pick-up", "a"), ("stack", "a", "b"))
STEPS = [f"({' '.join(step)})" for step in PLAN]
TEMPLATE = compile_template(read_template("planning"))


def outcome(text, naming=CLEAN):
    return Judge(BLOCKS.task("blocks", naming)).judge(TOWER, text, None, False).outcome


def tagged(steps):
    return "\n".join(["[PLAN]", *steps, "[PLAN END]"])


def numbered(steps):
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


@pytest.mark.parametrize("layout", [tagged, numbered, "\n".join, " ".join, ", ".join])
@pytest.mark.parametrize("unknown", ["(move b a)", "(teleport a)", "move(b, a)"])
@pytest.mark.parametrize("place", range(5))
def test_a_plan_with_an_unknown_step_is_not_correct(layout, unknown, place):
    assert outcome(layout(STEPS)) == "correct"
    assert outcome(layout([*STEPS[:place], unknown, *STEPS[place:]])) == "unparsed"


@pytest.mark.parametrize("remark", ["(clear a)", "(on a b)", "(A is free)", "(now b)", "(a, b)"])
def test_a_remark_in_brackets_is_no_step(remark):
    assert outcome(tagged([*STEPS[:2], remark, *STEPS[2:]])) == "correct"


def test_typography_changes_no_verdict_and_no_mention():
    rng = random.Random(0)
    plain = tagged(['unstack "B" from "A"', "put-down B", "pick up A", "stack 'A' onto B"])
    others = {
        "-": "\u2010\u2011\u2013",
        " ": "\xa0\u202f\u2009",
        '"': "\u201c\u201d",
        "'": "\u2019",
    }
    for _ in range(50):
        text = "".join(rng.choice(mark + others.get(mark, "")) for mark in plain)
        assert outcome(text) == "correct"
        assert list(CLEAN.find(text)) == list(CLEAN.find(plain))


def with_word(word):
    terms = {name: term.word for name, term in NAMINGS["mystery-1"].terms.items()}
    return Naming.model_validate({"name": "odd", "terms": terms | {"pick-up": word}})


@pytest.mark.parametrize("word", ["a*z", "$x_1$", "`zap`", "z.z", "c++", "\\alpha", "{z}", "zé"])
def test_the_reference_is_correct_in_a_naming_of_odd_words(word):
    naming, puzzle = with_word(word), Puzzle(**dict(TOWER), plan=PLAN)
    BLOCKS.check(naming, CLEAN, TEMPLATE, puzzle)
    assert (
        outcome("[PLAN]\n" + BLOCKS.prompt(naming, TEMPLATE, puzzle, ListOrder()).reference, naming)
        == "correct"
    )


@pytest.mark.parametrize("word", ["7)", "***", "(zap) zip"])
def test_a_word_that_no_answer_could_use_is_refused_before_any_job(word):
    with pytest.raises(InputError, match="Give pick-up another word"):
        BLOCKS.check(with_word(word), CLEAN, TEMPLATE, TOWER)
