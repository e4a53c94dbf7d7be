"""The order of a prompt's lists is balanced over the puzzles, in every kind of family."""

import re
from collections import Counter
from itertools import pairwise

import pytest

from frr.base import CLEAN
from frr.prompts.order import ListOrder
from frr.representations.coverage import order_agreement
from frr.stages.puzzles import PuzzlesJob, puzzles
from frr.study.config.loading import load_config
from frr.study.study import Study
from frr.study.wording import PromptsJob, word_puzzles
from frr.traces.mentions import Mention
from frr.traces.outline import Outline
from support.project import ROOT

MEANINGS = {"buy": "to get for money", "sell": "to give for money", "lend": "to give for a time"}
FAMILIES = {
    "blocksworld": {"kind": "blocksworld"},
    "zero-shot": {"kind": "blocksworld", "template": "zero-shot"},
    "logistics": {"kind": "logistics"},
    "listed": {"kind": "lexicon", "template": "lexicon-rules"},
    "own": {"kind": "prompts", "concepts": list(MEANINGS), "meanings": MEANINGS},
}


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_each_run_of_puzzles_gives_each_item_each_place_once(count):
    for start in (0, count):
        rows = [
            ListOrder("balanced", "n", start + n).arrange(range(count), "l") for n in range(count)
        ]
        assert all(sorted(line) == list(range(count)) for line in (*rows, *zip(*rows, strict=True)))
        neighbours = Counter(pair for row in rows for pair in pairwise(row))
        assert count % 2 or set(neighbours.values()) == {1}


def test_namings_do_not_share_the_order_of_a_puzzle():
    firsts = {ListOrder("balanced", f"random-{n}", 0).arrange("abcd", "l")[0] for n in range(20)}
    assert firsts == set("abcd")


def worded(folder, name, **settings):
    """Return a family's task and its prompts in one naming, as the stages make them."""
    family = FAMILIES[name] | {"puzzles": 24, "namings": [CLEAN, "random-1"]} | settings
    if name == "own":
        lines = [f"I buy {n}. Do I sell or lend them?,{n}" for n in range(24)]
        (folder / "own.csv").write_text("\n".join(["prompt,answer", *lines]))
        family["prompts"] = str(folder / "own.csv")
    given = {"study": "s", "models": ["qwen3-8b"], "families": {name: family}}
    given["representations"] = {"layers": [1]}
    study = Study(load_config([], ROOT / "config/models.yaml", given))
    puzzles({}, PuzzlesJob.of(study, name), drawn := folder / "puzzles.jsonl")
    return word_puzzles(PromptsJob.of(study, name, "random-1"), drawn)


def agreement(task, prompts):
    """Return how far the prompts agree on the order in which they first name the actions."""
    outlines = [
        Outline(
            0,
            len(one.text),
            0,
            False,
            [Mention(*found) for found in task.naming.find(one.text)],
            [],
        )
        for one in prompts
    ]
    return order_agreement(outlines, [c.name for c in task.concepts if c.kind == "action"])


@pytest.mark.parametrize("name", FAMILIES)
def test_by_default_no_action_has_a_place_of_its_own(name, tmp_path):
    assert abs(agreement(*worded(tmp_path, name))) < 0.05
    assert agreement(*worded(tmp_path, name, order="fixed")) == 1


def test_balancing_moves_the_words_of_a_prompt_and_changes_none(tmp_path):
    balanced, fixed = (
        worded(tmp_path, "blocksworld", order=one)[1] for one in ("balanced", "fixed")
    )
    for one, other in zip(balanced, fixed, strict=True):
        assert sorted(re.findall(r"\w+", one.text)) == sorted(re.findall(r"\w+", other.text))
        assert (one.problem, one.reference) == (other.problem, other.reference)


def test_the_facts_of_a_puzzle_start_with_no_one_predicate(tmp_path):
    def first_facts(order):
        task, prompts = worded(tmp_path, "zero-shot", order=order)
        states = (one.text.rpartition("initial")[2] for one in prompts)
        return {next(iter(task.naming.find(state)))[0] for state in states}

    assert len(first_facts("fixed")) == 1 and len(first_facts("balanced")) > 2
