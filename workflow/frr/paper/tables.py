"""The tables in the paper's layout: the input files of each, and how it is built from them."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from frr.analysis.contrasts import best_gains
from frr.base import BASELINE, CLEAN, Kind
from frr.prompts.records import Task
from frr.reporting.accuracy import accuracy_of
from frr.storage.records import read_about
from frr.storage.tables import read_tables, rows_where
from frr.study import targets
from frr.study.config.scope import Scope
from frr.study.layout import fill
from frr.study.study import Study

_CELL = ["model", "family"]


class PaperTable(NamedTuple):
    """One of the paper's tables: `inputs` lists its files, and `make` builds it from them."""

    inputs: Callable[[Study, Scope], list[str]]
    make: Callable[[list[Path], Scope], pd.DataFrame]
    caption: str = ""
    """If empty, the caption of the study's table of the same name is used."""


def _scores(study: Study, writings: Iterable[tuple[str, str]], scope: Scope) -> list[str]:
    return [
        fill(study.layout.scores, author=author, family=family, naming=naming, shard=shard)
        for author, family in writings
        for naming in study.config.cell(author, family).namings
        if scope.has(models=author, families=family, namings=naming)
        for shard in study.shards(family)
    ]


def _scores_with_clean(study: Study, scope: Scope) -> list[str]:
    writings = [one for one in study.config.writings() if CLEAN in study.config.cell(*one).namings]
    return _scores(study, writings, scope)


def _prompts(study: Study, scope: Scope) -> list[str]:
    return [
        fill(study.layout.prompts, family=name, naming=naming)
        for name, family in study.config.families.items()
        for naming in family.namings
        if scope.has(families=name, namings=naming)
    ]


def _steering_tests(study: Study, scope: Scope) -> list[str]:
    runs = targets.runs_in_figure(study, "positive_steering", scope)
    return targets.statistics_files(study, "steering_tests", runs)


def _trials_and_scores(study: Study, scope: Scope) -> list[str]:
    config = study.config
    runs = targets.runs_in_figure(study, "positive_steering", scope)
    steered = {(model, config.family_of(config.experiments[name])) for model, name in runs}
    return targets.statistics_files(study, "trials", runs) + _scores(study, sorted(steered), scope)


def _rows_in_scope(files: list[Path], scope: Scope) -> pd.DataFrame:
    return rows_where(read_tables(files), layer=scope.layers, kind=scope.kinds)


def _accuracy_preserved(scores: list[Path], _: Scope) -> pd.DataFrame:
    accuracy = accuracy_of(scores)
    measures = ["accuracy", "low", "high", "mean_response_tokens"]
    clean = accuracy.loc[accuracy["naming"] == CLEAN, _CELL + measures]
    clean = clean.rename(columns={name: f"clean_{name}" for name in measures})
    others = accuracy.loc[accuracy["naming"] != CLEAN, [*_CELL, "naming", "rewritten", *measures]]
    table = clean.merge(others, on=_CELL)
    solved = table["clean_accuracy"].where(table["clean_accuracy"] > 0)
    return table.assign(preserved=table["accuracy"] / solved)


def _words(kind: Kind, prompts: list[Path], _: Scope) -> pd.DataFrame:
    tasks = (read_about(path, "prompts", Task) for path in prompts)
    return pd.DataFrame(
        {"family": task.family, "naming": task.naming.name}
        | {c.name: task.naming.terms[c.name].word for c in task.concepts if c.kind == kind}
        for task in tasks
    )


def at_layers(trials: pd.DataFrame, layers: tuple[int, ...]) -> pd.DataFrame:
    """Return the baselines and the trials at these layers, or all trials if `layers` is empty."""
    wanted = trials["layer"].isin(layers) | (trials["condition"] == BASELINE)
    return trials[wanted] if layers else trials


def _best_gains(files: list[Path], scope: Scope) -> pd.DataFrame:
    """Return each naming's accuracy, with its largest gain over the sweep on held-out puzzles."""
    trials = at_layers(read_tables([path for path in files if path.suffix == ".csv"]), scope.layers)
    accuracy = accuracy_of([path for path in files if path.suffix != ".csv"])
    runs = trials.groupby([*_CELL, "experiment"])
    gains = pd.concat(
        [best_gains(part).assign(model=str(key[0]), family=str(key[1])) for key, part in runs]
    )
    best = gains.pivot_table("best_delta", [*_CELL, "naming"], "condition", aggfunc="max")
    base = accuracy.loc[accuracy["naming"] != CLEAN, [*_CELL, "naming", "accuracy", "low", "high"]]
    return base.join(best.add_prefix("best_"), on=[*_CELL, "naming"]) if len(best) else base


PAPER_TABLES = {
    "accuracy_preserved": PaperTable(
        _scores_with_clean,
        _accuracy_preserved,
        "Accuracy and response length in the clean wording and in each other naming.",
    ),
    "alignment_summary": PaperTable(
        lambda study, scope: targets.table_parts(study, "alignment_summary", scope), _rows_in_scope
    ),
    "action_words": PaperTable(_prompts, partial(_words, "action"), "The word for each action."),
    "predicate_words": PaperTable(
        _prompts, partial(_words, "predicate"), "The word for each predicate."
    ),
    "best_gains": PaperTable(
        _trials_and_scores,
        _best_gains,
        "Accuracy on all puzzles, and the largest gain from steering on the held-out puzzles. "
        "Each gain is a maximum over a sweep, so noise alone tends to make it positive.",
    ),
    "steering_tests": PaperTable(_steering_tests, _rows_in_scope),
}
