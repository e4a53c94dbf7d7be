"""A family made from a user's file of prompts and answers."""

import json
from pathlib import Path

import pytest

from frr.errors import InputError
from frr.families.prompts.source import Prompts
from frr.namings.naming import Naming
from frr.prompts.order import ListOrder
from frr.prompts.templates import compile_template, read_template
from frr.scoring.judge import Judge, ScoringSettings
from frr.scoring.wrong_answers import corrupted_answers
from frr.study.answer_checks import check_right_answers, why_no_references
from support.families import own_family

TEMPLATE = compile_template(read_template("prompts"))
ODD = Naming.model_validate({"name": "odd", "terms": {"parent": ["ulm", "ulms"], "child": "zib"}})
ROWS = (
    'prompt,answer\n"Ana is a parent, of Ben. What is he?",child\nAnd parents of a child?,grandma\n'
)
SCORING_KEYS = set(ScoringSettings.model_fields)
CONCEPTS = [["parent", "parents"], "child"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def worded(text=ROWS, name="p.csv", naming=ODD, **settings):
    """Return the task, and the prompts in the file's order."""
    Path(name).write_text(text, newline="")
    source = own_family(prompts=name, **{"concepts": CONCEPTS} | settings)
    check_right_answers(source)
    shared, questions, _ = source.make_puzzles(0)
    shared.check(naming, shared.clean, TEMPLATE, source.trial_puzzle())
    questions = sorted(questions, key=lambda one: one.place)
    return shared.task("kin", naming), [
        shared.prompt(naming, TEMPLATE, q, ListOrder()) for q in questions
    ]


def outcomes(responses, text=ROWS, truncated=False, **settings):
    task, prompts = worded(text, **settings)
    judge = Judge(task, ScoringSettings(**{k: settings[k] for k in settings.keys() & SCORING_KEYS}))
    return [
        judge.judge(prompts[0].problem, one, "</think>", truncated).outcome for one in responses
    ]


def test_prompts_answers_and_meanings_are_put_into_the_naming():
    task, [first, second] = worded(meanings={"child": "the young of a parent"})
    assert first.text == (
        "Some words below have these meanings:\nzib: the young of an ulm\n\n"
        "Ana is an ulm, of Ben. What is he?"
    )
    assert second.text.endswith("\nAnd ulms of a zib?")
    assert task.answer_lead + first.reference == "Answer: zib"
    assert corrupted_answers(task, first) == [" grandma"]
    clean = Prompts(prompts="p.csv", concepts=CONCEPTS).own_clean_naming()
    assert worded(naming=clean, meanings={"child": "young"})[1][1].text == "And parents of a child?"


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("p.csv", ROWS.replace(" ", "\xa0")),
        ("p.csv", "\ufeff" + ROWS.replace("\n", "\r\n")),
        (
            "p.csv",
            "sep=;\nMy prompts\n\n"
            + ROWS.replace('",', '";').replace("?,", "?;").replace("t,a", "t;a"),
        ),
        (
            "p.csv",
            ",Prompt,Answer,Notes\n0,"
            + ROWS.partition("\n")[2].replace("\nAnd", ",x\n1,And")
            + ",,,\n",
        ),
        (
            "p.tsv",
            "answer\tprompt\nchild\tAna is a parent, of Ben. What is he?\n"
            "grandma\tAnd parents of a child?",
        ),
        (
            "p.jsonl",
            '{"prompt": "Ana is a parent, of Ben. What is he?", "answer": "child"}\n\n'
            '{"prompt": "And parents of a child?", "answer": ["grandma"], "id": 7}',
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_prompts(name, saved):
    def without_rows(task, prompts):
        return task, [prompt.model_dump(exclude={"problem": {"row"}}) for prompt in prompts]

    assert without_rows(*worded(saved, name)) == without_rows(*worded())


@pytest.mark.parametrize(
    "scoring", [{"scoring": "numeric"}, {"scoring": "choice"}, {"pattern": "=> (.*)"}]
)
def test_the_scoring_settings_change_no_prompt(scoring):
    text = "prompt,answer,x,y\nA parent and a child?,2,1,2"
    columns = {"choices": ["x", "y"]}
    assert worded(text, columns=columns, **scoring) == worded(text, columns=columns)


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        (ROWS.replace('"', ""), {}, "row 2: a cell has no heading"),
        (ROWS.replace("prompt", "question"), {}, "no column with the heading `prompt`"),
        (ROWS.replace(",grandma", ","), {}, "row 3: the record has no `answer`"),
        (ROWS + "And parents of a child?,x\n", {}, "row 4: the prompt repeats row 3"),
        (ROWS + "Total,2\n", {}, "row 4: the row is a spreadsheet's total"),
        (ROWS + ROWS, {}, "row 4: it repeats the headings"),
        (ROWS + '"Open,x\n', {}, "not valid CSV"),
        (ROWS, {"concepts": [*CONCEPTS, "cousin"]}, "no record .* word for cousin"),
        (ROWS.replace("Ben", "Zib"), {}, "calls child 'Zib'"),
        (ROWS, {"scoring": "numeric"}, "row 2: the answer 'child' is not a number"),
        ("prompt;answer\nA parent, a child;0,125", {"scoring": "numeric"}, "decimal or thousands"),
        ("prompt,answer\nA parent or child,1", {"scoring": "choice"}, "an option's letter or text"),
        (ROWS, {"puzzles": 3}, "only 2 distinct"),
        (ROWS, {"scoring": "function", "function": "none.py:f"}, "cannot read none.py"),
    ],
)
def test_a_mistake_is_named(text, settings, cause):
    with pytest.raises(InputError, match=cause):
        worded(text, **settings)


