"""Answers and mentions in forms that a simple reader gets wrong without a word."""

import random
from fractions import Fraction

import pytest

from frr.errors import InputError
from frr.families import blocksworld, built_in, listed_namings
from frr.families.planning.wording import Puzzle
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.templates import compile_template, read_template
from frr.scoring.numbers import read_number

BLOCKS, NAMINGS = built_in("blocksworld"), listed_namings("blocksworld")
CLEAN = NAMINGS["clean"]
TOWER = blocksworld.make_problem(start=["ab"], goal=["ba"])
PLAN = (("unstack", "b", "a"), ("put-down", "b"), ("pick-up", "a"), ("stack", "a", "b"))
STEPS = [f"({' '.join(step)})" for step in PLAN]
TEMPLATE = compile_template(read_template("planning"))


def outcome(text, naming=CLEAN):
    return BLOCKS.task("blocks", naming).judge(TOWER, text, None, False).outcome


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


@pytest.mark.parametrize(
    ("text", "said", "rewritten"),
    [
        ("So I picked it up.", ["pick-up"], "So I attacked it."),
        ("Pick A up, put it back down.", ["pick-up", "put-down"], "Attack A, succumb it back."),
        ("put the red block down", ["put-down"], "succumb the red block"),
        ("pick **A** up", ["pick-up"], "attack **A**"),
        ("I pick a plan and write it up.", [], None),
        ("Which to pick\u2014up to you.", [], None),
        ("I pick the best up-to-date one.", [], None),
        ("un\u2011stack", [], None),
    ],
)
def test_a_verb_may_be_parted_from_its_particle(text, said, rewritten):
    assert [concept for concept, _, _ in CLEAN.find(text)] == said
    assert rewrite(text, CLEAN, NAMINGS["mystery-1"]) == (rewritten or text)


def with_word(word):
    terms = {name: term.word for name, term in NAMINGS["mystery-1"].terms.items()}
    return Naming.model_validate({"name": "odd", "terms": terms | {"pick-up": word}})


@pytest.mark.parametrize("word", ["a*z", "$x_1$", "`zap`", "z.z", "c++", "\\alpha", "{z}", "zé"])
def test_the_reference_is_correct_in_a_naming_of_odd_words(word):
    naming, puzzle = with_word(word), Puzzle(**dict(TOWER), plan=PLAN)
    BLOCKS.check(naming, CLEAN, TEMPLATE, puzzle)
    assert (
        outcome("[PLAN]\n" + BLOCKS.prompt(naming, TEMPLATE, 0, puzzle).reference, naming)
        == "correct"
    )


@pytest.mark.parametrize("word", ["7)", "***", "(zap) zip"])
def test_a_word_that_no_answer_could_use_is_refused_before_any_job(word):
    with pytest.raises(InputError, match="Give pick-up another word"):
        BLOCKS.check(with_word(word), CLEAN, TEMPLATE, TOWER)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r"\boxed{-\frac{1}{2}}", "-1/2"),
        (r"\boxed{\frac12}", "1/2"),
        (r"\boxed{\frac{-1.5}{3}}", "-1/2"),
        (r"\boxed{2\tfrac{1}{2}}", "5/2"),
        (r"The answer is \(\dfrac{3}{4}\).", "3/4"),
        (r"It is a share (\frac{3}{4} of them).", "3/4"),
        (r"\boxed{\frac{1{,}000}{4}}", "250"),
        (r"\boxed{\sqrt[3]{27}}", "3"),
        (r"\boxed{1.5 \times 10^{3}}", "1500"),
        (r"\boxed{18 \text{ cm}^2}", "18"),
        (r"\boxed{90^\circ}", "90"),
        ("The answer is 2\u00b3.", "8"),
        ("It takes 2\u00bd cups", "5/2"),
        ("1.8e3", "1800"),
        *(
            (f"\\boxed{{{minus}10}}", "-10")
            for minus in ("\u2212", "\u2013", "\u2014", "- ", r"-\,")
        ),
        ("The answer is \u201310.", "-10"),
        ("The answer is negative 10.", "-10"),
        ("\\fbox{18}\nThat took 3 steps.", "18"),
        ("<answer>\n18\n</answer> in 3 steps", "18"),
        ("<|begin_of_box|>18<|end_of_box|> in 3 steps", "18"),
        (r"\boxed{18}, in \boxed{} or \boxed{...} as asked", "18"),
        *((rf"\boxed{{{latex}}}", None) for latex in (r"\pm 3", r"\frac{x}{2}", "9^{9^{9}}", "5!")),
        (r"\boxed{\frac{1}{0}}", None),
    ],
)
def test_a_number_has_the_value_that_a_person_would_read(text, value):
    assert read_number(text).value == (value and Fraction(value))


@pytest.mark.parametrize("text", [r"\boxed{\sqrt{18}}", "It is \u221a18.", r"So 3\sqrt2"])
def test_a_root_is_not_the_number_under_it(text):
    assert float(read_number(text).value) == pytest.approx(18**0.5)
