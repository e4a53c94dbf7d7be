"""Renaming a user's own prompts, and refusing those that would keep a clean word."""

# ruff: noqa: RUF001

import json

import pytest

from frr.errors import InputError
from frr.namings.files import make_naming
from frr.namings.naming import Naming
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template
from frr.study.markup_checks import check_concepts_are_renamed, markup_warnings
from support.families import own_family

TEMPLATE = compile_template(read_template("prompts"))


@pytest.fixture
def family_of(tmp_path):
    def make(text, concepts, **settings):
        path = tmp_path / "p.jsonl"
        path.write_text(json.dumps({"prompt": text, "answer": "none"}))
        return own_family(prompts=str(path), concepts=concepts, **settings)

    return make


@pytest.fixture
def rename(family_of):
    def renamed(text, old, new="ulm", **settings):
        """Return the prompt, after checking that every renamed word is still a mention."""
        family = family_of(text, {"it": old}, **settings)
        shared, [question], _ = family.make_puzzles(0)
        naming = Naming.model_validate({"name": "odd", "terms": {"it": new}})
        if new == "random-3":
            naming = make_naming(new, shared.named)
        shared.check(naming, shared.clean, TEMPLATE, family.trial_puzzle())
        prompt = shared.prompt(naming, TEMPLATE, question, ListOrder()).text
        mentions = list(shared.task("mine", naming).naming.find(prompt))
        assert len(mentions) + len(list(shared.clean.find(prompt))) == len(
            list(shared.clean.find(text))
        )
        return prompt

    return renamed


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("one goose, two Geese", ["goose", "geese"], "ulm", "one ulm, two Ulms"),
        ("firemen", ["fireman", "firemen"], ["ox", "oxen"], "oxen"),
        ("two fungi", ["fungus", "fungi"], "lily", "two lilies"),
        ("two polar bears", ["polar bear", "polar bears"], "fox", "two foxes"),
        ("he taught", ["teach", "taught"], ["ulm", "ulms"], "he ulmed"),
        ("he taught", ["teach", "taught"], ["buy", "buys", "bought"], "he bought"),
        ("the gray one", ["grey", "gray"], "ulm", "the ulm one"),
        ("zwei Mütter", ["Mutter", "Mütter"], "ulm", "zwei Ulms"),
        ("他是医生，B医生医生2号", "医生", "ulm", "他是ulm，B ulm ulm 2号"),
        ("他是医生吗", "医生", "石头", "他是石头吗"),
        ("水を飲まない", ["飲む", "飲まない"], "ulm", "水をulmまない"),
        ("의사가 의사를 의사와 의사의", "의사", "ulm", "ulm이 ulm을 ulm과 ulm의"),
        ("선생은 선생으로 선생이다", "선생", "나무", "나무는 나무로 나무다"),
        ("선생으로 선생을", "선생", "연필", "연필로 연필을"),
        ("दो घोड़े और घोड़े का", ["घोड़ा", "घोड़े"], "ulm", "दो ulms और ulm का"),
        ("Kitabı ve kitaplar", ["kitap", "kitabı", "kitaplar"], "ulm", "Ulm'ı ve ulm'lar"),
        ("Kitaplar", ["kitap", "kitaplar"], ["iğne", "iğneler"], "İğneler"),
    ],
)
def test_a_new_word_takes_the_old_one_s_form(rename, text, old, new, expected):
    assert rename(text, old, new) == expected


def test_a_made_up_word_has_no_forms_to_pair_with_foreign_ones(rename):
    forms = ["ev", "evler", "evde", "evden"]
    word, *others = rename(" ".join(forms), forms, "random-3").split()
    assert others == [f"{word}'ler", f"{word}'de", f"{word}'den"]


