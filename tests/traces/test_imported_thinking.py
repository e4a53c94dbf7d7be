"""The thinking and the answer of imported traces, as models and providers mark them."""

import json

import pytest

from frr.errors import InputError
from frr.families.prompts.source import Prompts
from frr.scoring.judge import Judge, ScoringSettings
from frr.stages.score import judge_text_trace
from frr.traces.importing import FieldMap, read_trace_records, traces_of
from frr.traces.records import thinking_of
from support.traces import completion

ASKED = "How many figs has the parent?"
DRAFT, FINAL = "Maybe \\boxed{5}. No, two more.", "The parent has 7."
CIPHER = "gAAAAABo" * 8
USER = {"role": "user", "content": ASKED}
TEXT = {"type": "text", "text": FINAL}
MESSAGE_ITEM = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": FINAL}],
}
HARMONY = "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}"


@pytest.fixture
def read(tmp_path):
    """A function that imports records, and gives the thinking and the outcome of each trace."""

    def imported(records, suffix=".jsonl", **settings):
        path = tmp_path / f"traces{suffix}"
        text = records if suffix != ".jsonl" else "\n".join(map(json.dumps, records))
        path.write_text(text, "utf-8")
        shared = Prompts(concepts=["parent", "child"], puzzles=1).shared()
        task, layout = shared.task("kin", shared.clean), FieldMap(**settings)
        traces = traces_of(read_trace_records(path, suffix, layout), "the file", layout, task)
        assert [trace.puzzle for trace in traces] == list(range(len(traces)))
        assert all(trace.prompt.startswith(ASKED) for trace in traces)
        scoring = ScoringSettings(scoring="numeric")
        scores = [judge_text_trace(Judge(task, scoring), scoring, trace) for trace in traces]
        return [(thinking_of(t), s and s.outcome) for t, s in zip(traces, scores, strict=True)]

    return imported


def record(number=0, **fields):
    return {"prompt": f"{ASKED} ({number})", "expected": 7, **fields}


def chat(*turns, **fields):
    return {"messages": [USER, *turns], "answer": 7, **fields}


def said(content, **more):
    return {"role": "assistant", "content": content, **more}


def gemini(*parts, ending="STOP"):
    reply = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending}]}
    request = {"contents": [{"role": "user", "parts": [{"text": ASKED}]}]}
    return {"request": request, "response": reply, "expected": 7}


def responses(*items, status="completed"):
    return {"input": [USER], "status": status, "output": items, "expected": 7}


def inspect(content, ending="stop", number=1, **fields):
    output = {"choices": [{"message": said(content), "stop_reason": ending}]}
    sample = {"id": number, "epoch": 1, "input": f"{ASKED} ({number})", "target": "7"}
    return sample | {"output": output, **fields}


def lm_eval(response, score):
    sent = {"gen_args_0": {"arg_0": ASKED}}
    return {"doc_id": 0, "target": "7", "arguments": sent, "resps": [[response]], "acc": score}


TAGS = [
    *("<think>{}</think>{}", "[THINK]{}[/THINK]{}", "<seed:think>{}</seed:think>{}"),
    *("◁think▷{}◁/think▷{}", "<thinking>{}</thinking>{}", "<Thought>{}</Thought>{}"),
    *("<reasoning>{}</reasoning>{}", "<mm:think>{}</mm:think>{}", "<ifm|think>{}</ifm|think>{}"),
]
CHANNELS = [
    HARMONY + "<|return|>",
    HARMONY.replace("final", "final <|constrain|>json"),
    "analysis{}assistantfinal{}",
    "<|channel>thought\n{}<channel|>{}<turn|>",
    "<unused94>thought\n{}<unused95>{}",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|open|>think<|sep|>{}<|close|>think<|sep|><|open|>response<|sep|>{}",
    "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|inner_prefix|>{}<|inner_suffix|>{}",
    "Here is my thought process:\n{}\nHere's my response:\n{}",
    "Here are my reasoning steps:\n{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
]


