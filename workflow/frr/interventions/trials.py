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
"""The most that a trial of the `interchange` outcome compares."""


class Exchange(NamedTuple):
    """Edits that are to give each concept's word the role of its partner."""

    partners: Mapping[str, str]
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Trial:
    probe: Probe
    design: Design
    condition: Condition
    trace: Trace
    prefix_length: int
    reached: bool
    """Whether thinking lasts to the end of the prefix. If not, nothing is run."""
    edits: tuple[Edit, ...]
    exchanges: tuple[Exchange, ...] = ()
    """For the `interchange` outcome."""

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
    """Every condition of an experiment on each trace, with its edits."""
    design = source.design
    rows = {concept.name: row for row, concept in enumerate(source.concepts)}
    orders = rotations(source.concepts, EXCHANGES) if "interchange" in design.outcomes else []
    partners = [dict(zip(rows, (list(rows)[row] for row in one), strict=True)) for one in orders]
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
        row_at = {
            position: rows[mention.concept]
            for mention in (
                edited_mentions(trace, naming, rows, design.window, origin) if reached else ()
            )
            for position in range(mention.start, mention.end)
        }
        for condition in design.conditions(kept):
            own = tables.get(condition, []) if row_at else []
            each: list[tuple[Edit, ...]] = [
                (_edit(source, condition, table, row_at),) for table in own
            ]
            where = (source.probe, design, condition, trace, prefix_length, reached)
            exchanges = tuple(map(Exchange, partners, each or [()] * len(partners)))
            yield Trial(*where, each[0] if each else (), exchanges)


def edited_mentions(
    trace: Trace, naming: Naming, concepts: Collection[str], window: tuple[int, int], origin: Origin
) -> list[Mention]:
    """Those of these concepts that lie wholly in an experiment's window."""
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
    """The mean over the scored tokens, in nats."""
    scored_tokens: int
    margin: float | None = None
    interchange: float | None = None
    """Both in nats."""


class Continuation(Record):
    """What follows the prefix. For a trace that was not reached, the rest of that trace."""

    prefix_length: int
    tokens: list[int]
    text: str
    truncated: bool


class TrialResult(TrialSummary):
    continuation: Continuation | None


class TrialOutcome(TrialSummary):
    verdict: Judgement | None
    continuation_tokens: int | None = None
    """How long the model went on after the prefix."""
