"""Checking, before any job, that a family's right answers suit its judge and its experiments."""

import re

from frr.base import narrow
from frr.errors import InputError
from frr.families.prompts.files import missing_column
from frr.families.prompts.source import Prompts
from frr.families.prompts.wording import Question
from frr.scoring.judge import Judge, ScoringSettings
from frr.study.config.families import Family
from frr.study.study import Study

# A spreadsheet in much of the world writes an eighth as 0,125.
_DECIMAL_OR_THOUSANDS = re.compile(r"-?\d{1,3},\d{3}")


def check_right_answers(family: Family) -> None:
    """Refuse a file of prompts in which some right answer cannot be judged as the study says."""
    if not isinstance(family, Prompts):
        return
    judge, method = _judge_of(family), family.scoring_settings().scoring
    if method == "column" and family.prompts:
        raise InputError("`scoring: column` is for imported traces, so leave `prompts` out")
    for question in family.questions:
        problem = question.problem
        try:
            if not judge.can_judge(problem):
                raise ValueError(missing_column(family.columns.answer, problem.row))
            in_spreadsheet = question.place.startswith("row")
            is_ambiguous = in_spreadsheet and _DECIMAL_OR_THOUSANDS.fullmatch(problem.reference)
            if method == "numeric" and is_ambiguous:
                raise ValueError(
                    f"{problem.reference} could be a decimal or thousands. Write it with no comma."
                )
            judge.check(problem)
        except ValueError as error:
            raise InputError(f"{family.prompts}, {question.place}: {error}") from error


def check_likelihood_outcomes(study: Study) -> None:
    """Refuse an experiment that scores the likelihood of right answers which its family lacks."""
    for name, experiment in study.config.experiments.items():
        outcomes = set(experiment.outcomes) - {"accuracy"}
        if study.probe_of(experiment).likelihood_of == "continuation":
            outcomes -= {"log_likelihood"}
        family = study.config.families[study.config.family_of(experiment)]
        steered = (
            study.config.traces_steered(m, experiment) for m in study.config.models_of(experiment)
        )
        if all(author in study.config.imports for author in steered):
            continue  # An import's outcomes need no reference answer.
        if outcomes and (why := why_no_references(family)):
            raise InputError(
                f"experiments.{name}.outcomes: {min(outcomes)} scores a right answer, and {why}"
            )


def why_no_references(family: Family) -> str | None:
    """Say why some puzzle has no answer that the judge accepts, or return None if all have one."""
    if not isinstance(family, Prompts):
        return family.lacks_references()
    judge = _judge_of(family)

    def is_accepted(question: Question) -> bool:
        answer = family.answer_format.replace("{}", question.problem.reference)
        # A likelihood scores the right letter, even if that is also another option's text.
        problem = question.problem.model_copy(update={"choices": ()})
        judged = judge.judge(problem, answer, thinking_tag=None, truncated=False)
        return bool(question.problem.reference) and judged.outcome == "correct"

    for question in family.questions:
        if not is_accepted(question):
            return f"the answer of {question.place} is not judged right in `answer_format`"
    return None


def _judge_of(family: Prompts) -> Judge:
    shared = family.shared()
    return Judge(shared.task("any", shared.clean), narrow(ScoringSettings, family))
