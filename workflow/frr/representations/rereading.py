"""Reading a trace again, to separate what is learnt about a word from the text around it.

Each view holds the state of a concept's word before the thinking, and at each reported timestamp:
- `joint`: in its last mention in the prompt or the window, without the token before.
- `short_memory`: in that same mention, read with only the last few tokens before it.
- `sentences`: in fixed sentences, appended where the trace is cut. `sentence_N` is one of them.
- `placebo`: in those sentences, after the same text with the words' uses shuffled.
- `filler`: in those sentences, after filler text that is as long as the cut trace.
- `mentions`: in every mention in the window, without the token before. Only geometry needs it.
- `previous_token`: in those same mentions, each read with only the one token before it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, PositiveInt

from frr.base import Concept, Distinct, Kind, Record, added, main_concepts
from frr.prompts.choices import WORD
from frr.storage.hdf5 import open_hdf5

BEFORE_THINKING = 0
"""In a stored rereading, the timestamp of the reading at the end of the prompt."""


def _ends_with_the_word(sentence: str) -> str:
    if sentence.count(WORD) != 1 or not sentence.endswith(WORD):
        raise ValueError(f"a sentence must end with {WORD}, because the model is read at that word")
    return sentence


class RereadingDesign(Record):
    """The probe sentences and controls with which traces are read again."""

    sentences: Annotated[
        Distinct[Annotated[str, AfterValidator(_ends_with_the_word)]], Field(min_length=1)
    ] = (
        "\n\nLet me recall the meaning of {word}",
        "\n\nThe next thing to try is {word}",
        "\n\nWait, what happens if I {word}",
    )
    """The probe sentences, each ending with `{word}`. One sentence may hide an effect that another
    shows, so the verdicts pool them.
    """
    filler: Annotated[str, Field(pattern=r"\S")] = (
        " The weather was mild, and nothing much changed."
    )
    """The text of the filler control. It is repeated to the length of the cut trace."""
    memory: PositiveInt = 32
    """How many tokens before a mention the model sees in the short-memory control."""
    kinds: Annotated[Distinct[Kind], Field(min_length=1)] | None = None
    """The kinds of concept to reread. The default is the actions, which the verdicts are about, or
    the predicates if there are fewer than two actions.
    """
    controls: Distinct[Literal["short_memory", "placebo", "filler"]] = (
        "short_memory",
        "placebo",
        "filler",
    )
    """The controls to run. Without both `short_memory` and `placebo`, a rise can be ruled out but
    never supported.
    """
    every_mention: bool = added(False)
    """Whether every mention is read as well, in its context and after its previous token alone. A
    family with `geometry` turns this on.
    """

    def concepts_among(self, concepts: Sequence[Concept]) -> list[Concept]:
        """Return those of a family's concepts that are reread."""
        return [one for one in concepts if one.kind in (self.kinds or ())] or main_concepts(
            concepts
        )

    @property
    def all_controls(self) -> tuple[str, ...]:
        return (*self.controls, "previous_token") if self.every_mention else self.controls


class Rereading(RereadingDesign):
    """How traces are read again, and how many of them."""

    puzzles: PositiveInt | None = None
    """Reread only this many puzzles, from the first. Each trace takes two passes of the model, one
    of which it shares with its dump.
    """


def read_beginnings(shards: Sequence[Path]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each trace's timestamp at the start of its thinking, and its prompt's concept order.

    The order is [trace, concept]: each concept's rank by first mention in the prompt, or -1.
    """
    starts, places = [], []
    for path in shards:
        with open_hdf5(path, "dump") as file:
            starts.append(file["thinking_starts"][:])
            places.append(file["list_places"][:])
    return np.concatenate(starts), np.concatenate(places)