def test_a_concept_in_a_list_may_be_a_whole_term():
    concepts = [{"word": "Parent", "unrelated": ["parents"]}, "child"]
    assert worded(concepts=concepts)[1][1].text == "And parents of a zib?"


def test_an_exact_answer_is_found_in_its_usual_forms():
    right = ["zib", "Child.", "ulm?</think>Answer: **a zib**", r"\boxed{\text{zib}} I think"]
    right += ["The answer is zib, because he is.", "<answer>\u201cZib\u201d</answer>\nDone."]
    assert set(outcomes(right)) == {"correct"}
    wrong = ["ulm", "Answer: zib</think>Answer: ulm", "Answer: not zib"]
    assert set(outcomes(wrong)) == {"wrong"}
    assert set(outcomes(["", "He could be a zib, or not.", "Answer: zib or ulm"])) == {"unparsed"}
    cut = ["</think>Answer: zib", "</think>Answer: zib\nNext,", "Answer: zib\n"]
    assert outcomes(cut, truncated=True) == ["truncated", "correct", "truncated"]


@pytest.mark.parametrize("answer", ["B", "b", "child"])
def test_a_choice_is_named_by_its_letter_or_its_words(answer):
    record = {"prompt": "He is?", "options": ["parent", "child", "dog"], "gold": answer}
    settings = {
        "name": "p.jsonl",
        "scoring": "choice",
        "columns": {"answer": "gold", "choices": "options"},
    }
    task, [prompt] = worded(json.dumps(record), **settings)
    assert prompt.text == "He is?\nA. ulm\nB. zib\nC. dog"
    assert sorted(corrupted_answers(task, prompt)) == [" A", " C"]
    cases = {"B": "correct", "Answer: (B) zib": "correct", r"\boxed{\text{B}}": "correct"}
    cases |= {"Answer: zib": "correct", "Answer: A.": "wrong", "Answer: a zib": "correct"}
    cases |= dict.fromkeys(
        ["Answer: B or C", "Answer: (B) and (C)", "A man came.", "D"], "unparsed"
    )
    assert outcomes(cases, json.dumps(record), **settings) == list(cases.values())


def test_a_number_a_pattern_and_a_function_each_judge():
    numbers = "prompt,answer\nA parent and a child?,0.5"
    assert outcomes([r"\boxed{\frac12}", "2"], numbers, scoring="numeric") == [
        "correct",
        "wrong_number",
    ]
    found = outcomes(
        ["=> ulm; => zib; ok", "=> ulm;", "zib"], scoring="pattern", pattern=r"=> (\w+);"
    )
    assert found == ["correct", "wrong", "unparsed"]
    Path("judge.py").write_text(
        "def starts(response, answer, row):\n    return response == answer[0] + row['answer'][0]\n"
        "def vague(response, answer, row):\n    return 0.5\n"
    )
    assert outcomes(["zc", "zib"], scoring="function", function="judge.py:starts") == [
        "correct",
        "wrong",
    ]
    with pytest.raises(InputError, match="must return True or False"):
        outcomes(["zc"], scoring="function", function="judge.py:vague")


def test_likelihoods_need_a_format_that_the_pattern_takes():
    worded()
    settings = {"prompts": "p.csv", "concepts": CONCEPTS, "pattern": r"=> (\w+);"}
    assert "answer_format" in why_no_references(own_family(**settings))
    assert why_no_references(own_family(**settings, answer_format="=> {};")) is None
