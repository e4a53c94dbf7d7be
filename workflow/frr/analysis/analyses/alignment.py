"""Alignment across namings at every layer and timestamp, and the geometry behind it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from frr.analysis import alignment
from frr.analysis.activations import MeanActivations
from frr.analysis.alignment import Row, alignment_row
from frr.analysis.cross_puzzle import gram_matrices
from frr.analysis.reading import Reading
from frr.analysis.record import Analysis, Tables
from frr.analysis.rises import rise_of_means
from frr.base import CLEAN, Kind, derive_seed
from frr.jobs.progress import Progress


class AlignmentSettings(Reading):
    reference_timestamp: int
    pca_layers: tuple[int, ...]


def _analyse(activations: MeanActivations[AlignmentSettings]) -> Tables:
    settings = activations.settings
    tables: dict[str, list[Row]] = defaultdict(list)
    progress = Progress("layers", len(activations.layers))
    for layer in activations.layers:
        for kind in activations.kinds:
            for name, rows in _rows(activations, layer, kind):
                tables[name] += [{"kind": kind, "layer": layer, **row} for row in rows]
        if layer == settings.layers[0]:
            tables["mentions"] += _mention_rows(activations)
        progress.advance()
    tables["alignment_summary"] = [
        row
        for row in tables["alignment"]
        if row["layer"] in settings.layers and row["timestamp"] == settings.reference_timestamp
    ]
    # Only this table can be empty, so only it needs its columns named.
    columns = ["kind", "layer", "timestamp", "naming", "concept", "leave_one_out"]
    by_concept = pd.DataFrame(tables["alignment_by_concept"], columns=columns)
    return {**tables, "alignment_by_concept": by_concept}


def _rows(
    activations: MeanActivations[AlignmentSettings], layer: int, kind: Kind
) -> Iterator[tuple[str, Iterable[Row]]]:
    """Yield the name of a table, and some of its rows."""
    settings = activations.settings
    data = activations.centred(layer, kind)
    seed = derive_seed(settings.seed, layer, kind)
    reference = settings.reference_timestamp
    fixed = activations.folds(layer, kind, reference)
    for timestamp in data.timestamps:
        when = {"timestamp": timestamp}
        folds = activations.folds(layer, kind, timestamp)
        grams = gram_matrices(folds)
        rng = np.random.default_rng(derive_seed(seed, timestamp))
        yield "alignment", [when | alignment_row(grams, settings.statistics.permutations, rng)]
        rows = alignment.concept_rows(grams.across_puzzles, [*data.namings, CLEAN], data.concepts)
        yield "alignment_by_concept", (when | row for row in rows)
        if layer in settings.layers:
            when = {"reference_timestamp": reference, **when}
            yield "similarity", (when | row for row in alignment.similarity_rows(folds, fixed))
    if layer in settings.layers:
        yield "convergence", alignment.convergence_rows(data, activations.timestamps)
        reported = [activations.folds(layer, kind, time) for time in activations.timestamps]
        yield "rise_of_means", rise_of_means(reported)
    if layer in settings.pca_layers:
        yield "pca", alignment.pca_rows(data, reference, CLEAN)


def _mention_rows(activations: MeanActivations[AlignmentSettings]) -> Iterable[Row]:
    for naming, one in activations.at(activations.settings.layers[0]).items():
        for timestamp, counts, traces in zip(one.timestamps, one.counts, one.traces, strict=True):
            for concept, count in zip(one.concepts, counts, strict=True):
                where = {"naming": naming, "timestamp": timestamp, "kind": concept.kind}
                yield {**where, "concept": concept.name, "mentions": count, "traces": traces}


ALIGNMENT = Analysis(
    "analyse",
    _analyse,
    settings=AlignmentSettings,
    version=3,
    keys=("reference_naming", "reference_timestamp", "comparison", "measure", "test"),
    tables={
        "alignment": "",
        "alignment_summary": "Alignment at the analysis layers. The leave-one-out and pairwise "
        "measures compare different puzzles, so their chance level is zero. The inclusive and "
        "paper pairwise measures are the paper's, and text that the namings share can inflate "
        "them. Compare the inclusive measure with the chance column.",
        "alignment_by_concept": "",
        "convergence": "",
        "similarity": "",
        "pca": "",
        "mentions": "",
        "rise_of_means": "How much alignment changes over all mentions, without any control.",
    },
)
