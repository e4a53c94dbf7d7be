"""Which model jobs share one load of their model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import ceil

from frr.forecast.costs import Costs
from frr.study.budgets import MODEL_RULES, Wildcards
from frr.study.study import Study

_PACKED_WITH = {"dump": "reread"}
"""A shard's dump follows its rereading, whose pass over each trace has captured it already."""


def plan_packs(
    study: Study,
    costs: Costs,
    jobs: Sequence[tuple[str, Wildcards]],
    side_by_side: Callable[[str], int] = lambda _: 1,
) -> list[list[int]]:
    """The indices of each pack's jobs, given the rule and wildcards of all that are to run.

    `side_by_side` gives how many of a model's packs there should be at the least, to keep one
    machine busy. No job of a pack waits for another, or for a later pack of the same kind.
    """
    kinds: dict[tuple[str, str, bool], list[int]] = defaultdict(list)
    for index, (rule, job) in enumerate(jobs):
        if rule in MODEL_RULES:
            where = (job["author"], job["family"], job["naming"], job.get("group", ""))
            screened = rule == "intervene" and bool(study.screens(*where))
            kinds[_PACKED_WITH.get(rule, rule), job[MODEL_RULES[rule]], screened].append(index)
    packs = []
    for (_, model, _), indices in kinds.items():
        indices.sort(key=lambda index: jobs[index][0] in _PACKED_WITH)
        indices.sort(key=lambda index: sorted(jobs[index][1].items(), key=_coarsest_first))
        hours = [costs.hours(*jobs[index]) for index in indices]
        if not (limit := study.config.engine.pack_hours):
            packs += [[index] for index in indices]
            continue
        count = min(max(ceil(sum(hours) / limit), side_by_side(model)), len(indices))
        packs += [[indices[place] for place in part] for part in _even_parts(hours, count)]
    return packs


def _coarsest_first(wildcard: tuple[str, str]) -> int:
    """So that a naming's shards, which later jobs need together, are in one pack."""
    return ["model", "author", "family", "group", "naming", "shard"].index(wildcard[0])


def _even_parts(sizes: Sequence[float], count: int) -> list[list[int]]:
    """At most `count` runs of neighbours, with about the same sum."""
    parts: dict[int, list[int]] = defaultdict(list)
    share = sum(sizes) / count or 1
    for place, (end, size) in enumerate(zip(accumulate(sizes), sizes, strict=True)):
        parts[min(int((end - size / 2) / share), count - 1)].append(place)
    return list(parts.values())
