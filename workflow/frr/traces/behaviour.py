"""Rule-based labels for what each stretch of a trace is doing."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from frr import RESOURCES
from frr.base import UNLABELLED, describe_invalid
from frr.errors import InputError
from frr.inputs.files import read_yaml_mapping

_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w")]
_CUES = TypeAdapter(Annotated[dict[_Phrase, tuple[_Phrase, ...]], Field(min_length=1)])
_SENTENCE = re.compile(r"\S.*?(?:(?<!\d)[.?!](?=\s)|$)\s*", re.MULTILINE)


class Stretch(NamedTuple):
    """Consecutive sentences that have one label, with the cue that began them."""

    label: str
    cue: str
    start: int
    end: int
    """`start` and `end` are character offsets into the thinking, with the end excluded."""


def read_cues(path: str | None) -> dict[str, tuple[str, ...]]:
    """Read each label's cue phrases from a YAML file, or the built-in ones if no path is given."""
    file = Path(path) if path else RESOURCES / "behaviour.yaml"
    try:
        cues: dict[str, tuple[str, ...]] = _CUES.validate_python(read_yaml_mapping(file))
    except ValidationError as error:
        raise InputError(
            f"{file} needs a list of phrases for each label: {describe_invalid(error)}"
        ) from error
    if UNLABELLED in cues:
        raise InputError(f"{file}: `{UNLABELLED}` is reserved for text with no cue. Rename it.")
    label_of: dict[str, str] = {}
    for label, phrases in cues.items():
        for phrase in phrases:
            other = label_of.setdefault(_normalise(phrase), label)
            if other != label:
                raise InputError(f"{file}: {phrase!r} is a cue for both {other} and {label}")
    return cues


def _normalise(text: str) -> str:
    return " ".join(text.replace("\u2019", "'").lower().split())


class Labeller:
    """Labels the sentences of a text by their cue phrases.

    The first cue in a sentence labels `reach` sentences, starting with that one, unless another cue
    comes sooner.
    """

    def __init__(self, cues: Mapping[str, Sequence[str]], reach: int) -> None:
        self.labels = [*cues, UNLABELLED]
        self._reach = reach
        self._label_of = {
            _normalise(cue): label for label, phrases in cues.items() for cue in phrases
        }
        choices = "|".join(map(re.escape, sorted(self._label_of, key=len, reverse=True))) or "(?!)"
        self._cue = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")

    def stretches(self, text: str) -> list[Stretch]:
        """Split a text into labelled stretches, which cover it from its first word with no gap."""
        stretches: list[Stretch] = []
        label, cue, left = UNLABELLED, "", 0
        for sentence in _SENTENCE.finditer(text):
            if found := self._cue.search(_normalise(sentence[0])):
                label, cue, left = self._label_of[found[0]], found[0], self._reach
            elif not left:
                label, cue = UNLABELLED, ""
            left = max(left - 1, 0)
            if stretches and stretches[-1].label == label:
                stretches[-1] = stretches[-1]._replace(end=sentence.end())
            else:
                stretches.append(Stretch(label, cue, *sentence.span()))
        return stretches

    def shares(self, stretches: Sequence[Stretch], bins: int) -> NDArray[np.float64]:
        """Return each label's share of each of `bins` equal parts of the text, as [label, bin]."""
        edges = np.linspace(stretches[0].start, stretches[-1].end, bins + 1)
        covered = np.zeros((len(self.labels), bins))
        for label, _, start, end in stretches:
            covered[self.labels.index(label)] += np.diff(edges.clip(start, end))
        return np.asarray(covered / np.diff(edges))