@pytest.mark.parametrize("form", TAGS + CHANNELS)
def test_marks_divide_the_thinking_from_the_answer(read, form):
    opened = form.partition("{}")[0] + DRAFT
    thinking = opened if form in TAGS else DRAFT
    assert read([record(response=form.format(DRAFT, FINAL))]) == [(thinking, "correct")]
    assert read([record(response=form.format(DRAFT, "It is 8."))]) == [(thinking, "wrong_number")]
    assert read([record(response=opened, expected=5)]) == [(thinking, "truncated")]


def test_every_block_of_a_channel_is_thinking(read):
    [(thinking, outcome)] = read(
        [record(response=f"analysisHm.assistantanalysis{DRAFT}assistantfinal7")]
    )
    assert (thinking, outcome) == (f"Hm.\n{DRAFT}", "correct")


@pytest.mark.parametrize(
    "text", ["analysis of figs: 7", "I counted. Here is my response: 7", "[Thinking] it is 7"]
)
def test_ordinary_words_are_no_marks(read, text):
    assert read([record(response=text)]) == [(text, "correct")]


def test_text_between_two_parts_of_thinking_is_no_answer(read):
    thought = {"type": "thinking", "thinking": "Hm."}
    parts = [thought, {"type": "text", "text": DRAFT}, thought, TEXT]
    assert read([chat(said(parts))]) == [("Hm.\n\nHm.", "correct")]


def test_an_import_states_its_own_mark(read):
    records = [record(0, response=f"{DRAFT}\n## Result\n{FINAL}"), record(1, response=DRAFT)]
    assert read(records, thinking_end="## Result") == [(DRAFT, "correct"), (DRAFT, "truncated")]
    with pytest.raises(InputError, match="has '## Verdict', which `thinking_end` names"):
        read(records, thinking_end="## Verdict")


SUMMARY = [{"type": "summary_text", "text": DRAFT}]
ANTHROPIC = said(
    [
        {"type": "redacted_thinking", "data": CIPHER},
        {"type": "thinking", "thinking": DRAFT, "signature": CIPHER},
        TEXT,
    ],
    stop_reason="end_turn",
)
BEDROCK = [{"reasoningContent": {"reasoningText": {"text": DRAFT}}}, {"text": FINAL}]
DETAILS = [
    {"type": "reasoning.summary", "summary": DRAFT},
    {"type": "reasoning.encrypted", "data": CIPHER},
]


@pytest.mark.parametrize(
    ("saved", "fields"),
    [
        (chat(said(FINAL, thinking=DRAFT)), {}),
        (chat(said(FINAL, thoughts=DRAFT)), {}),
        (chat(said(FINAL), thinking=DRAFT), {}),
        (chat(said(DRAFT, channel="analysis"), said(FINAL, channel="final")), {}),
        (chat(ANTHROPIC, thinking={"type": "enabled", "budget_tokens": 1024}), {}),
        (record(**ANTHROPIC), {}),
        (record(result={"type": "succeeded", "message": ANTHROPIC}), {}),
        (record(content=ANTHROPIC["content"]), {"answer": "content"}),
        (record(reply=ANTHROPIC), {"answer": "reply.content.-1.text"}),
        (record(message=said(FINAL, thinking=DRAFT), done=True, done_reason="stop"), {}),
        (record(thinking=DRAFT, response=FINAL, done=True), {}),
        (record(reasoning_content=DRAFT, answer=FINAL), {}),
        (record(cot=[DRAFT], answer=FINAL), {"thinking": "cot"}),
        (record(output={"message": said(BEDROCK)}, stopReason="end_turn"), {}),
        (record(**completion(FINAL, reasoning_details=DETAILS)), {}),
        (record(**completion(FINAL, reasoning=DRAFT, reasoning_details=DETAILS)), {}),
        (record(**completion(FINAL, reasoning=DRAFT)), {"answer": "choices.0.message.content"}),
        (record(**completion(f"{DRAFT}</think>{FINAL}", reasoning=DRAFT)), {}),
        (record(**completion(None, reasoning=HARMONY.format(DRAFT, FINAL))), {}),
        (record(completion=[said(f"{DRAFT}</think>{FINAL}")]), {}),
        (record(outputs=[{"text": f"{DRAFT}</think>{FINAL}", "finish_reason": "stop"}]), {}),
        (gemini({"text": DRAFT, "thought": True}, {"text": FINAL, "thoughtSignature": CIPHER}), {}),
        (chat({"role": "model", "parts": [{"text": DRAFT, "thought": True}, {"text": FINAL}]}), {}),
        (
            responses(
                {"type": "reasoning", "summary": SUMMARY, "encrypted_content": CIPHER}, MESSAGE_ITEM
            )
            | {"reasoning": {"effort": "low", "summary": "auto"}, "error": None},
            {},
        ),
        (
            responses(
                {
                    "type": "reasoning",
                    "summary": [{"type": "summary_text", "text": "Counting."}],
                    "content": [{"type": "reasoning_text", "text": DRAFT}],
                },
                MESSAGE_ITEM,
            ),
            {},
        ),
        (
            inspect(
                [
                    {"type": "reasoning", "redacted": True, "reasoning": CIPHER, "summary": DRAFT},
                    TEXT,
                ]
            ),
            {},
        ),
        (inspect(f"{DRAFT}</think>{FINAL}", "unknown"), {}),
    ],
)
def test_a_providers_thinking_is_read_and_its_ciphertext_is_not(read, saved, fields):
    assert read([saved], fields=fields) == [(DRAFT, "correct")]


