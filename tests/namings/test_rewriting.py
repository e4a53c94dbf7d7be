"""Finding and rewriting a verb that is parted from its particle."""

import pytest

from frr.families import built_in, listed_namings
from frr.namings.rewriting import rewrite

BLOCKS, NAMINGS = built_in("blocksworld"), listed_namings("blocksworld")
CLEAN = NAMINGS["clean"]


@pytest.mark.parametrize(
    ("text", "said", "rewritten"),
    [
        ("So I picked it up.", ["pick-up"], "So I attacked it."),
        ("Pick A up, put it back down.", ["pick-up", "put-down"], "Attack A, succumb it back."),
        ("put the red block down", ["put-down"], "succumb the red block"),
        ("pick **A** up", ["pick-up"], "attack **A**"),
        ("I pick a plan and write it up.", [], None),
        ("Which to pick\u2014up to you.", [], None),
        ("I pick the best up-to-date one.", [], None),
        ("un\u2011stack", [], None),
    ],
)
def test_a_verb_may_be_parted_from_its_particle(text, said, rewritten):
    assert [concept for concept, _, _ in CLEAN.find(text)] == said
    assert rewrite(text, CLEAN, NAMINGS["mystery-1"]) == (rewritten or text)
