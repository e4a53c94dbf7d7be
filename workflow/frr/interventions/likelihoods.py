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
"""Each request, with the weight of its mean log-probability."""


class Likelihoods:
    """Plans those outcomes for the trials of one naming."""

    def __init__(
        self, task: Task, prompts: Sequence[Prompt], encode: Callable[[str], list[int]]
    ) -> None:
        self._task, self._prompts, self._encode = task, prompts, cache(encode)
        self._corrupted = cache(lambda puzzle: corrupted_answers(task, prompts[puzzle]))

    def terms(self, trial: Trial) -> dict[str, Terms]:
        """For each of a trial's outcomes. One that the puzzle does not allow has no term."""
        plans = {
            "log_likelihood": self._plain,
            "margin": self._margin,
            "interchange": self._interchange,
        }
        wanted = trial.design.outcomes if trial.reached else ()
        return {outcome: plan(trial) for outcome, plan in plans.items() if outcome in wanted}

    def _plain(self, trial: Trial) -> Terms:
        """In nats per token."""
        if trial.probe.likelihood_of == "continuation":
            tokens = trial.trace.tokens[: trial.prefix_length + trial.design.continuation_tokens]
            return [(1, Score(tokens=tokens, edits=trial.edits, start=trial.prefix_length))]
        return [(1, self._answering(trial, self._reference(trial), trial.edits))]

    def _margin(self, trial: Trial) -> Terms:
        wrong = self._corrupted(trial.trace.puzzle)
        return self._log_odds(trial, trial.edits, self._reference(trial), wrong, 1)

    def _interchange(self, trial: Trial) -> Terms:
        """Under each exchange, the answer in its words against the answer in the other ones'.

        Every answer counts as often for as against, so the sum is zero unless what the model says
        depends on which exchange was made. Every exchange edits the same mentions.
        """
        answers = [self._exchanged(trial, exchange.partners) for exchange in trial.exchanges]
        if len(set(answers)) < len(answers):  # The answer names none of these concepts.
            return []
        return [
            term
            for answer, (_, edits) in zip(answers, trial.exchanges, strict=True)
            for term in self._log_odds(
                trial, edits, answer, [one for one in answers if one != answer], 1 / len(answers)
            )
        ]

    def _exchanged(self, trial: Trial, partners: Mapping[str, str]) -> str:
        """The reference answer, as one would give it whose words had their partners' roles."""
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
        """Of a whole answer, over the mean of its rivals."""
        shares = [(weight, answer), *((-weight / len(rivals), rival) for rival in rivals)]
        requests = [(share, self._answering(trial, text, edits)) for share, text in shares]
        return [(w * (len(r.tokens) - r.start), r) for w, r in requests] if rivals else []

    def _reference(self, trial: Trial) -> str:
        return self._prompts[trial.trace.puzzle].reference

    def _answering(self, trial: Trial, answer: str, edits: tuple[Edit, ...]) -> Score:
        """Scores an answer, after the prefix and the text that ends the thinking."""
        before = trial.prefix + self._encode(self._task.lead_in(trial.trace.thinking_tag))
        return Score(tokens=before + self._encode(answer), edits=edits, start=len(before))
