"""Word a family's puzzles in one naming."""

from pathlib import Path

from frr.errors import InputError
from frr.planning.strips import Problem
from frr.prompts.records import Prompt, Task
from frr.scoring.plans.steps import StepReader
from frr.scoring.plans.validity import judge_plan
from frr.storage.files import Provenance
from frr.storage.records import write_records
from frr.study.stage import Stage
from frr.study.wording import PromptsJob, word_puzzles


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


STAGE = Stage(
    prompts,
    version=2,
    why_this_version="may rename plurals, labels, code or words outside English wrongly. Only the "
    "prompts that this changes are answered again.",
    tracked={"settings": PromptsJob.of},
)
