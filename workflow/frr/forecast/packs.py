"""Group model jobs into packs, which share one load of their model."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import ceil

from frr.forecast.costs import Costs
from frr.study.budgets import MODEL_RULES, Wildcards
from frr.study.study import Study

_PACKED_WITH = {"dump": "reread"}
"""A shard's dump runs after its rereading, which has already captured the same activations."""


def plan_packs(
    study: Study,
    costs: Costs,
    jobs: Sequence[tuple[str, Wildcards]],
    side_by_side: Callable[[str], int] = lambda _: 1,
) -> list[list[int]]:
    """Return the indices into `jobs` of each pack's jobs.

    No job waits for another job of its pack, or for a later pack of the same kind.

    Args:
        jobs: The rule and wildcards of every job that is to run.
        side_by_side: Gives the fewest packs of a model that keep one machine busy.
    """
    kinds: dict[tuple[str, str, bool], list[int]] = defaultdict(list)
    for index, (rule, job) in enumerate(jobs):
        if rule in MODEL_RULES:
            where = (job["author"], job["family"], job["naming"], job.get("group", ""))
            screened = rule == "intervene" and bool(study.screens(*where))
            kinds[_PACKED_WITH.get(rule, rule), job[MODEL_RULES[rule]], screened].append(index)
    limit = study.config.engine.pack_hours
    packs = []
    for (_, model, _), indices in kinds.items():
        indices.sort(key=lambda index: jobs[index][0] in _PACKED_WITH)
        indices.sort(key=lambda index: sorted(jobs[index][1].items(), key=_coarsest_first))
        hours = [costs.hours(*jobs[index]) for index in indices]
        if not limit:
            packs += [[index] for index in indices]
            continue
        count = min(max(ceil(sum(hours) / limit), side_by_side(model)), len(indices))
        packs += [[indices[place] for place in part] for part in _even_parts(hours, count)]
    return packs


def _coarsest_first(wildcard: tuple[str, str]) -> int:
    """Rank a wildcard so that a naming's shards, which later jobs need together, share a pack."""
    return ["model", "author", "family", "group", "naming", "shard"].index(wildcard[0])


def _even_parts(sizes: Sequence[float], count: int) -> list[list[int]]:
    """Split the indices of `sizes` into at most `count` consecutive runs of about equal sum."""
    parts: dict[int, list[int]] = defaultdict(list)
    share = sum(sizes) / count or 1
    for place, (end, size) in enumerate(zip(accumulate(sizes), sizes, strict=True)):
        parts[min(int((end - size / 2) / share), count - 1)].append(place)
    return list(parts.values())
