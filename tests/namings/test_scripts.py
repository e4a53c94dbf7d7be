"""Mentions in scripts other than English's, and in each Unicode normal form."""

# ruff: noqa: RUF001

import unicodedata

import pytest

from frr.namings.naming import Naming


def said(words, text):
    """Return the text of each mention."""
    naming = Naming(name="clean", terms={str(number): word for number, word in enumerate(words)})
    return [text[start:end] for _, start, end in naming.find(text)]


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        (["医生", "护士"], "那么3个医生护士都在A医生家", ["医生", "护士", "医生"]),
        (["uncle"], "他是uncle吗。uncleは、uncle은 carbuncle的 uncles的", ["uncle"] * 3),
        (["バス", "駅"], "駅でバスケットを持ってバスに乗る", ["駅", "バス"]),
        (["หมา"], "ฉันมีหมาสองตัว", ["หมา"]),
        (["의사"], "의사가 의사들에게는 의사였습니다. 의사소통과 수의사", ["의사"] * 3),
        (["차", "국"], "차이 국가 차가 국이", ["차", "국"]),
        (["दिन", "राज"], "दिनेश और राजा ने एक दिन देखा", ["दिन"]),
        (["kır"], "kir KIR Kır'da kırmızı KİR", ["KIR", "Kır"]),
        (["ilik", "ağaç"], "İlik ılık ILIK İLİK", ["İlik", "İLİK"]),
        (["item"], "Item ITEM ıtem", ["Item", "ITEM"]),
        (["λόγος"], "ΛΌΓΟΣ λόγος", ["ΛΌΓΟΣ", "λόγος"]),
        (["right"], r"\right) is right \\right", ["right", "right"]),
        (["fit"], "\ufb01t, pro\ufb01t and fit", ["\ufb01t", "fit"]),
        (["पे\u0921\u093c"], "एक पे\u095c है", ["पे\u095c"]),
    ],
)
def test_a_mention_is_a_whole_word_of_its_script(words, text, expected):
    assert said(words, text) == expected


@pytest.mark.parametrize("word_form", ["NFC", "NFD"])
@pytest.mark.parametrize("text_form", ["NFC", "NFD"])
def test_normal_forms_match_each_other_and_keep_offsets(word_form, text_form):
    words = [unicodedata.normalize(word_form, word) for word in ("élève", "의사", "かぎ", "the")]
    text = unicodedata.normalize(text_form, "Un thé, ÉLÈVE, 의사는 かき かぎ the")
    found = [unicodedata.normalize("NFC", one) for one in said(words, text)]
    assert found == ["ÉLÈVE", "의사", "かぎ", "the"]


def test_an_unrelated_word_hides_the_word_inside_it():
    horse = {"word": "马", "unrelated": ["马上", "罗马"]}
    assert said(["马"], "马上骑马去罗马") == ["马"] * 3
    assert said([horse], "马上骑马去罗马") == ["马"]