@pytest.mark.parametrize(
    "hidden",
    [
        inspect([{"type": "reasoning", "redacted": True, "reasoning": CIPHER}, TEXT]),
        chat(said([{"type": "redacted_thinking", "data": CIPHER}, TEXT])),
        chat(said([{"type": "thinking", "thinking": "", "signature": CIPHER}, TEXT])),
        chat(said(FINAL, reasoning=CIPHER)),
        record(1, thinking=CIPHER, answer=FINAL),
        responses({"type": "reasoning", "summary": []}, MESSAGE_ITEM),
        gemini({"text": FINAL, "thoughtSignature": CIPHER}),
    ],
)
def test_an_answer_does_not_stand_in_for_hidden_thinking(read, hidden):
    shown = record(thinking=DRAFT, answer=FINAL)
    assert read([hidden, shown]) == [("", "correct"), (DRAFT, "correct")]
    with pytest.raises(InputError, match="redacted or encrypted all the thinking"):
        read([hidden])
    assert read([hidden], fields={"thinking": None}) == [(FINAL, "correct")]


@pytest.mark.parametrize(
    "cut",
    [
        record(thinking=DRAFT, answer=""),
        record(thinking=DRAFT, answer=None),
        record(response=DRAFT, prompt=f"{ASKED}\n<think>\n"),
        chat(said("", thinking=DRAFT)),
        record(message=said("", thinking=DRAFT), done_reason="length"),
        record(**said([{"type": "thinking", "thinking": DRAFT}], stop_reason="max_tokens")),
        gemini({"text": DRAFT, "thought": True}, ending="MAX_TOKENS"),
        responses({"type": "reasoning", "summary": SUMMARY}, status="incomplete"),
        lm_eval(f"<|channel>thought\n{DRAFT}", 1.0),
    ],
)
def test_thinking_that_never_ended_is_truncated(read, cut):
    assert read([cut]) == [(DRAFT, "truncated")]


@pytest.mark.parametrize(
    ("neighbour", "unmarked", "outcome"),
    [
        (f"Hm.</think>{FINAL}", record(response=DRAFT), "truncated"),
        (f"Hm.</think>{FINAL}", record(**completion(DRAFT)), "truncated"),
        (
            f"Hm.</think>{FINAL}",
            inspect(DRAFT, "unknown", scores={"s": {"value": "C"}}),
            "truncated",
        ),
        (f"<think>Hm.</think>{FINAL}", record(response=DRAFT, finish_reason="length"), "truncated"),
        (f"<think>Hm.</think>{FINAL}", record(**completion(None, reasoning=DRAFT)), "truncated"),
        (f"<think>Hm.</think>{FINAL}", record(response=DRAFT), "wrong_number"),
        (FINAL, record(response=DRAFT), "wrong_number"),
    ],
)
def test_its_neighbours_show_whether_an_unmarked_text_is_thinking(
    read, neighbour, unmarked, outcome
):
    assert read([record(9, response=neighbour), unmarked])[1] == (DRAFT, outcome)


