"""Trials: one stored trace under one condition."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from frr.answering.questions import PutQuestion
from frr.base import Name, Record, added
from frr.engines.interface import Edit, VectorTable
from frr.interventions.experiments import Condition, Design
from frr.interventions.placement import Placement, edited_mentions
from frr.interventions.probe import Probe
from frr.interventions.vectors import VectorSource, rotations
from frr.namings.naming import Naming
from frr.scoring.scores import Judgement
from frr.traces.mentions import Mention
from frr.traces.outline import Outline
from frr.traces.records import Trace

EXCHANGES = 3
"""The largest number of exchanges that a trial of the `interchange` outcome compares."""


class Exchange(NamedTuple):
    """Edits that aim to give each concept's word the role of its partner."""

    partners: Mapping[str, str]
    edits: tuple[Edit, ...]


class EditedQuestion(NamedTuple):
    """A question after a trial's prefix. Its own mentions are edited along with the prefix's."""

    question: PutQuestion
    edits_by_exchange: Sequence[tuple[Edit, ...]]
    """A trial with no exchanges has a single entry."""


Ask = Callable[[Trace, Sequence[Mention], int], Sequence[PutQuestion]]
"""Returns the questions to put in a trace with these mentions, at a cut."""


@dataclass(frozen=True)
class Trial:
    """One stored trace under one condition, with the edits to apply to its prefix."""

    probe: Probe
    design: Design
    condition: Condition
    trace: Trace
    prefix_length: int
    reached: bool
    """Whether thinking lasts to the end of the prefix. If not, nothing is run."""
    edits: tuple[Edit, ...]
    exchanges: tuple[Exchange, ...] = ()
    """The exchanges that the `interchange` outcome compares."""
    questions: tuple[EditedQuestion, ...] = ()

    @property
    def edited_tokens(self) -> int:
        """The most tokens that are edited in any one request."""
        every = [self.edits, *(one.edits_by_exchange[0] for one in self.questions)]
        return max(sum(len(edit.positions) for edit in edits) for edits in every)

    @property
    def prefix(self) -> list[int]:
        return self.trace.tokens[: self.prefix_length]


def plan_trials(
    source: VectorSource,
    traces: Sequence[Trace],
    naming: Naming,
    placement: Placement,
    kept: Collection[tuple[int, float]] = (),
    ask: Ask = lambda *_: (),
) -> Iterator[Trial]:
    """Yield a trial for every condition of an experiment on each trace.

    Args:
        kept: The (layer, scale) pairs that a screen kept. By default, all are run.
    """
    design = source.design
    rows = {concept.name: row for row, concept in enumerate(source.concepts)}
    orders = rotations(source.concepts, EXCHANGES) if "interchange" in design.outcomes else []
    names = list(rows)
    partners = [{name: names[order[row]] for name, row in rows.items()} for order in orders]
    tables = {
        condition: [source.table(condition, order) for order in orders or [[]]]
        for condition in design.conditions(kept)
        if condition.layer is not None
    }

    def edits_of(condition: Condition, mentions: Sequence[Mention]) -> list[tuple[Edit, ...]]:
        """Return an entry for each exchange, or a single entry if there are no exchanges."""
        row_at = {
            position: rows[mention.concept]
            for mention in mentions
            if mention.concept in rows
            for position in placement.edited_tokens(mention)
        }
        if not row_at or condition not in tables:
            return [()] * max(len(partners), 1)
        return [(_edit(source, condition, table, row_at),) for table in tables[condition]]

    for trace in traces:
        outline = Outline.of(trace, naming)
        clock = placement.clock(outline, source.all_concepts)
        # A window may lie inside the prompt, but the model must still see all of it.
        cut = max(clock.position(design.window[1]), trace.prompt_length)
        reached = design.window[1] <= clock.thinking_end and cut < len(trace.tokens)
        mentions = edited_mentions(outline, clock, rows, design.window) if reached else []
        put = ask(trace, outline.mentions, cut) if reached else ()
        put = [question for question in put if question.about in (None, *rows)]
        for condition in design.conditions(kept):
            edits = edits_of(condition, mentions)
            yield Trial(
                source.probe,
                design,
                condition,
                trace,
                cut,
                reached,
                edits[0],
                tuple(map(Exchange, partners, edits)),
                tuple(EditedQuestion(q, edits_of(condition, mentions + q.mentions)) for q in put),
            )


def _edit(
    source: VectorSource, condition: Condition, table: VectorTable, row_at: dict[int, int]
) -> Edit:
    probe, design = source.probe, source.design
    positions, rows = tuple(row_at), tuple(row_at.values())
    if condition.name == "zeroed":
        return Edit("replace", table, positions, rows, rescale=False, site=design.site)
    assert condition.scale is not None
    scale = 1.0 if probe.scale_is_in_vectors else condition.scale
    return Edit(probe.operation, table, positions, rows, scale, design.rescale, design.site)


class TrialSummary(Record):
    """A trial's labels and its likelihood outcomes."""

    experiment: Name
    condition: str
    layer: int | None
    scale: float | None
    seed: int | None
    puzzle: int
    sample: int = 0
    reached: bool
    edited_tokens: int
    log_likelihood: float | None
    """The mean log-probability of the scored tokens, in nats."""
    scored_tokens: int
    margin: float | None = None
    interchange: float | None = None
    """Like `margin`, this is in nats."""
    accuracy: float | None = added(None)
    """The share of the questions that are answered rightly, if the answers are by likelihood."""


class Continuation(Record):
    """The text after the prefix. If a trace stops thinking earlier, it is that trace's own rest."""

    prefix_length: int
    tokens: list[int]
    text: str
    truncated: bool
    whole_response: str | None = added(None)
    """The prefix's response and then `text`, if another author wrote that prefix."""
    thinking_tag: str | None = added(None)
    """The text that ends the thinking in `whole_response`."""


class TrialResult(TrialSummary):
    """A trial as the model job stores it, with its continuation if it has one."""

    continuation: Continuation | None


class TrialOutcome(TrialSummary):
    """A trial after its answer has been scored."""

    verdict: Judgement | None
    continuation_tokens: int | None = None
    """How many tokens follow the prefix."""
