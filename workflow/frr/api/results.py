"""A study's stored results, as tables and labelled arrays."""

import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal, TypeVar

import pandas as pd
import xarray as xr

from frr.analysis.record import STANDARD_KEYS
from frr.api.arrays import read_array, read_mentions
from frr.driver.folder import DEFAULT_CONFIG, StudyFolder
from frr.errors import InputError
from frr.models.fetching import read_model
from frr.paper.numbering import TABLES, file_name
from frr.paper.targets import COMPARISON
from frr.prompts.records import Task
from frr.scoring.scores import Judgement, ScoredTrace
from frr.storage.records import read_about, read_records
from frr.storage.tables import read_table
from frr.study.layout import by_naming, fill
from frr.study.layout import paths as filled
from frr.study.tables import known_tables
from frr.study.targets import study_tables
from frr.traces.loops import ends_in_loop
from frr.traces.mentions import find_mentions
from frr.traces.records import TextTrace, Trace, read_traces

T = TypeVar("T")


def open_study(
    config: str | Path = DEFAULT_CONFIG,
    folder: str | Path = ".",
    changes: Sequence[str] = (),
    check: bool = True,
) -> "Results":
    """Opens the results of a study file, whose path is relative to the Snakefile's `folder`.

    `changes` are the `KEY=VALUE` words that Snakemake was given with `--config`. With `check`,
    each read first asks Snakemake whether the result is up to date, which takes seconds.
    """
    if Path(folder, config).is_dir():
        raise InputError(f"{config} is a folder. Give the study's file, such as {DEFAULT_CONFIG}.")
    return Results(StudyFolder([Path(config)], changes, Path(folder).resolve()), check)


def choose(what: str, given: T | None, known: Collection[T]) -> T:
    """The given value if it is known. Where there is only one, none need be given."""
    choices = list(dict.fromkeys(known))
    if given is None and len(choices) == 1:
        return choices[0]
    if given is None or given not in choices:
        fault = f"choose a {what}" if given is None else f"there is no {what} {given!r}"
        raise InputError(f"{fault}: the study has {', '.join(map(str, choices)) or 'none'}")
    return given


