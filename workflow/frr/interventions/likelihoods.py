"""The outcomes that need no decoding. Each is a weighted sum of some texts' log-likelihoods."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from frr.engines.interface import Edit, Score
from frr.interventions.trials import EXCHANGES, Trial
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.records import Prompt, Task
from frr.scoring.wrong_answers import CORRUPTIONS, corrupted_answers

SCORED_ANSWERS = {"log_likelihood": 1, "margin": 1 + CORRUPTIONS, "interchange": EXCHANGES**2}
"""The most texts that a trial scores, for each outcome."""

Terms = list[tuple[float, Score]]
"""Pairs of a weight and a request. The weight multiplies the request's mean log-probability."""


class Likelihoods:
    """Plans the scoring requests for the trials of one naming."""

    def __init__(
        self, task: Task, prompts: Sequence[Prompt], encode: Callable[[str], list[int]]
    ) -> None:
        self._task = task
        self._prompts = prompts
        self._encode = cache(encode)
        self._corrupted = cache(lambda puzzle: corrupted_answers(task, prompts[puzzle]))

    def terms(self, trial: Trial) -> dict[str, Terms]:
        """Return the terms of each outcome. An outcome that the puzzle does not allow has none."""
        plans = {
            "log_likelihood": self._plain,
            "margin": self._margin,
            "interchange": self._interchange,
        }
        wanted = trial.design.outcomes if trial.reached else ()
        return {outcome: plan(trial) for outcome, plan in plans.items() if outcome in wanted}

    def _plain(self, trial: Trial) -> Terms:
        """Return the term for the log-likelihood, in nats per token."""
        if trial.probe.likelihood_of == "continuation":
            tokens = trial.trace.tokens[: trial.prefix_length + trial.design.continuation_tokens]
            return [(1, Score(tokens=tokens, edits=trial.edits, start=trial.prefix_length))]
        return [(1, self._answering(trial, self._reference(trial), trial.edits))]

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
        """Return terms for a whole answer's log-probability minus the mean of its rivals'."""
        if not rivals:
            return []
        shares = [(weight, answer)] + [(-weight / len(rivals), rival) for rival in rivals]
        scores = [(share, self._answering(trial, text, edits)) for share, text in shares]
        # A score is a mean over tokens, so multiplying by their number gives the whole answer's.
        return [(share * (len(score.tokens) - score.start), score) for share, score in scores]

    def _reference(self, trial: Trial) -> str:
        return self._prompts[trial.trace.puzzle].reference

    def _answering(self, trial: Trial, answer: str, edits: tuple[Edit, ...]) -> Score:
        """Return a request to score an answer after the prefix and the text that ends thinking."""
        before = trial.prefix + self._encode(self._task.lead_in(trial.trace.thinking_tag))
        return Score(tokens=before + self._encode(answer), edits=edits, start=len(before))
