"""What a stage is: a function that writes results, and how a study decides its arguments."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from frr.storage.fingerprints import Correction, Inputs
from frr.study.catalogue import Catalogue
from frr.study.layout import fill
from frr.study.study import Study

Cut = Callable[..., BaseModel | str | Path]
"""Gives one argument of a job. It takes the study, and then any wildcard or param by name."""


@dataclass(frozen=True)
class Stage:
    run: Callable[..., None]
    """Takes `provenance`, the rule's inputs and outputs by name, and the arguments below."""
    version: int
    """A fingerprint holds this and not the code, so a change to the results must raise it."""
    tracked: Mapping[str, Cut] = field(default_factory=dict)
    """The arguments that enter the fingerprint: a change to these, and to no others, reruns it."""
    untracked: Mapping[str, Cut] = field(default_factory=dict)
    online: bool = False
    """Whether it may reach Hugging Face. Such a stage runs where Snakemake does."""
    stored_as: Callable[[Catalogue, Mapping[str, str]], tuple[str, int]] | None = None
    """Gives the name and version in a job's fingerprint, where they are not the stage's own."""
    superseded: Callable[[Path, Inputs], str | None] = lambda result, inputs: None
    """Says why a stored result is wrong, where only a look at the result can tell."""
    corrections: Sequence[Correction] = ()
    """The same where the inputs tell. It also reaches what was made from a deleted result."""
    why_this_version: str = ""
    """Tells a user why a result of an earlier version is made again, if that takes model work."""

    def identity(self, catalogue: Catalogue, arguments: Mapping[str, str]) -> tuple[str, int]:
        """The name and version that a job's results carry."""
        if self.stored_as is None:
            return self.run.__name__, self.version
        return self.stored_as(catalogue, arguments)

    def arguments(self, study: Study, job: Mapping[str, Any]) -> dict[str, str]:
        """Each as text, for the job with these wildcards and params."""
        arguments = {}
        for name, cut in {**self.tracked, **self.untracked}.items():
            _, *wanted = inspect.signature(cut).parameters
            value = cut(study, **{key: job[key] for key in wanted})
            arguments[name] = (
                value.model_dump_json() if isinstance(value, BaseModel) else str(value)
            )
        return arguments


def journal_of(stage: str) -> Cut:
    """The folder of a stage's finished requests, for one author, family and naming."""

    def cut(study: Study, author: str, family: str, naming: str) -> str:
        return fill(study.layout.journal, stage=stage, author=author, family=family, naming=naming)

    return cut


def reader_journal_of(stage: str) -> Cut:
    """The same, for one model that reads those traces."""

    def cut(study: Study, model: str, author: str, family: str, naming: str) -> str:
        return str(journal_of(f"{stage}/{model}")(study, author, family, naming))

    return cut
