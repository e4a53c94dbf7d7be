"""Traces as other tools save them. Each case is one right answer to one question."""

import json
import zipfile

import pytest

from frr.base import Record
from frr.errors import InputError
from frr.families.prompts.source import Prompts
from frr.scoring.judge import Judge, ScoringSettings
from frr.stages.score import judge_text_trace
from frr.storage.pages import read_slice
from frr.traces.importing import FieldMap, read_trace_records, traces_of
from support.data import DATA
from support.traces import completion

ASKED, WHOLE = "Who is the parent?", "Hm.</think>Ana"
USER = {"role": "user", "content": ASKED}
REPLY = completion("Ana", reasoning="Hm.")
LM_EVAL = {
    "doc_id": 0,
    "doc": {"question": "unused"},
    "target": "Ana",
    "arguments": {"gen_args_0": {"arg_0": ASKED, "arg_1": {"until": []}}},
    "resps": [[WHOLE]],
    "filter": "strict-match",
    "metrics": ["exact_match"],
    "exact_match": 1.0,
}
TEMPLATED = LM_EVAL | {"arguments": [[f"<|im_start|>user\n{ASKED}<|im_end|>", {}]]}
SHARE_GPT = {"turns": [{"from": "human", "value": ASKED}], "response": WHOLE, "target": "Ana"}
PARTS = [{"type": "reasoning", "reasoning": "attachment://f00"}, {"type": "text", "text": "Ana"}]
INSPECT = {
    "id": 1,
    "epoch": 1,
    "input": "unused",
    "target": "Ana",
    "messages": [USER, {"role": "assistant", "content": PARTS}],
    "output": {"choices": [{"message": {"content": PARTS}, "stop_reason": "stop"}]},
    "scores": {"match": {"value": "C"}},
    "attachments": {"f00": "Hm."},
}


def read(tmp_path, records, suffix=".jsonl", scoring="exact", **layout):
    path = tmp_path / f"traces{suffix}"
    if suffix == ".eval":
        with zipfile.ZipFile(path, "w") as archive:
            for record in records:
                archive.writestr(f"samples/{record['id']}_epoch_1.json", json.dumps(record))
    elif suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, records)))
    else:
        path.write_text(records if suffix == ".csv" else json.dumps(records))
    return read_file(path, scoring, **layout)


def read_file(path, scoring="exact", **layout):
    shared = Prompts(concepts=["parent", "child"], puzzles=1).shared()
    task, layout = shared.task("kin", shared.clean), FieldMap(**layout)
    traces = traces_of(read_trace_records(path, path.suffix, layout), "the file", layout, task)
    settings = ScoringSettings(scoring=scoring)
    return [judge_text_trace(Judge(task, settings), settings, trace) for trace in traces], traces


@pytest.mark.parametrize(
    ("records", "options"),
    [
        ([{"prompt": ASKED, "thinking": "Hm.", "answer": "Ana", "correct": True}], {}),
        ([{"prompt": ASKED, "response": WHOLE, "expected": "Ana"}], {}),
        ([{"messages": [USER, {"role": "assistant", "content": WHOLE}], "answer": "Ana"}], {}),
        ([{"messages": [USER, REPLY["choices"][0]["message"]], "problem": "?", "correct": 1}], {}),
        ([{"prompt": ASKED, "target": "Ana", **REPLY}], {}),
        ([{"request": {"messages": [USER]}, "response": REPLY, "correct": "yes"}], {}),
        (
            [
                {
                    "body": {"messages": [USER]},
                    "response": {"body": REPLY},
                    "error": None,
                    "target": "Ana",
                }
            ],
            {},
        ),
        ([LM_EVAL], {}),
        ([LM_EVAL | {"arguments": [[ASKED, {}]], "metrics": None}], {}),
        (
            [LM_EVAL | {"filter": "other", "exact_match": 0}, LM_EVAL],
            {"where": {"filter": "strict-match"}},
        ),
        ([LM_EVAL | {"exact_match": 0}], {"fields": {"correct": None}}),
        ([TEMPLATED | {"doc": {"question": ASKED}}], {"fields": {"prompt": "doc.question"}}),
        (
            [LM_EVAL | {"resps": [["Ben", WHOLE]], "exact_match": 0}],
            {"fields": {"answer": "resps.0.1"}},
        ),
        ([SHARE_GPT], {"fields": {"prompt": "turns.0.value"}}),
        ({"eval": {}, "samples": [INSPECT]}, {"suffix": ".json"}),
        ([INSPECT], {"suffix": ".eval"}),
        (
            f"Prompt;Response;Correct\n{ASKED};{WHOLE};TRUE\n",
            {"suffix": ".csv", "scoring": "column"},
        ),
        (
            [{"q": [USER], "out": [{"text": WHOLE}], "answer": "Ana"}],
            {
                "suffix": ".json",
                "fields": {"prompt": "q", "answer": "out.-1.text", "expected": "answer"},
            },
        ),
    ],
)
def test_every_form_gives_the_same_trace(tmp_path, records, options):
    [judged], [trace] = read(tmp_path, records, **options)
    assert (trace.prompt, trace.response, trace.thinking_tag) == (ASKED, WHOLE, "</think>")
    assert judged.outcome == "correct"


