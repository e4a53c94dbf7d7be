"""The link to behaviour: within a naming, do traces that align sooner get solved more often?"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from frr.analysis import geometry
from frr.analysis.activations import RereadActivations
from frr.analysis.alignment import Row
from frr.analysis.estimates import crossed_mean, unknown
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.samples import Sample, fixed_cohort
from frr.base import CLEAN


def link(samples: Sequence[Sample], solved: Sequence[NDArray[np.bool_]], time: int) -> Row:
    """Return the within-naming correlation between a trace's alignment and its being solved.

    A trace's own vectors at the index `time` are compared with the other namings' mean at the last
    timestamp, over the other puzzles.
    """
    vectors = [one.sums - one.sums.mean(axis=2, keepdims=True) for one in samples]
    puzzles = 1 + max(one.puzzles.max(initial=0) for one in samples)
    finals = np.zeros((len(samples), puzzles, *vectors[0].shape[2:]), np.float32)
    for final, sample, own_vectors in zip(finals, samples, vectors, strict=True):
        np.add.at(final, sample.puzzles, own_vectors[:, -1] / max(len(own_vectors), 1))
    total = finals.sum(axis=0)
    frames = []
    for naming, sample in enumerate(samples):
        thinking = sample.counts[:, time].all(axis=1)
        others = total - finals[naming]
        target = others.sum(axis=0) - others[sample.puzzles[thinking]]
        cosines = geometry.same_and_different(vectors[naming][thinking, time], target)[0]
        own = pd.DataFrame({"cosine": cosines, "solved": solved[naming][thinking].astype(float)})
        # A naming in which every trace is solved, or none, has no correlation.
        if (own.std() > 1e-9).all():
            agreement = ((own - own.mean()) / own.std(ddof=0)).prod(axis=1)
            frames.append(
                own.assign(naming=naming, puzzle=sample.puzzles[thinking], agreement=agreement)
            )
    if not frames:
        return unknown().columns("correlation") | {"solved": 0, "traces": 0}
    traces = pd.concat(frames)
    estimate = crossed_mean(traces.pivot_table("agreement", "naming", "puzzle").to_numpy())
    counts = {"solved": int(traces["solved"].sum()), "traces": len(traces)}
    return estimate.columns("correlation", limit=1) | counts


def _measure(activations: RereadActivations[Reading]) -> Tables:
    rows = []
    for layer, kind in product(activations.layers, activations.kinds):
        samples = activations.samples(layer, kind, "sentences")
        samples.pop(CLEAN, None)
        solved = list(map(activations.solved, samples))
        for time, timestamp in enumerate(activations.timestamps):
            found = link(fixed_cohort(list(samples.values()), timestamp), solved, time)
            where = {"kind": kind, "layer": layer, "timestamp": timestamp}
            rows.append({**where, **found, "chance": 0.0})
    return {"solving": rows}


SOLVING = Analysis(
    "link_to_solving",
    _measure,
    tables={"solving": ""},
    reads="rereadings",
    version=2,
    memory_mb=16000,
)
