"""Time in uses: which mentions a timestamp pools, and where it cuts a text."""

import pytest

from frr.base import Concept
from frr.namings.naming import Naming
from frr.representations.sampling import Sampling
from frr.traces.outline import Outline
from support.traces import trace_of

NAMING = Naming(name="n", terms={"a": "zap", "b": "two words"})
CONCEPTS = [Concept(name=name, kind="action", arity=0) for name in "ab"]
SAMPLING = Sampling(
    unit="mentions", window=1, stride=1, pool=1, timestamps=(1, 2, 3), layers=(1,), depth=1,
    origin="response", preceding_token=False, full_grid=False, max_tokens=100,
)  # fmt: skip
#       0     1   2   3      4   5     6   7      8   9   10    11  12    13  14  15
TEXT = "zap . The zap barks . zap and two words run . Then two words . zap !"


def read(text=TEXT, **settings):
    sampling = SAMPLING.model_copy(update=settings)
    outline = Outline.of(trace_of([f" {word}" for word in text.split()], 0, 2), NAMING)
    clock = sampling.clock(outline, CONCEPTS)
    counts, pool = sampling.plan(sampling.views()["depth"], outline.mentions, clock, CONCEPTS)
    return clock, counts.tolist(), [span[:2] for span in pool.spans]


def test_a_timestamp_pools_that_use_of_each_word_wherever_it_stands():
    _, counts, spans = read()
    assert counts == [[1, 1], [1, 1], [1, 0]]
    assert spans == [(3, 4), (8, 10), (6, 7), (13, 15), (16, 17)]


def test_a_wider_window_takes_earlier_uses_too():
    assert read(window=2)[1] == [[1, 1], [2, 2], [2, 1]]


def test_the_cut_follows_the_sentence_in_which_the_last_word_reaches_its_count():
    clock, _, _ = read()
    assert [clock.position(uses) for uses in (0, 1, 2, 3)] == [2, 12, 16, 18]
    assert clock.thinking_end == 2, "one word has no third use, so the trace leaves the cohort"


def test_a_text_with_no_sentences_is_cut_before_the_next_use():
    clock, _, _ = read("so : zap two words and zap two words zap")
    assert [clock.position(uses) for uses in (1, 2)] == [6, 9]


def test_uses_in_the_prompt_count_only_if_positions_count_from_it():
    text = "so zap . two words . zap"
    assert read(text)[2] == [(6, 7), (3, 5)]
    assert read(text, origin="prompt")[2] == [(1, 2), (3, 5), (6, 7)]


@pytest.mark.parametrize(("word_tokens", "span"), [("mean", (8, 10)), ("last", (9, 10))])
def test_a_word_is_all_its_tokens_or_its_last(word_tokens, span):
    assert read(word_tokens=word_tokens)[2][1] == span