@pytest.mark.parametrize(
    ("name", "ending", "correct", "truncated"),
    [
        ("inspect.eval", "is named.</think>Ana", [True, False, False], [False, False, True]),
        ("lm-eval.jsonl", "is named.</think>Ana", [True, False, False], [False, False, True]),
        ("lm-eval-chat.jsonl", "Ana", [False] * 3, [False] * 3),
    ],
)
def test_files_that_the_tools_themselves_wrote(name, ending, correct, truncated):
    """By Inspect 0.3.298 and lm-evaluation-harness 0.4.13, from a server with fixed replies."""
    _, traces = read_file(DATA / "traces" / name)
    assert traces[1].prompt.endswith("Dan is the child of Cleo. Who is the parent?")
    assert traces[0].response.endswith(ending)
    assert [trace.correct for trace in traces] == correct
    assert [trace.truncated for trace in traces] == truncated


@pytest.mark.parametrize("lost", [slice(1500, 1600), slice(5000, None)])
def test_a_damaged_inspect_log_is_refused(tmp_path, lost):
    content = bytearray((DATA / "traces/inspect.eval").read_bytes())
    del content[lost]
    (tmp_path / "log.eval").write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        read_file(tmp_path / "log.eval")


def test_a_log_that_was_packed_again_by_an_unknown_method_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "log.eval", "w") as archive:
        archive.writestr("samples/1_epoch_1.json", json.dumps(INSPECT))
    content = bytearray((tmp_path / "log.eval").read_bytes())
    # Both of its headers now name Deflate64, which Windows may choose.
    content[8] = content[content.index(b"PK\x01\x02") + 10] = 9
    (tmp_path / "log.eval").write_bytes(content)
    with pytest.raises(InputError, match="method is not supported"):
        read_file(tmp_path / "log.eval")


@pytest.mark.parametrize("verdict", [False, 0, 0.0, "False", "I", "0.0", "no"])
def test_a_files_own_verdict_stands(tmp_path, verdict):
    _, [trace] = read(
        tmp_path, [{"prompt": ASKED, "response": "Ana", "target": "Ana", "correct": verdict}]
    )
    assert trace.correct is False and trace.problem is None


@pytest.mark.parametrize(
    ("records", "options", "cause"),
    [
        ([{"prompt": ASKED, "response": WHOLE, "answer": "Ana"}], {}, "Say which the model wrote"),
        (
            [{"prompt": ASKED, "text": WHOLE}],
            {},
            "line 1: answer.*It has prompt, text, and `fields`",
        ),
        ([{"prompt": ASKED, "answer": "A", "correct": 0.5}], {}, "line 1: correct"),
        ([{"prompt": ASKED, "answer": "A"}, SHARE_GPT | {"prompt": "?"}], {}, "no right answer"),
        ([{"prompt": ASKED, "answer": "A"}], {"scoring": "column"}, "no `correct`"),
        ([{"prompt": ASKED, "answer": "A"}], {"fields": {"correct": "ok"}}, "has no `ok`"),
        ([{"prompt": ASKED, **completion("A", "error")}], {}, "ended the reply with `error`"),
        ([LM_EVAL, LM_EVAL | {"filter": "other"}], {}, "where: {filter: other}"),
        ([LM_EVAL | {"resps": [[["-1.5", "False"]]]}], {}, "generate_until"),
        ([TEMPLATED], {}, "in a chat template.*doc.question"),
        ([SHARE_GPT], {"fields": {"prompt": "turns"}}, "no turn has `content`"),
        ([{"prompt": [ASKED], "answer": "A"}], {}, "no turn has `content`"),
        ([INSPECT, INSPECT | {"epoch": 2}], {}, "where: {epoch: 1}"),
        ([INSPECT | {"error": {"message": "timed out"}}], {}, "failed: timed out"),
        ([INSPECT | {"scores": {"a": {"value": "C"}, "b": {"value": "I"}}}], {}, "scores.b.value"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, records, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, records, **options)


class Numbered(Record):
    number: int


def test_a_file_is_parsed_once_for_all_its_shards_and_again_when_it_changes(tmp_path):
    parsed = []

    def parse():
        parsed.append(1)
        return [Numbered(number=number) for number in range(130)]

    for start in range(0, 160, 40):
        own, count = read_slice(tmp_path, "a", Numbered, parse, (start, start + 40))
        assert [one.number for one in own] == list(range(130))[start : start + 40] and count == 130
    assert len(parsed) == 1
    read_slice(tmp_path, "b", Numbered, parse, (0, 1))
    assert len(parsed) == 2 and [path.name for path in tmp_path.iterdir()] == ["b"]
