"""Wording a family's puzzles in one naming."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self, cast

from frr.base import Record, added
from frr.errors import InputError
from frr.families import FAMILY_KINDS
from frr.families.kind import PuzzleSet
from frr.namings.files import make_naming
from frr.namings.naming import Naming
from frr.prompts.order import ListOrder, OrderSetting
from frr.prompts.records import Prompt, Task
from frr.prompts.templates import compile_template, read_template
from frr.storage.records import read_about, read_records
from frr.study.study import Study


class PromptsJob(Record):
    """The naming, template and list order in which a family's puzzles are worded."""

    family: str
    kind: str
    naming: Naming | str
    """The naming, or only its name if it is made once the concepts are known."""
    clean: Naming | str | None
    """The naming whose words an obfuscated prompt must not contain."""
    template: str
    order: OrderSetting = added("fixed")

    @classmethod
    def of(cls, study: Study, family: str, naming: str) -> Self:
        return cls(
            family=family,
            kind=study.config.families[family].kind,
            naming=study.naming(family, naming),
            clean=study.clean_naming(family),
            template=read_template(study.config.families[family].template),
            order=study.list_order(family),
        )


def word_puzzles(settings: PromptsJob, puzzles: Path) -> tuple[Task, list[Prompt]]:
    """Return the task and the prompts for a file of puzzles."""
    source = FAMILY_KINDS[settings.kind]
    shared = read_about(puzzles, "puzzles", source.shared_type)
    return _worded(settings, shared, read_records(puzzles, "puzzles", source.puzzle_type))


def worded_in_memory(study: Study, family: str, naming: str) -> tuple[Task, list[Prompt]]:
    """Return the task and the prompts that a run would store, before any job has run."""
    drawn = study.config.families[family].make_puzzles(study.config.seed)
    return _worded(PromptsJob.of(study, family, naming), drawn.shared, drawn.puzzles)


def _worded(
    settings: PromptsJob, about: Record, puzzles: Sequence[Record]
) -> tuple[Task, list[Prompt]]:
    shared, template = cast(PuzzleSet, about), compile_template(settings.template)
    naming = make_naming(settings.naming, shared.named)
    clean = make_naming(settings.clean, shared.named) if settings.clean else None
    records = []
    for number, puzzle in enumerate(puzzles):
        shared.check(naming, clean, template, puzzle)  # A puzzle may have its own objects.
        order = ListOrder(settings.order, naming.name, number)
        records.append(shared.prompt(naming, template, puzzle, order))
    if len({record.text for record in records}) < len(records):
        raise InputError("two puzzles get the same prompt: the template must show the whole puzzle")
    return shared.task(settings.family, naming), records
