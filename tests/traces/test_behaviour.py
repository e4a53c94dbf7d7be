import numpy as np
import pytest

from frr.errors import InputError
from frr.traces.behaviour import Labeller, read_cues

CUES = {"search": ["to get"], "check": ["let's verify"]}


def test_a_cue_labels_its_reach_and_stretches_leave_no_gap():
    text = (
        "Hello. To get A, move B. Then C. Then D.\nLet\u2019s verify: step 1. is fine. Altogether."
    )
    stretches = Labeller(CUES, reach=2).stretches(text)
    assert [(one.label, text[one.start : one.end]) for one in stretches] == [
        ("unlabelled", "Hello. "),
        ("search", "To get A, move B. Then C. "),
        ("unlabelled", "Then D.\n"),
        ("check", "Let\u2019s verify: step 1. is fine. Altogether."),
    ]


def test_shares_are_of_the_characters_in_each_part():
    labeller = Labeller(CUES, reach=1)
    shares = labeller.shares(labeller.stretches("To get it.".ljust(30) + "Well done."), bins=2)
    np.testing.assert_allclose(shares, [[1, 0.5], [0, 0], [0, 0.5]])


def test_the_built_in_cues_have_the_five_behaviours():
    labels = ["comparison", "backward_search", "exploration", "plan_formulation", "verification"]
    assert list(read_cues(None)) == labels


@pytest.mark.parametrize(
    ("text", "message"), [("a: [so]\nb: [So]", "a cue for both a and b"), ("a: so", "a list")]
)
def test_bad_cues_are_refused(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_cues(str(tmp_path / "c.yaml"))
