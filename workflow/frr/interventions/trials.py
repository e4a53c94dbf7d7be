"""Trials: one stored trace under one condition."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from frr.base import Name, Record
from frr.engines.interface import Edit, VectorTable
from frr.interventions.experiments import Condition, Design
from frr.interventions.probe import Probe
from frr.interventions.vectors import VectorSource, rotations
from frr.namings.naming import Naming
from frr.representations.sampling import Origin, origin_of
from frr.scoring.scores import Judgement
from frr.traces.mentions import Mention, find_mentions
from frr.traces.records import Trace

EXCHANGES = 3
"""The largest number of exchanges that a trial of the `interchange` outcome compares."""


class Exchange(NamedTuple):
    """Edits that aim to give each concept's word the role of its partner."""

    partners: Mapping[str, str]
    edits: tuple[Edit, ...]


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

    @property
    def prefix(self) -> list[int]:
        return self.trace.tokens[: self.prefix_length]


def plan_trials(
    source: VectorSource,
    traces: Sequence[Trace],
    naming: Naming,
    origin: Origin,
    kept: Collection[tuple[int, float]] = (),
) -> Iterator[Trial]:
    """Yield a trial for every condition of an experiment on each trace.

    Args:
        origin: Where the experiment's window is counted from.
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
    for trace in traces:
        end = origin_of(trace, origin) + design.window[1]
        # A window may lie inside the prompt, but the model must still see all of it.
        prefix_length = max(end, trace.prompt_length)
        reached = prefix_length <= min(trace.thinking_end, len(trace.tokens) - 1)
        mentions = edited_mentions(trace, naming, rows, design.window, origin) if reached else []
        row_at = {
            position: rows[mention.concept]
            for mention in mentions
            for position in range(mention.start, mention.end)
        }
        for condition in design.conditions(kept):
            # There is one entry for each exchange, or a single entry if there are no exchanges.
            edits: list[tuple[Edit, ...]] = [()] * max(len(partners), 1)
            if row_at and condition in tables:
                edits = [(_edit(source, condition, table, row_at),) for table in tables[condition]]
            exchanges = tuple(map(Exchange, partners, edits))
            yield Trial(
                source.probe, design, condition, trace, prefix_length, reached, edits[0], exchanges
            )


def edited_mentions(
    trace: Trace, naming: Naming, concepts: Collection[str], window: tuple[int, int], origin: Origin
) -> list[Mention]:
    """Return the mentions of these concepts that lie wholly in an experiment's window."""
    start, end = (origin_of(trace, origin) + bound for bound in window)
    return [
        mention
        for mention in find_mentions(trace, naming)
        if mention.concept in concepts and start <= mention.start and mention.end <= end
    ]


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


class Continuation(Record):
    """The text after the prefix. If a trace stops thinking earlier, it is that trace's own rest."""

    prefix_length: int
    tokens: list[int]
    text: str
    truncated: bool


class TrialResult(TrialSummary):
    """A trial as the model job stores it, with its continuation if it has one."""

    continuation: Continuation | None


class TrialOutcome(TrialSummary):
    """A trial after its answer has been scored."""

    verdict: Judgement | None
    continuation_tokens: int | None = None
    """How many tokens follow the prefix."""
