"""Families that are only read: a user's own texts, their placebo, and walks on a graph."""

from collections import Counter
from itertools import pairwise

import pytest

from frr.errors import InputError
from frr.namings.files import make_naming
from frr.namings.naming import Naming
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template
from support.families import own_family

WORDS = Naming(name="mine", terms={"cat": ["ulm", "ulms"], "van": ["zib", "zibs"]})
TEMPLATE = compile_template(read_template("texts"))


@pytest.fixture
def worded(tmp_path):
    def word(table, naming=WORDS, **settings):
        (path := tmp_path / "texts.csv").write_text(table)
        concepts = [["cat", "cats"], ["van", "vans"]]
        family = own_family(
            **{"kind": "texts", "texts": str(path), "concepts": concepts} | settings
        )
        shared = family.shared()
        shared.check(naming, shared.words.clean, TEMPLATE, family.trial_puzzle())
        prompts = [
            shared.prompt(naming, TEMPLATE, text, ListOrder(puzzle=number))
            for number, text in enumerate(family.questions)
        ]
        return shared.task("mine", naming), prompts

    return word


def test_a_text_needs_no_answer_and_is_asked_what_each_word_means(worded):
    task, [prompt] = worded("text\nA cat purrs. Two vans stop.\n")
    assert task.is_read and prompt.text == "An ulm purrs. Two zibs stop."
    about_cat, about_van = task.questions_of(prompt)
    assert about_cat.lead == "\n\nHere, ulm is another word for"
    assert (about_van.about, about_van.options, about_van.right) == ("van", (" cat", " van"), (1,))


def test_a_question_and_its_answers_can_be_given(worded):
    given = {"question": "A {word} is a kind of ", "answers": {"Cat": "animal", "van": "vehicle"}}
    task, _ = worded("text\nA cat purrs. A van stops.\n", **given)
    assert task.questions[1].lead == "\nA zib is a kind of"
    assert task.questions[1].options == (" animal", " vehicle")


def test_a_row_can_bring_its_own_question_and_options(worded):
    table = "text,question,a,b,answer\nA cat sat in a van.,What sat?,the van,the cat,B\n"
    task, [prompt] = worded(table, columns={"choices": ["a", "b"]})
    [question] = task.questions_of(prompt)
    assert (question.lead, question.right) == ("\nWhat sat?", (1,))
    assert question.options == (" the zib", " the ulm")


def test_with_no_options_the_other_rows_answers_are_the_wrong_ones(worded):
    _, prompts = worded("text,answer\nIs a cat alive?,yes\nIs a van alive?,no\n")
    [question] = prompts[1].questions
    assert (question.lead, question.options, question.right) == ("\nAnswer:", (" no", " yes"), (0,))


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        ("text,answer\nA cat.,yes\nA van.,no\nCats.,\n", {}, "row 4: it has no `answer`"),
        ("text,answer\nA cat.,yes\nA van.,yes\n", {}, "no wrong answer"),
        ("text\nA cat.\n", {}, "holds the word for van"),
        ("text\nA cat and an ulm in a van.\n", {}, "calls cat 'ulm'"),
        ("text\nA cat in a van.\n", {"question": "What is it?"}, "must hold {word}"),
        ("text\nA cat in a van.\n", {"answers": {"cat": "animal"}}, "differs in van"),
        ("text\nA cat in a van.\n", {"preamble": "About a cat"}, "the clean phrase for cat"),
        ("story\nA cat in a van.\n", {}, "columns.prompt"),
    ],
)
def test_a_file_or_setting_that_would_spoil_the_study_is_refused(worded, table, settings, message):
    with pytest.raises(InputError, match=message):
        worded(table, **settings)


def test_a_placebo_keeps_each_words_count_and_form_but_not_its_role(worded):
    table = "text\n" + "The cat purrs. Two vans brake. " * 200 + "A cat naps.\n"
    _, [prompt] = worded(table, placebo=True)
    words = prompt.text.split()
    assert Counter(concept for concept, _, _ in WORDS.find(prompt.text)) == {"cat": 201, "van": 200}
    before = Counter((word, verb) for word, verb in pairwise(words) if verb in ("purrs.", "brake."))
    assert {word for word, verb in before if verb == "brake."} == {"ulms", "zibs"}
    assert 80 < before["ulm", "purrs."] < 120
    clean = Naming(name="clean", terms={"cat": "cat", "van": "van"})
    assert "van purrs" not in worded(table, clean, placebo=True)[1][0].text


def test_a_walk_goes_only_to_neighbours_and_any_of_them_is_a_right_next_word():
    family = own_family(kind="graph", grid=[3, 4], steps=300, puzzles=2)
    shared, walks, _ = family.make_puzzles(0)
    steps = {frozenset(pair) for walk in walks for pair in pairwise(walk.nodes)}
    assert steps == set(map(frozenset, family.own_edges())) and len(steps) == 17
    naming = make_naming("random-1", shared.named)
    question = next(one for one in shared.task("g", naming).questions if one.after == "a1")
    right = {question.options[option].strip() for option in question.right}
    assert right == {naming.terms[node].word for node in ("a2", "b1")}
