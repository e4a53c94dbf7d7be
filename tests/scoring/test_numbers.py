"""GSM8K-Renamed: its problems, their words, and numbers as people write them."""

import json
import re
from fractions import Fraction

import pandas as pd
import pytest

from frr.errors import InputError
from frr.families import listed_namings
from frr.families.gsm8k.source import Gsm8k, fetch_dataset
from frr.families.gsm8k.wording import WordProblem, read_word_problems
from frr.prompts.order import ListOrder
from frr.prompts.problems import ExpectedNumber
from frr.prompts.templates import compile_template, read_template
from frr.scoring.judge import Judge
from support.data import WORD_PROBLEMS

NAMINGS = listed_namings("gsm8k")
SHARED = Gsm8k().shared()


def judge(text, answer, truncated=False):
    task = SHARED.task("gsm8k", NAMINGS["clean"])
    return Judge(task).judge(ExpectedNumber(answer=Fraction(answer)), text, None, truncated).outcome


def renamed(question, naming="renamed-3"):
    problem = WordProblem(question=question, answer=Fraction(1), row=1)
    return SHARED.prompt(
        NAMINGS[naming], compile_template("{{ question }}"), problem, ListOrder()
    ).text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("9 * 2 = 18\n#### 18", 18),
        ("So she has \\boxed{18}. That took 3 steps.", 18),
        ("\\boxed{20} is wrong. \\boxed{\\text{18 eggs}}", 18),
        ("It costs $1,250.00.", 1250),
        ("\\boxed{\\$1{,}250}", 1250),
        ("\\boxed{\\frac{3}{4}}", "3/4"),
        ("\\boxed{12 \\text{ cm}^2}", 12),
        ("The answer is 7, since 3 + 4 leaves none of the 9.", 7),
        ("**Answer:** 2.5 million", 2_500_000),
        ("#### 1. Eggs\nShe is left with **18** eggs after 2 days.", 18),
        ("It falls to \u22125 degrees.", -5),
        ("What is left is 10-4=6", 6),
    ],
)
def test_a_number_is_read_as_people_write_it(text, value):
    assert (judge(text, value), judge(text, Fraction(value) + 1)) == ("correct", "wrong_number")


def test_no_number_or_a_choice_of_two_is_no_answer():
    assert judge("I cannot tell.", 18) == judge("\\boxed{18 or 20}", 18) == "unparsed"


def test_a_cut_answer_counts_only_if_it_gave_its_result():
    assert judge("First there are 18", 18, truncated=True) == "truncated"
    assert judge("\\boxed{18}. To check, 3", 18, truncated=True) == "correct"


def test_inflections_are_replaced_and_numerals_and_names_are_kept():
    text = "Mr. Day bought 3 pens. Buying took him 2.5 days."
    day = NAMINGS["renamed-3"].terms["day"].forms[0]
    assert renamed(text) == f"Mr. Day zorbed 3 pens. Zorbing took him 2.5 {day}."
    assert renamed(text, "clean") == text


@pytest.mark.parametrize("naming", [f"renamed-{n}" for n in (1, 2, 3, 4)])
def test_every_variant_hides_each_listed_word_and_explains_its_own(naming):
    template = compile_template(read_template("arithmetic"))
    SHARED.check(NAMINGS[naming], None, template, None)
    for problem in read_word_problems(WORD_PROBLEMS):
        text = SHARED.prompt(NAMINGS[naming], template, problem, ListOrder()).text
        meanings, _, question = text.partition("[STATEMENT]")
        assert not SHARED.replaced_in(text)
        assert re.findall(r"\d+", question) == re.findall(r"\d+", problem.question)
        used, explained = ({c for c, *_ in NAMINGS[naming].find(t)} for t in (question, meanings))
        assert SHARED.replaced_in(problem.question) == used <= explained


def test_only_covered_problems_are_drawn_and_coverage_is_counted():
    shared, drawn = Gsm8k(puzzles=4).draw(WORD_PROBLEMS, seed=0)
    assert {problem.row for problem in drawn} == {1, 2, 3, 4}
    assert dict(shared.coverage[0]) == {"words": "any word", "problems": 4, "of": 5}
    with pytest.raises(InputError, match="covers only 4 of the 5"):
        Gsm8k(puzzles=5).draw(WORD_PROBLEMS, seed=0)


def test_the_dataset_comes_from_the_hugging_face_cache_with_its_commit(tmp_path, monkeypatch):
    commit, dataset = "a" * 40, tmp_path / "datasets--openai--gsm8k"
    (dataset / "snapshots" / commit / "main").mkdir(parents=True)
    rows = [json.loads(line) for line in WORD_PROBLEMS.read_text().splitlines()]
    pd.DataFrame(rows).to_parquet(dataset / f"snapshots/{commit}/main/test-00000-of-00001.parquet")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    path, revision = fetch_dataset(Gsm8k(revision=commit))
    assert (read_word_problems(path), revision) == (read_word_problems(WORD_PROBLEMS), commit)
    with pytest.raises(InputError, match="can also be a local"):
        fetch_dataset(Gsm8k(revision=commit, split="train"))
