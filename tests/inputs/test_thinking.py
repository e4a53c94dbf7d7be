"""The marks of thinking, and where they divide a response."""

import time

import pytest

from frr.inputs.traces.thinking import split_response, thinking_ends
from frr.traces.records import Trace


@pytest.mark.parametrize(
    ("template", "ends"),
    [
        ("{{ text.split('</think>')[-1] }}", ["</think>"]),
        ("{{ '[THINK]' + part + '[/THINK]' }}", ["[/THINK]"]),
        ("<seed:think>{{ a }}</seed:think>", ["</seed:think>"]),
        ("{{ '<|channel>thought\n' + a + '<channel|>' }}<|think|>", ["<channel|>"]),
        ("<|channel|>analysis<|message|>", ["<|channel|>final<|message|>"]),
        ("<|START_THINKING|>{{ plan }}<|END_THINKING|>", ["<|END_THINKING|>"]),
        ("{{ content.split('</thought>')[-1] }}", ["</thought>"]),
        (
            "after 'Here is my thought process:' and 'Here is my response:'",
            ["Here is my response:"],
        ),
        ("Explain calls in <reasoning></reasoning>. </think>", ["</think>"]),
        ("</think> [/THINK]", ["</think>", "[/THINK]"]),
        ("{{ message[thinking] }} [INST] [/INST] <tool_call></tool_call>", []),
        ("Here is my response: a List<Thought>.", []),
    ],
)
def test_the_end_of_thinking_is_found_in_a_template(template, ends):
    assert thinking_ends(template) == ends


@pytest.mark.parametrize(
    ("response", "truncated", "thinking", "answer"),
    [
        ("a</think>7", False, "a", "7"),
        ("7", False, "7", "7"),
        ("7", True, "7", None),
        ("<think>7", False, "<think>7", None),
        ("a</think>5<think>b</think>7", False, "a</think>5<think>b", "7"),
        ("a</think>5? No.</think>7", False, "a</think>5? No.", "7"),
        ("a</think>5<think>b", False, "a</think>5<think>b", None),
        ("a</think>5<think>b</think>", True, "a</think>5<think>b", ""),
        ("a</think>7<think>b</think>\n", False, "a", "7"),
        ("a</think>7</think>", False, "a", "7"),
        ("7<think>b</think>", False, "7<think>b", "7"),
        ("a, so 7</think>", False, "a, so 7", ""),
        ("a</think>7<|im_end|>", False, "a", "7"),
    ],
)
def test_the_answer_is_the_last_text_outside_the_thinking(response, truncated, thinking, answer):
    assert split_response(response, "</think>", truncated) == (thinking, answer)


def test_a_mark_that_nothing_opens_ends_the_thinking_once():
    assert split_response("a\n\nb\n\nc", "\n\n", False) == ("a", "b\n\nc")


@pytest.mark.parametrize(("lead", "opening"), [("<think>\n", "<think>"), ("</think>\n", "")])
def test_a_local_trace_thinks_until_its_last_block_ends(lead, opening):
    pieces = [lead, "a", "</think>", "5", "<think>", "b", "</think>", "7", ""]
    trace = Trace(
        puzzle=0,
        tokens=list(range(len(pieces))),
        pieces=pieces,
        prompt_length=1,
        truncated=False,
        thinking_tag="</think>",
    )
    assert (trace.thinking_end, trace.opening) == (6, opening)


@pytest.mark.parametrize("piece", ["</think>", "<|", "</a", "\n ", "<think>", "<|aaaa"])
def test_a_model_that_loops_on_a_mark_is_read_quickly(piece):
    start = time.process_time()
    thinking_ends(piece * 50_000)
    split_response(piece * 50_000, "</think>", False)
    assert time.process_time() - start < 3
