"""Traces that were written elsewhere: reading, rewriting and scoring them."""

import json

import pytest

from frr.cli import main
from frr.errors import InputError
from frr.families import built_in, listed_namings
from frr.families.gsm8k.wording import word_list
from frr.inputs.traces.planbench import read_results
from frr.namings.rewriting import rewrite, without_own_uses
from frr.traces.importing import FieldMap, planbench_traces, read_trace_records, traces_of
from frr.traces.records import thinking_of
from support.traces import planbench_file

NAMINGS = listed_namings("blocksworld")
LINE = {"id": 7, "prompt": "Café?", "thinking": "Hm\u2028", "answer": "4", "problem": {"answer": 4}}


def test_frr_score_prints_ids_outcomes_and_plans_in_planbench_letters(tmp_path, capsys):
    query = (
        "[STATEMENT]\nAs initial conditions I have that, the hand is empty, the blue block is "
        "clear, the blue block is on top of the orange block and the orange block is on the table."
        "\nMy goal is to have that the blue block is on the table."
    )
    answers = ["1. **Unstack blue from orange**\n2. Put down the blue block", "(pick-up b)", None]
    instances = [
        {"instance_id": n, "query": query, "llm_raw_response": answer}
        for n, answer in enumerate(answers, 5)
    ]
    path = tmp_path / "r.json"
    path.write_text(json.dumps({"domain": "blocksworld", "instances": instances}), "utf-8-sig")
    assert main(["score", str(path)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "id,outcome,plan",
        "5,correct,(unstack b c) (put-down b)",
        "6,invalid,(pick-up b)",
        "7,unparsed,",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not valid JSON"),
        ("{}", "not a PlanBench result file"),
        ('{"domain": "sokoban", "instances": []}', "of the domain sokoban"),
        ('{"domain": "logistics", "instances": [{"instance_id": 1}]}', "entry 1 of `instances`"),
    ],
)
def test_frr_score_says_what_is_wrong_with_a_file(tmp_path, capsys, content, message):
    (tmp_path / "r.json").write_text(content)
    assert main(["score", str(tmp_path / "r.json")]) == 2
    assert message in capsys.readouterr().err


def test_a_planbench_trace_keeps_its_thinking_apart_from_its_answer(tmp_path):
    task = built_in("blocksworld").task("blocks", NAMINGS["mystery-1"])
    [trace] = planbench_traces(read_results(planbench_file(tmp_path / "r.json", 1)), "file", task)
    assert thinking_of(trace).startswith("Attack needs")
    assert trace.problem.goal == (("on", "a", "b"),)


def read_trace_lines(path):
    task = word_list().task("sums", word_list().clean)
    return traces_of(read_trace_records(path, ".jsonl", FieldMap()), str(path), FieldMap(), task)


def test_a_trace_file_from_windows_reads_like_a_clean_one(tmp_path):
    text = json.dumps(LINE, ensure_ascii=False) + "\n"
    (tmp_path / "a").write_text(text, "utf-8")
    (tmp_path / "b").write_text(text + "\n", "utf-8-sig", newline="\r\n")
    (tmp_path / "c").write_text(text, "utf-16")
    [trace] = read_trace_lines(tmp_path / "a")
    assert (trace.id, trace.response, trace.problem.answer) == ("7", "Hm\u2028</think>4", 4)
    assert read_trace_lines(tmp_path / "b") == [trace]
    with pytest.raises(InputError, match="not UTF-8"):
        read_trace_lines(tmp_path / "c")


@pytest.mark.parametrize(
    ("second", "message"),
    [({"prompt": "?"}, "line 2: answer"), (LINE | {"problem": None}, "on every line, or on none")],
)
def test_a_bad_line_is_named(tmp_path, second, message):
    (tmp_path / "t").write_text(f"{json.dumps(LINE)}\n{json.dumps(second)}")
    with pytest.raises(InputError, match=message):
        read_trace_lines(tmp_path / "t")


@pytest.mark.parametrize("name", [f"mystery-{n}" for n in range(2, 21)])
def test_rewriting_changes_every_mention_and_nothing_else(name):
    text = "Attack A, then FEAST. B craves C; attacking takes _harmony_, not a counterattack."
    source, target = NAMINGS["mystery-1"], NAMINGS[name]
    new = rewrite(text, source, target)
    assert [c for c, *_ in target.find(new)] == [c for c, *_ in source.find(text)]
    assert new.startswith(target.terms["pick-up"].word.capitalize() + " A, then ")
    assert target.terms["unstack"].word.upper() in new and new.endswith("_, not a counterattack.")


def test_a_word_that_the_text_had_already_is_no_mention_once_it_is_rewritten():
    clean, mystery = (listed_namings("blocksworld")[name] for name in ("clean", "mystery-1"))
    text = "Let me attack this problem. First pick up A."
    assert len(list(mystery.find(rewrite(text, clean, mystery)))) == 2
    rewritten = rewrite(without_own_uses(text, clean, mystery), clean, mystery)
    assert rewritten == "Let me ... this problem. First attack A."
