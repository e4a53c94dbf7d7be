import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from frr.families import listed_namings
from frr.models.codec import Codec
from frr.namings.naming import Naming
from frr.traces.mentions import find_mentions
from support.traces import trace_of

NAMINGS = listed_namings("blocksworld")


@pytest.mark.parametrize(
    ("naming", "pieces", "expected"),
    [
        ("clean", "un|stack| and| Stack| it", [("unstack", 0, 2), ("stack", 3, 4)]),
        ("clean", "hay|stack| un|-|stack| stacks", []),
        ("clean", "I| PICK| up|,| pick|-up", [("pick-up", 1, 3), ("pick-up", 4, 6)]),
        ("clean", "A| on| the| table|.", [("ontable", 1, 4)]),
        ("mystery-1", "_|cr|aving|_| **|attack**", [("on", 1, 3), ("pick-up", 5, 6)]),
        ("mystery-1", "painful| Spain| pain|2| pain", [("holding", 4, 5)]),
        ("mystery-1", "pain|</|think>| pain", [("holding", 0, 1)]),
    ],
)
def test_mentions_are_whole_words_before_the_end_of_thinking(naming, pieces, expected):
    assert find_mentions(trace_of(pieces.split("|")), NAMINGS[naming]) == expected


def test_a_tag_in_the_prompt_does_not_end_thinking():
    trace = trace_of(["</think>", " pain", "</think>", " pain"], prompt_length=1)
    assert find_mentions(trace, NAMINGS["mystery-1"]) == [("holding", 1, 2)]


@pytest.fixture
def codec(tmp_path):
    """A tokenizer with a token for each byte."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: i for i, byte in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return Codec(tmp_path)


def test_a_mention_has_every_byte_of_its_characters_and_no_other(codec):
    naming = Naming(name="n", terms={"a": "医生", "b": "의사", "c": "uncle"})
    trace = trace_of(codec.pieces(codec.encode("是医生uncle吗 의사가")))
    assert find_mentions(trace, naming) == [("a", 3, 9), ("c", 9, 14), ("b", 18, 24)]


def test_characters_split_over_tokens_keep_later_mentions_in_place(codec):
    text = "🙂 → été x"
    pieces = codec.pieces(codec.encode(text))
    assert "".join(pieces) == text
    naming = Naming(name="n", terms={"a": "été", "b": "x"})
    assert find_mentions(trace_of(pieces), naming) == [("a", 9, 14), ("b", 15, 16)]