class Results:
    """A study's results. Only files that its settings name are read, so leftovers never mix in."""

    def __init__(self, folder: StudyFolder, check: bool = True) -> None:
        self._folder, self._check, self._study = folder, check, folder.load()
        self.config = self._study.config

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        numbered = [number for number in TABLES if number in self.config.paper]
        return [*study_tables(self._study), COMPARISON, *numbered]

    def table(self, name: str) -> pd.DataFrame:
        """One of `tables`. The paper's go by number or by file name, and need not be listed."""
        files = {key: file_name(number) for number in TABLES for key in (number, file_name(number))}
        stem = files.get(name) or choose("table", name, self.tables)
        [path] = self._files([fill(self._study.layout.table, table=stem)])
        return read_table(path)

    def key_columns(self, table: str) -> tuple[str, ...]:
        """Return the columns that can say what a row of this table is about."""
        name = next((TABLES[n] for n in TABLES if table in (n, file_name(n))), table)
        if name == COMPARISON:
            return (*STANDARD_KEYS, "source", "quantity", "condition")
        declared = known_tables(self._study).get(name)
        return (*STANDARD_KEYS, *(declared.keys if declared else ()))

    def traces(
        self,
        model: str | None = None,
        family: str | None = None,
        namings: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """A row for each trace that a model or an import wrote, with its verdict."""
        model, family = self._writing(model, family, self.config.authors)
        namings = _namings(namings, self.config.cell(model, family).namings)
        shards = [(naming, shard) for naming in namings for shard in self._study.shards(family)]
        layout = self._study.layout
        names = [
            fill(pattern, author=model, family=family, naming=naming, shard=shard)
            for naming, shard in shards
            for pattern in (layout.prompts, layout.traces, layout.scores)
        ]
        paths, rows = self._files(names), []
        for prompts, traces, scores in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
            task, (authorship, stored) = read_about(prompts, "prompts", Task), read_traces(traces)
            verdicts = {
                (s.puzzle, s.sample): s for s in read_records(scores, "scores", ScoredTrace)
            }
            labels = {"model": model, "family": family, "naming": task.naming.name}
            rewritten = authorship.rewritten_from is not None
            for trace in stored:
                scored = verdicts.get((trace.puzzle, trace.sample))
                verdict = {f: getattr(scored, f, None) for f in Judgement.model_fields}
                where = {**labels, "rewritten": rewritten, "puzzle": trace.puzzle}
                more = {"sample": trace.sample, "looping": ends_in_loop(trace.response)}
                rows.append(where | verdict | _contents(trace, task) | more)
        return pd.DataFrame(rows)

    def representations(
        self,
        model: str | None = None,
        family: str | None = None,
        namings: Sequence[str] | None = None,
        *,
        traces_of: str | None = None,
        layers: Sequence[int] | None = None,
        over_time: bool = False,
        centred: bool = True,
    ) -> xr.DataArray:
        """Over all analysed traces, as [naming, layer, timestamp, concept, width].

        Every layer at the reported timestamps, or with `over_time` the analysis layers at every
        stride. A centred vector is NaN if any concept of its kind has no mention.
        """
        reading = self._reading(model, traces_of, family)
        return self._array("representations", *reading, namings, layers, over_time, centred)

    def mention_states(
        self,
        model: str | None = None,
        family: str | None = None,
        namings: Sequence[str] | None = None,
        *,
        traces_of: str | None = None,
        layers: Sequence[int] | None = None,
    ) -> xr.DataArray:
        """The state at each mention, not centred, as [mention, layer, width]."""
        if self.config.mention_states is None:
            raise InputError("the study stores no mention: add `mention_states: {}` to its file")
        model, author, family = self._reading(model, traces_of, family)
        where = {"model": model, "author": author, "family": family}
        shards = self._study.shards(family, self._study.mention_puzzles(family))
        namings = _namings(namings, self._study.analysed(author, family))
        pattern = self._study.layout.mention_states
        files = by_naming(
            namings, self._files(filled(pattern, **where, naming=namings, shard=shards))
        )
        return read_mentions(files, layers or self._study.mention_layers(model)).assign_attrs(
            model=model, traces_of=author, family=family, depth=self.config.entry(model).layers
        )

    def words(self, naming: str, family: str | None = None) -> dict[str, list[str]]:
        """Each concept's word in a naming, and then its other forms."""
        family = choose("family", family, self.config.families)
        naming = choose("naming", naming, self.config.families[family].namings)
        [path] = self._files([fill(self._study.layout.prompts, family=family, naming=naming)])
        terms = read_about(path, "prompts", Task).naming.terms
        return {name: [term.word, *term.forms] for name, term in terms.items()}

    def vectors(
        self,
        model: str | None = None,
        family: str | None = None,
        namings: Sequence[str] | None = None,
        *,
        layers: Sequence[int] | None = None,
        centred: bool = True,
    ) -> xr.DataArray:
        """As `representations`, from the traces chosen for steering. None of them is held out."""
        model, family = self._writing(model, family, self.config.steerable)
        namings = self.config.cell(model, family).obfuscated if namings is None else namings
        return self._array("vectors", model, model, family, namings, layers, False, centred)

    def _reading(
        self, model: str | None, traces_of: str | None, family: str | None
    ) -> tuple[str, str, str]:
        readings = self.config.readings()
        model = choose("model", model, [one[0] for one in readings])
        authors = [one[1] for one in readings if one[0] == model]
        author = choose("traces_of", traces_of or (model if model in authors else None), authors)
        families = [one[2] for one in readings if one[:2] == (model, author)]
        return model, author, choose("family", family, families)

    def _writing(self, model: str | None, family: str | None, among: list[str]) -> tuple[str, str]:
        model = choose("model", model, among)
        return model, choose("family", family, self.config.families_of(model))

    def _array(
        self,
        stored_as: Literal["representations", "vectors"],
        model: str,
        author: str,
        family: str,
        namings: Sequence[str] | None,
        layers: Sequence[int] | None,
        over_time: bool,
        centred: bool,
    ) -> xr.DataArray:
        namings = _namings(namings, self._study.analysed(author, family))
        layout = self._study.layout
        pattern = fill(getattr(layout, stored_as), model=model, author=author, family=family)
        record, *paths = self._files(
            [fill(layout.model, model=model), *(fill(pattern, naming=one) for one in namings)]
        )
        fetched, files = read_model(record), zip(namings, paths, strict=True)
        array = read_array(dict(files), "time" if over_time else "depth", layers, centred)
        return array.assign_attrs(
            fetched.model_dump(include={"source", "revision", "architecture"}),
            study=self.config.study,
            model=model,
            depth=fetched.layers,
            traces_of=author,
            family=family,
            unit=self.config.cell(author, family).unit,
            stored_as=stored_as,
            rewritten=[name for name in self._study.rewritten(author) if name in namings],
        )

    def _files(self, names: Sequence[str]) -> list[Path]:
        """These results, once they are known to be there and up to date."""
        wanted = list(map(Path, names))
        faulty = [path for path in wanted if not (self._folder.path / path).exists()]
        fault = "has not been made"
        if self._check and not faulty:
            jobs = self._folder.jobs_to_run(*map(str, dict.fromkeys(wanted)))
            to_make = {path for job in jobs for path in job.outputs}
            faulty, fault = [path for path in wanted if path in to_make], "is out of date"
        if faulty:
            targets = map(str, dict.fromkeys(faulty))
            command = shlex.join(["snakemake", *targets, "--cores", "2", *self._folder.options])
            as_stored = "" if fault.startswith("has") else "\n`check=False` reads it as it is."
            raise InputError(f"{faulty[0]} {fault}. This makes it:\n{command}{as_stored}")
        return [self._folder.path / path for path in wanted]


def _namings(given: Sequence[str] | None, known: Sequence[str]) -> list[str]:
    listed = [given] if isinstance(given, str) else given
    if not (names := list(dict.fromkeys(known if listed is None else listed))):
        raise InputError("no naming was chosen")
    return [choose("naming", name, known) for name in names]


def _contents(trace: Trace | TextTrace, task: Task) -> dict[str, object]:
    """A trace's text, and its tokens and mentions unless it is an import's or an endpoint's."""
    text = {"response": trace.response, "truncated": trace.truncated}
    if isinstance(trace, TextTrace):
        return {"prompt": trace.prompt, **text}
    return {
        "prompt": "".join(trace.pieces[: trace.prompt_length]),
        **text,
        "tokens": trace.tokens,
        "prompt_length": trace.prompt_length,
        "thinking_end": trace.thinking_end,
        "mentions": find_mentions(trace, task.naming),
    }
