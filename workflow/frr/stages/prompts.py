"""Word a family's puzzles in one naming."""

from pathlib import Path
from typing import Self, cast

from frr.base import Record, added
from frr.errors import InputError
from frr.families import FAMILY_KINDS
from frr.families.kind import PuzzleSet
from frr.namings.files import make_naming
from frr.namings.naming import Naming
from frr.planning.strips import Problem
from frr.prompts.order import ListOrder, OrderSetting
from frr.prompts.records import Prompt, Task
from frr.prompts.templates import compile_template, read_template
from frr.scoring.plans.steps import StepReader
from frr.scoring.plans.validity import judge_plan
from frr.storage.files import Provenance
from frr.storage.records import read_about, read_records, write_records
from frr.study.stage import Stage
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


def prompts(provenance: Provenance, settings: PromptsJob, puzzles: Path, out: Path) -> None:
    task, records = word_puzzles(settings, puzzles)
    check_references(task, records)
    write_records(out, "prompts", provenance, records, about=task)


def check_references(task: Task, prompts: list[Prompt]) -> None:
    """Refuse a naming in whose words a puzzle's own plan would not be read as correct."""
    for prompt in prompts:
        if task.domain and prompt.reference and isinstance(prompt.problem, Problem):
            reader = StepReader(task.domain, task.naming, prompt.problem)
            judged = judge_plan(reader, task.answer_lead + prompt.reference, truncated=False)
            if judged.outcome != "correct":
                raise InputError(
                    f"naming {task.naming.name}: the right answer {prompt.reference!r} would be "
                    f"scored {judged.outcome}. {judged.detail}"
                )


def word_puzzles(settings: PromptsJob, puzzles: Path) -> tuple[Task, list[Prompt]]:
    """Return the task and the prompts for a file of puzzles. `kind` is the family's kind."""
    source = FAMILY_KINDS[settings.kind]
    template = compile_template(settings.template)
    shared = cast(PuzzleSet, read_about(puzzles, "puzzles", source.shared_type))
    naming = make_naming(settings.naming, shared.named)
    clean = make_naming(settings.clean, shared.named) if settings.clean else None
    records = []
    for number, puzzle in enumerate(read_records(puzzles, "puzzles", source.puzzle_type)):
        shared.check(naming, clean, template, puzzle)  # A puzzle may have its own objects.
        order = ListOrder(settings.order, naming.name, number)
        records.append(shared.prompt(naming, template, puzzle, order))
    if len({record.text for record in records}) < len(records):
        raise InputError("two puzzles get the same prompt: the template must show the whole puzzle")
    return shared.task(settings.family, naming), records


STAGE = Stage(
    prompts,
    version=2,
    why_this_version="may rename plurals, labels, code or words outside English wrongly. Only the "
    "prompts that this changes are answered again.",
    tracked={"settings": PromptsJob.of},
)
