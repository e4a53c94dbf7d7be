"""The outcomes that need no decoding. Each is a weighted sum of some texts' log-likelihoods."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from frr.engines.interface import Edit, Score
from frr.interventions import questions
from frr.interventions.terms import PlannedOutcome, Terms, log_odds
from frr.interventions.trials import EXCHANGES, Trial
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.records import Prompt, Task
from frr.scoring.wrong_answers import CORRUPTIONS, corrupted_answers

SCORED_ANSWERS = {"log_likelihood": 1, "margin": 1 + CORRUPTIONS, "interchange": EXCHANGES**2}
"""The most texts that a trial scores, for each outcome."""


class Likelihoods:
    """Plans the scoring requests for the trials of one naming.

    Args:
        prompts: The puzzles' prompts, or None if the traces are imported and have no reference
            answer. The log-likelihood is then that of a trace's own next tokens.
    """

    def __init__(
        self,
        task: Task,
        prompts: Sequence[Prompt] | None,
        encode: Callable[[str], list[int]],
        thinking_tag: str | None,
    ) -> None:
        self._lead_in = task.lead_in(thinking_tag)
        self._task = task
        self._prompts = prompts
        self._encode = cache(encode)
        self._corrupted = cache(lambda puzzle: corrupted_answers(task, self._prompt(puzzle)))

    def outcomes(self, trial: Trial) -> dict[str, PlannedOutcome]:
        """Plan each outcome of a trial. One that its puzzle does not allow has no terms."""
        plans: dict[str, Callable[[Trial], Terms]] = {
            "log_likelihood": self._reference_likelihood,
            "margin": self._margin,
            "interchange": self._interchange,
        }
        if self._task.is_read or self._prompts is None:
            plans = {
                "log_likelihood": questions.log_likelihood,
                "margin": questions.margin,
                "interchange": questions.interchange,
            }
        if trial.probe.likelihood_of == "continuation" or self._prompts is None:
            plans["log_likelihood"] = self._continuation_likelihood
        wanted = trial.design.outcomes if trial.reached else ()
        planned: dict[str, PlannedOutcome] = {
            name: PlannedOutcome(plan(trial)) for name, plan in plans.items() if name in wanted
        }
        if self._task.is_read and "accuracy" in wanted:
            planned["accuracy"] = questions.accuracy(trial)
        return planned

    def _reference_likelihood(self, trial: Trial) -> Terms:
        return [(1, self._answering(trial, self._reference(trial), trial.edits))]

    def _continuation_likelihood(self, trial: Trial) -> Terms:
        """Return the term for the trace's own next tokens, in nats per token."""
        trace, start = trial.trace, trial.prefix_length
        # A text that is only read ends with a token that is no part of it.
        end = trace.thinking_end if self._task.is_read else len(trace.tokens)
        tokens = trace.tokens[: min(start + trial.design.continuation_tokens, end)]
        return [(1, Score(tokens=tokens, edits=trial.edits, start=start))] if start < end else []

    def _margin(self, trial: Trial) -> Terms:
        wrong = self._corrupted(trial.trace.puzzle)
        return self._log_odds(trial, trial.edits, self._reference(trial), wrong, 1)

    def _interchange(self, trial: Trial) -> Terms:
        """Return terms that compare, under each exchange, its own answer with the other exchanges'.

        Every answer counts as often for as against, so the sum is zero unless what the model says
        depends on which exchange was made. Every exchange edits the same mentions.
        """
        answers = [self._exchanged(trial, exchange.partners) for exchange in trial.exchanges]
        if len(set(answers)) < len(answers):  # The answer names none of these concepts.
            return []
        terms = []
        for answer, exchange in zip(answers, trial.exchanges, strict=True):
            rivals = [other for other in answers if other != answer]
            terms += self._log_odds(trial, exchange.edits, answer, rivals, 1 / len(answers))
        return terms

    def _exchanged(self, trial: Trial, partners: Mapping[str, str]) -> str:
        """Return the reference answer as it would read if each word had its partner's role."""
        naming = self._task.naming
        terms = naming.terms | {partner: naming.terms[name] for name, partner in partners.items()}
        return rewrite(self._reference(trial), naming, Naming(name=naming.name, terms=terms))

    def _log_odds(
        self,
        trial: Trial,
        edits: tuple[Edit, ...],
        answer: str,
        rivals: Sequence[str],
        weight: float,
    ) -> Terms:
        right, *wrong = (self._answering(trial, text, edits) for text in (answer, *rivals))
        return log_odds(right, wrong, weight)

    def _reference(self, trial: Trial) -> str:
        return self._prompt(trial.trace.puzzle).reference

    def _prompt(self, puzzle: int) -> Prompt:
        assert self._prompts is not None
        return self._prompts[puzzle]

    def _answering(self, trial: Trial, answer: str, edits: tuple[Edit, ...]) -> Score:
        """Return a request to score an answer after the prefix and the text that ends thinking."""
        before = trial.prefix + self._encode(self._lead_in)
        return Score(tokens=before + self._encode(answer), edits=edits, start=len(before))
