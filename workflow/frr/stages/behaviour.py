"""Label one author's traces of one family by behaviour."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from frr.base import Record, narrow
from frr.study.layout import by_naming
from frr.study.stage import Stage
from frr.study.study import Study
from frr.traces.behaviour import Labeller, Stretch, read_cues
from frr.traces.records import read_traces, thinking_of


class BehaviourJob(Record):
    """The traces to label, the cue phrases for each label, and how the cues are applied."""

    model: str
    family: str
    namings: tuple[str, ...]
    cues: dict[str, tuple[str, ...]]
    reach: int
    bins: int

    @classmethod
    def of(cls, study: Study, author: str, family: str) -> Self:
        given = study.config.behaviour
        namings, cues = study.config.cell(author, family).namings, read_cues(given.cues)
        return narrow(cls, given, model=author, family=family, namings=namings, cues=cues)


def behaviour(settings: BehaviourJob, traces: list[Path]) -> dict[str, pd.DataFrame]:
    """Write every labelled stretch, and each label's mean share in each bin of the thinking."""
    labeller, bins = Labeller(settings.cues, settings.reach), settings.bins
    share_rows, stretch_rows = [], []
    for naming, shards in by_naming(settings.namings, traces).items():
        by_trace, truncated = [], 0
        for path in shards:
            authorship, stored = read_traces(path)
            rewritten = authorship.rewritten_from is not None
            for trace in stored:
                if found := labeller.stretches(thinking_of(trace)):
                    by_trace.append(labeller.shares(found, bins))
                    truncated += trace.truncated
                    stretch_rows += [
                        (naming, rewritten, trace.puzzle, *one, trace.sample) for one in found
                    ]
        means = np.mean(by_trace, 0) if by_trace else np.full((len(labeller.labels), bins), np.nan)
        share_rows += [
            {
                **settings.model_dump(include={"model", "family"}),
                "naming": naming,
                "rewritten": rewritten,
                "labelling": "rule-based",
                "label": labeller.labels[row],
                "start": part / bins,
                "end": (part + 1) / bins,
                "share": share,
                "traces": len(by_trace),
                "truncated": truncated,
            }
            for (row, part), share in np.ndenumerate(means)
        ]
    columns = ["naming", "rewritten", "puzzle", *Stretch._fields, "sample"]
    stretches = pd.DataFrame(stretch_rows, columns=columns)
    return {"shares": pd.DataFrame(share_rows), "stretches": stretches}


STAGE = Stage(
    behaviour,
    version=3,
    why_this_version="may leave out all but the first block of a trace's thinking.",
    tracked={"settings": BehaviourJob.of},
)
