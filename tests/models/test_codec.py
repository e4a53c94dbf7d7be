import random

import pytest
from tokenizers import Tokenizer, decoders, models

from frr.models.codec import Codec, reencode
from frr.traces.records import TextTrace
from support.tiny import saved_model

WORDS = ["\u2581we", "\u2581buy", "\u2581figs"]


@pytest.fixture(scope="module")
def byte_fallback(tmp_path_factory):
    """Each byte's token is its value, and the words follow."""
    pieces = [*(f"<0x{byte:02X}>" for byte in range(256)), *WORDS]
    tokenizer = Tokenizer(models.BPE({p: n for n, p in enumerate(pieces)}, [], byte_fallback=True))
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("\u2581", " "), decoders.ByteFallback(), decoders.Fuse()]
    )
    tokenizer.save(str((folder := tmp_path_factory.mktemp("bytes")) / "tokenizer.json"))
    return Codec(folder)


def test_a_stray_byte_spares_the_character_before_it(byte_fallback):
    pieces = byte_fallback.pieces([*"é".encode(), 0xE2, 256, 257])
    assert pieces == ["", "é", "", "\ufffd we", " buy"]


def test_words_keep_their_tokens_among_any_bytes(byte_fallback):
    draws, choices = random.Random(0), [*"é€a😀".encode(), 256, 257, 258]
    for _ in range(500):
        tokens = draws.choices(choices, k=12)
        for token, piece in zip(tokens, byte_fallback.pieces(tokens), strict=True):
            assert token < 256 or piece.endswith(" " + WORDS[token - 256][1:])


@pytest.mark.parametrize(
    ("lead", "response", "tag", "read"),
    [
        ("A: <think>\n", "<think>\nHm.</think>18", "</think>", "Hm."),
        ("A: <think>", "\n<think>\nHm.</think>18", "</think>", "\nHm."),
        ("A: <think>\n", "Hm.</think>18", "</think>", "Hm."),
        ("A: <seed:think>", "<think>Hm.</think>18", "</seed:think>", "Hm."),
        ("A: <|START_THINKING|>", "<think>Hm.</think>18", "<|END_THINKING|>", "Hm."),
        ("A:", "<think>Hm.</think>18", "</think>", "<think>Hm."),
    ],
)
def test_a_reader_has_its_thinking_opened_once(tmp_path, lead, response, tag, read):
    saved_model(tmp_path)
    codec = Codec(tmp_path)
    trace = TextTrace(
        puzzle=0,
        prompt="",
        response=response,
        truncated=False,
        thinking_tag="</think>",
        problem=None,
    )
    assert reencode(trace, codec.encode(lead), codec, 99, tag).response == read