@pytest.mark.parametrize(
    ("text", "old", "expected"),
    [
        ("A nurse met a nurse.", "nurse", "An ulm met an ulm."),
        ("A trusts Kim.", "trusts", "A ulm Kim."),
        ("A hit C.", "hit", "A ulm C."),
        ("Team A hit Kim.", "hit", "Team A ulm Kim."),
        ("if a divides 6", "divides", "if a ulm 6"),
        ("Is a free, or is b?", "free", "Is a ulm, or is b?"),
        ("At 9 a.m. a nurse came.", "nurse", "At 9 a.m. an ulm came."),
        ("Denk an Mutter", "Mutter", "Denk an Ulm"),
    ],
)
def test_an_article_agrees_and_a_label_stays(rename, text, old, expected):
    assert rename(text, old) == expected


@pytest.mark.parametrize(
    "markup",
    [
        "`sum(sums)`",
        "```python\ntotal = sum(sums)\n```",
        "```\nsum(",
        r"$\sum_i \text{sum}$",
        "$$\nsum\n$$",
        r"\(sum\) \[ sums \] \sum",
        r"\begin{align*} sum \end{align*}",
        "np.sum, row_sum, sum_2",
        "https://example.org/sum",
    ],
)
def test_code_and_latex_stay_and_raise_no_error(rename, markup):
    assert rename(f"Find the sum. {markup}", "sum") == f"Find the ulm. {markup}"


def test_prices_are_no_formula(rename):
    assert rename("Add $4 to the sum, then $5.", "sum") == "Add $4 to the ulm, then $5."


def test_a_concept_in_code_is_a_warning_or_if_nowhere_else_an_error(family_of):
    namings = ["clean", "random-1"]
    both = family_of("The sum is `sum(x)`, the mean is not.", ["sum", "mean"], namings=namings)
    check_concepts_are_renamed(both)
    [warning] = markup_warnings(both)
    assert "the word for sum in code" in warning
    check_concepts_are_renamed(family_of("Call `sum(x)`.", ["sum"]))
    with pytest.raises(InputError, match="sum only in code or LaTeX"):
        check_concepts_are_renamed(family_of("Call `sum(x)`.", ["sum"], namings=namings))


@pytest.mark.parametrize(
    ("text", "word", "forms"),
    [
        ("A wolf met the Wolves.", "wolf", "wolves"),
        ("One person, and many people's persons", "person", "people, persons"),
        ("They carry what he carried.", "carry", "carried"),
        ("We swap, as she swapped.", "swap", "swapped"),
        ("I teach what he taught.", "teach", "taught"),
        ("Kim trusts Lee. Does Lee trust Kim?", "trusts", "trust"),
        ("Kim is old, and older than Lee.", "old", "older"),
        ("Bu kitap, kitabın ve kitaplardan biri", "kitap", "kitabın, kitaplardan"),
        ("घोड़ा और घोड़ों", "घोड़ा", "घोड़ों"),
        ("공부를 좋아해서 공부한다", "공부", "공부한다"),
        ("飲む。飲んだ。飲料", "飲む", "飲んだ"),
        ("Это собака, а там нет собаки.", "собака", "собаки"),
    ],
)
def test_an_unlisted_form_is_an_error_that_gives_the_list_to_write(rename, text, word, forms):
    with pytest.raises(InputError) as error:
        rename(text, word)
    assert f"[{word}, {forms}]" in str(error.value)
    assert rename(text, [word, *forms.split(", ")]) != text


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Zoë has the {}, and cares for the carpet.", "car"),
        ("The {} is to take a plane.", "plan"),
        ("The {} is in the corner.", "corn"),
        ("We see the {}.", "seed"),
        ("Bu {} ve gözlük", "göz"),
        ("एक {} दिनेश आया", "दिन"),
        ("{}의 의사소통", "의사"),
    ],
)
def test_a_word_that_only_starts_alike_is_no_error(rename, text, word):
    assert rename(text.format(word), word) == text.format("ulm")


def test_a_false_alarm_ends_when_the_word_is_called_unrelated(rename):
    with pytest.raises(InputError, match=r"unrelated: \[news\]"):
        rename("The news is new.", "new")
    assert rename("The news is new.", {"word": "new", "unrelated": ["news"]}) == "The news is ulm."


def test_an_unlisted_form_in_a_meaning_is_an_error(rename):
    with pytest.raises(InputError, match="'wolves' from `meanings`"):
        rename("A wolf.", "wolf", meanings={"it": "one of the wolves"})