def test_a_stray_mark_does_not_cut_off_the_finished_answers_beside_it(read):
    texts = [f"Hm.</think>{FINAL}", FINAL, FINAL]
    finished = [record(n, **completion(text)) for n, text in enumerate(texts)]
    assert {outcome for _, outcome in read(finished)} == {"correct"}
    unsaid = [record(n, response=text) for n, text in enumerate(texts)]
    assert {outcome for _, outcome in read(unsaid, fields={"truncated": None})} == {"correct"}


@pytest.mark.parametrize(
    ("records", "settings", "cause"),
    [
        ([record(reasoning=DRAFT, answer=FINAL)], {}, "`fields: {thinking: reasoning}`"),
        ([record(response=f"thought\n{DRAFT}{FINAL}")], {}, "skip_special_tokens=False"),
        ([record(response=f"{DRAFT}<|think_end|>{FINAL}")], {}, r"thinking_end: '<\|think_end"),
        ([record(response=[FINAL, DRAFT])], {}, "several texts"),
        ([record(response=None, answer="7")], {}, "Say which the model wrote"),
        ([responses(MESSAGE_ITEM, status="failed")], {}, "ended the reply with `failed`"),
        ([record(thinking=DRAFT, final=FINAL)], {}, "It has prompt, expected, thinking, final"),
        ([{"text": ASKED, "reply": FINAL}], {"fields": {"prompt": "text"}}, "{answer: NAME}"),
        ([{"text": ASKED, "answer": FINAL}], {}, "It has text, answer.*{prompt: NAME}"),
        ([{"text": ASKED}], {"fields": {"prompt": "txt"}}, "`fields.prompt` names. It has text."),
        ([record(answer=FINAL, run=1)], {"where": {"run": 2}}, "values of `run` include 1"),
    ],
)
def test_what_is_unclear_is_refused_with_its_setting(read, records, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(records, **settings)


def test_a_field_that_only_sounds_like_thinking_can_be_left_alone(read):
    assert read([record(answer=FINAL, reasoning_effort="high")]) == [(FINAL, "correct")]
    graded = record(answer=FINAL, grader_reasoning="It is right.")
    assert read([graded], fields={"thinking": None}) == [(FINAL, "correct")]


@pytest.mark.parametrize(
    ("saved", "thinking"),
    [
        ({"answer": FINAL}, FINAL),
        ({"response": FINAL}, FINAL),
        ({"thinking": DRAFT}, DRAFT),
        ({}, ""),
    ],
)
def test_a_trace_with_no_right_answer_is_not_scored(read, saved, thinking):
    assert read([{"text": ASKED, **saved}], fields={"prompt": "text"}) == [(thinking, None)]


def test_one_saved_reply_and_a_table_of_questions_are_read(read):
    assert read(json.dumps(record(**ANTHROPIC)), ".json") == [(DRAFT, "correct")]
    table = f'question,thinking,response,answer\n{ASKED},"{DRAFT}",{FINAL},7\n'
    assert read(table, ".csv") == [(DRAFT, "correct")]


def test_a_trace_that_is_logged_twice_is_one_puzzle(read):
    first, second = record(0, answer=FINAL), record(1, answer="It is 8.")
    assert read([first, first | {"id": 5}, second]) == [
        (FINAL, "correct"),
        ("It is 8.", "wrong_number"),
    ]


def test_a_prompts_other_traces_are_no_further_puzzles(read):
    samples = [record(answer=FINAL, sample=0), record(answer="It is 8.", sample=1)]
    with pytest.raises(InputError, match="twice, in line 1 and line 2, with different responses"):
        read(samples)
    assert (
        read(samples, repeats="first") == read(samples, where={"sample": 0}) == [(FINAL, "correct")]
    )
    assert len(read(samples, repeats="separate")) == 2


def test_a_log_that_scores_each_trace_twice_is_refused(read):
    lines = [lm_eval(FINAL, 0.0), lm_eval(FINAL, 1.0)]
    with pytest.raises(InputError, match="different scores"):
        read(lines)
    assert read(lines, fields={"correct": None}) == [(FINAL, "correct")]
    with pytest.raises(InputError, match="once for each epoch"):
        read([inspect(FINAL), inspect(FINAL, epoch=2)])
