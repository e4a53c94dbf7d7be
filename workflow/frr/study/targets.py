"""The tables and figures that a study can give, and the files that each is made from."""

from collections import Counter
from collections.abc import Iterable
from itertools import product

from frr.errors import InputError
from frr.reporting.figure import Figure
from frr.study.config.scope import WHOLE, Scope
from frr.study.layout import fill, paths
from frr.study.study import Study
from frr.study.tables import Table, known_tables, word_families


def study_tables(study: Study) -> list[str]:
    """Those that the study can give."""

    def has_parts(table: Table) -> object:
        if table.parts == "reading":
            return table.readings(study)
        return table.parts != "experiment" or study.runs()

    return [
        name for name, one in known_tables(study).items() if has_parts(one) and one.applies(study)
    ]


def study_figures(study: Study) -> list[str]:
    """Those that have something to show."""
    tables = study_tables(study)
    return [
        name
        for name, figure in study.catalogue.figures.items()
        if _table_of(study, figure).name in tables and _has_rows(study, figure)
    ]


def table_parts(study: Study, name: str, scope: Scope = WHOLE) -> list[str]:
    """The files that a table is gathered from."""
    layout, table = study.layout, known_tables(study)[name]
    if table.parts == "writing":
        return [fill(layout.behaviour, author=a, family=f) for a, f in study.config.writings()]
    if table.parts == "experiment":
        if not study.runs():
            raise InputError(f"{name} needs an entry under `experiments`")
        return statistics_files(study, name, study.runs())
    if not study.config.readers:
        raise InputError(f"{name} needs activations, which endpoints and imports do not give")
    own = table.readings(study)
    if not (readings := [one for one in _readings(study, scope) if one in own]):
        raise InputError(f"{name} needs {table.needs}")
    return _analysis_files(study, name, readings)


def figure_tables(study: Study, name: str, scope: Scope = WHOLE) -> list[str]:
    """The files that a figure is drawn from: only the parts it shows, so nothing else must run."""
    figure = study.catalogue.figures[name]
    table = _table_of(study, figure)
    if figure.more_tables:
        return paths(study.layout.table, table=[table.name, *figure.more_tables])
    if figure.compares_readers:
        if not (shared := _shared_readings(study, scope)):
            raise InputError(f"{name} needs two models that read the same traces: see `reads`")
        return _analysis_files(study, table.name, shared)
    if table.parts == "experiment":
        return statistics_files(study, table.name, runs_in_figure(study, name, scope))
    if scope == WHOLE or table.parts is None:
        return [fill(study.layout.table, table=table.name)]
    return table_parts(study, table.name, scope)


def runs_in_figure(study: Study, name: str, scope: Scope) -> list[tuple[str, str]]:
    """(model, experiment) for each that a figure of experiments shows. It needs one."""
    figure = study.catalogue.figures[name]
    if not (runs := _runs(study, figure, scope)):
        kind = f" with {figure.needs}" if figure.needs else ""
        raise InputError(f"{name} needs an experiment{kind}")
    return runs


def verdict_tables(study: Study) -> list[str]:
    """The tables that the verdicts are read from."""
    optional = [
        name for name in ("rise_tests", "rereading", "contrasts") if name in study_tables(study)
    ]
    return paths(study.layout.table, table=["windows", "accuracy", *optional])


def statistics_files(study: Study, table: str, runs: Iterable[tuple[str, str]]) -> list[str]:
    """That table's part for each (model, experiment)."""
    return [fill(study.layout.statistics, author=m, experiment=e, table=table) for m, e in runs]


def category(study: Study, figure: str) -> str:
    """The section of Snakemake's own report that a figure goes in."""
    parts = _table_of(study, study.catalogue.figures[figure]).parts
    return {"experiment": "Interventions", "reading": "Representations"}.get(str(parts), "Answers")


def word_problem_files(study: Study) -> list[str]:
    if not (names := word_families(study)):
        raise InputError("word_coverage needs a family of the kind gsm8k")
    return paths(study.layout.puzzles, family=names)


def first_results(study: Study) -> dict[str, str]:
    """For each model and import, a result that records how it was run."""
    config, layout = study.config, study.layout
    first: dict[str, str] = {}
    for author, family in config.writings():
        where = {"naming": config.cell(author, family).namings[0], "shard": study.shards(family)[0]}
        first.setdefault(author, fill(layout.traces, author=author, family=family, **where))
    for model, author, family in config.readings():
        where = {"naming": study.analysed(author, family)[0], "shard": study.shards(family)[0]}
        first.setdefault(
            model, fill(layout.dump, model=model, author=author, family=family, **where)
        )
    return first


def report_trials(study: Study, model: str, author: str, family: str) -> list[dict[str, str]]:
    """The naming, group and shard of each job of trials on the traces that the report shows."""
    count = len(study.report_puzzles(family))
    jobs: list[tuple[str, str, str]] = []
    for steered, name in study.runs() if study.config.report.continuations else ():
        experiment = study.config.experiments[name]
        if model == author == steered and study.config.family_of(experiment) == family:
            shards = study.shards(family, study.held_out(experiment)[:count])
            jobs += product(study.namings_of(model, experiment), [experiment.group or name], shards)
    return [{"naming": n, "group": g, "shard": s} for n, g, s in dict.fromkeys(jobs)]


def _table_of(study: Study, figure: Figure) -> Table:
    if figure.table not in (tables := known_tables(study)):
        raise InputError(f"plugins: the figure {figure.name} needs one of {', '.join(tables)}")
    return tables[figure.table]


def _has_rows(study: Study, figure: Figure) -> bool:
    if figure.compares_readers:
        return bool(_shared_readings(study, WHOLE))
    return _table_of(study, figure).parts != "experiment" or bool(_runs(study, figure, WHOLE))


def _analysis_files(
    study: Study, table: str, readings: Iterable[tuple[str, str, str]]
) -> list[str]:
    pattern = fill(study.layout.analysis, table=table)
    return [fill(pattern, model=m, author=a, family=f) for m, a, f in readings]


def _runs(study: Study, figure: Figure, scope: Scope) -> list[tuple[str, str]]:
    config = study.config
    return [
        (model, name)
        for model, name in study.runs()
        if figure.shows_experiment(experiment := config.experiments[name])
        and scope.has(models=model, experiments=name, families=config.family_of(experiment))
    ]


def _readings(study: Study, scope: Scope) -> list[tuple[str, str, str]]:
    return [
        (model, author, family)
        for model, author, family in study.config.readings()
        if scope.has(models=model, families=family) and (model == author or not scope.own_traces)
    ]


def _shared_readings(study: Study, scope: Scope) -> list[tuple[str, str, str]]:
    readings = _readings(study, scope)
    readers = Counter(reading[1:] for reading in readings)
    return [reading for reading in readings if readers[reading[1:]] > 1]
