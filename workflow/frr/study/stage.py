"""What a stage is: a function that writes results, and how a study decides its arguments."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from frr.scoring.scores import Correctness
from frr.storage.fingerprints import Inputs
from frr.study.catalogue import Catalogue
from frr.study.layout import fill
from frr.study.study import Study

Cut = Callable[..., BaseModel | str | Path]
"""Gives one argument of a job. It takes the study, and then any wildcard or param by name."""


def _every_score(tracked: Mapping[str, str], by_file: list[Correctness]) -> object:
    return [sorted(correctness.items()) for correctness in by_file]


@dataclass(frozen=True)
class Stage:
    """A function that writes results, and the parts of a study that those results depend on.

    A result goes stale in one way: the stage's version, its tracked arguments or its inputs change.
    """

    run: Callable[..., None]
    """Takes `provenance`, the rule's inputs and outputs by name, and the arguments below."""
    version: int
    """Fingerprints hold this and not the code, so a change that alters results must raise it."""
    why_this_version: str = "was made by an earlier release of frr."
    """Tells the user why a result of an earlier version is made again. It follows the path."""
    tracked: Mapping[str, Cut] = field(default_factory=dict)
    """The arguments that enter the fingerprint: a change to these, and to no others, reruns it."""
    untracked: Mapping[str, Cut] = field(default_factory=dict)
    """The arguments that cannot change a result, such as the path of a journal."""
    journal_version: int = 1
    """Enters the keys of the stage's journal. Raise it only if the same request to a model now
    gives another result, since the model then does all its work again."""
    online: bool = False
    """Whether the stage may reach Hugging Face. Such a stage runs where Snakemake does."""
    stored_as: Callable[[Catalogue, Mapping[str, str]], tuple[str, int]] | None = None
    """Gives the name and version in a job's fingerprint, where they are not the stage's own."""
    selection: Callable[[Mapping[str, str], list[Correctness]], object] = _every_score
    """Takes the tracked arguments and the scores of each `selected_by` input, and gives all that
    the job uses of those scores. Other changes to the scores do not rerun the job."""
    correctness_now: Callable[[Mapping[str, str], Inputs], Correctness] | None = None
    """For the stage that writes scores: judges a job's traces without writing anything, so that
    even a dry run knows whether new scores would select other traces."""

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
