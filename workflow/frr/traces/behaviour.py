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
    label: str
    cue: str
    start: int
    end: int
    """Characters of the thinking, with the end excluded."""


def read_cues(path: str | None) -> dict[str, tuple[str, ...]]:
    file = Path(path) if path else RESOURCES / "behaviour.yaml"
    try:
        cues: dict[str, tuple[str, ...]] = _CUES.validate_python(read_yaml_mapping(file))
    except ValidationError as error:
        raise InputError(
            f"{file} needs a list of phrases for each label: {describe_invalid(error)}"
        ) from error
    if UNLABELLED in cues:
        raise InputError(f"{file}: `{UNLABELLED}` is kept for text that has no cue")
    owners: dict[str, str] = {}
    for label, phrases in cues.items():
        for phrase in phrases:
            if (other := owners.setdefault(_plain(phrase), label)) != label:
                raise InputError(f"{file}: {phrase!r} is a cue for both {other} and {label}")
    return cues


def _plain(text: str) -> str:
    return " ".join(text.replace("\u2019", "'").lower().split())


class Labeller:
    """A sentence's first cue labels `reach` sentences, unless another cue comes first."""

    def __init__(self, cues: Mapping[str, Sequence[str]], reach: int) -> None:
        self.labels, self._reach = [*cues, UNLABELLED], reach
        self._owners = {_plain(cue): label for label, phrases in cues.items() for cue in phrases}
        choices = "|".join(map(re.escape, sorted(self._owners, key=len, reverse=True))) or "(?!)"
        self._cue = re.compile(rf"(?<!\w)(?:{choices})(?!\w)")

    def stretches(self, text: str) -> list[Stretch]:
        """They cover the text from its first word on, with no gap."""
        stretches: list[Stretch] = []
        label, cue, left = UNLABELLED, "", 0
        for sentence in _SENTENCE.finditer(text):
            if found := self._cue.search(_plain(sentence[0])):
                label, cue, left = self._owners[found[0]], found[0], self._reach
            elif not left:
                label, cue = UNLABELLED, ""
            left = max(left - 1, 0)
            if stretches and stretches[-1].label == label:
                stretches[-1] = stretches[-1]._replace(end=sentence.end())
            else:
                stretches.append(Stretch(label, cue, *sentence.span()))
        return stretches

    def shares(self, stretches: Sequence[Stretch], bins: int) -> NDArray[np.float64]:
        """[label, bin]: how much of each equal part of the text has each label."""
        edges = np.linspace(stretches[0].start, stretches[-1].end, bins + 1)
        covered = np.zeros((len(self.labels), bins))
        for label, _, start, end in stretches:
            covered[self.labels.index(label)] += np.diff(edges.clip(start, end))
        return np.asarray(covered / np.diff(edges))
