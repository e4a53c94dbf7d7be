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
    """Open the stored results of a study.

    Args:
        config: The study's YAML file, relative to `folder`.
        folder: The folder that holds the Snakefile.
        changes: The `KEY=VALUE` arguments that Snakemake was given with `--config`.
        check: Whether each read first asks Snakemake if the result is up to date, which takes
            seconds. If false, whatever is stored is read.

    Returns:
        A `Results`, whose methods read the study's tables, traces and vectors.

    Example:
        study = open_study("config/calibration.yaml")
        contrasts = study.table("contrasts")
    """
    if Path(folder, config).is_dir():
        raise InputError(f"{config} is a folder. Give the study's file, such as {DEFAULT_CONFIG}.")
    return Results(StudyFolder([Path(config)], changes, Path(folder).resolve()), check)


def choose(what: str, given: T | None, known: Collection[T]) -> T:
    """Return `given` if it is among `known`, or the only known value if `given` is None.

    Otherwise raise an error that lists the choices. `what` names the kind of value, such as
    "model".
    """
    choices = list(dict.fromkeys(known))
    if given is None and len(choices) == 1:
        return choices[0]
    if given is None or given not in choices:
        fault = f"choose a {what}" if given is None else f"there is no {what} {given!r}"
        raise InputError(f"{fault}: the study has {', '.join(map(str, choices)) or 'none'}")
    return given


class Results:
    """The stored results of one study, as `open_study` returns them.

    Only files that the study's settings name are read, so leftovers of earlier settings never mix
    in. Reading a missing or outdated result raises an `InputError` that gives the command to make
    it. The attribute `config` holds the study's validated settings.
    """

    def __init__(self, folder: StudyFolder, check: bool = True) -> None:
        self._folder, self._check = folder, check
        self._study = folder.load()
        self.config = self._study.config

    @property
    def tables(self) -> list[str]:
        """The names of the study's tables.

        Returns:
            A list of names that `table` accepts.

        Example:
            tables = {name: study.table(name) for name in study.tables}
        """
        numbered = [number for number in TABLES if number in self.config.paper]
        return [*study_tables(self._study), COMPARISON, *numbered]

    def table(self, name: str) -> pd.DataFrame:
        """Read one of the study's tables.

        Args:
            name: One of `tables`. A table of the paper is named by its number, as in "table_1", or
                by its file name without `.csv`, and need not be listed in `tables`.

        Returns:
            The table as a DataFrame. docs/outputs.md describes the columns.

        Example:
            contrasts = study.table("contrasts")
        """
        number = _paper_number(name)
        stem = file_name(number) if number else choose("table", name, self.tables)
        [path] = self._files([fill(self._study.layout.table, table=stem)])
        return read_table(path)

    def key_columns(self, table: str) -> tuple[str, ...]:
        """Return the columns that can say what a row of a table is about.

        Args:
            table: The table's name, as for `table`.

        Returns:
            The standard key columns, and then those that the table declares. The table need not
            have all of them.

        Example:
            contrasts = study.table("contrasts")
            keys = [name for name in contrasts if name in study.key_columns("contrasts")]
        """
        number = _paper_number(table)
        name = TABLES[number] if number else table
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
        """Read the traces that a model or an import wrote, with the judgement of each answer.

        Args:
            model: The model or import that wrote the traces. It may be left out if there is only
                one.
            family: The family. It may be left out if the model has only one.
            namings: The namings to read. The default is all of them.

        Returns:
            A DataFrame with a row for each trace: its `naming`, `puzzle`, `sample`, `prompt` and
            `response`, its `outcome` and the rest of its judgement, and whether it is `truncated`,
            `rewritten` or `looping`. A trace with token ids also has `tokens`, `prompt_length`,
            `thinking_end` and `mentions`.

        Example:
            traces = study.traces("calibration")
            print(traces.groupby("naming").outcome.value_counts())
        """
        model, family = self._writing(model, family, self.config.authors)
        namings = _namings(namings, self.config.cell(model, family).namings)
        layout = self._study.layout
        names = [
            fill(pattern, author=model, family=family, naming=naming, shard=shard)
            for naming in namings
            for shard in self._study.shards(family)
            for pattern in (layout.prompts, layout.traces, layout.scores)
        ]
        paths = self._files(names)
        rows = []
        for prompts, traces, scores in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
            task = read_about(prompts, "prompts", Task)
            authorship, stored = read_traces(traces)
            scored = read_records(scores, "scores", ScoredTrace)
            score_of = {(score.puzzle, score.sample): score for score in scored}
            labels = {"model": model, "family": family, "naming": task.naming.name}
            rewritten = authorship.rewritten_from is not None
            for trace in stored:
                score = score_of.get((trace.puzzle, trace.sample))
                judgement = {name: getattr(score, name, None) for name in Judgement.model_fields}
                where = {**labels, "rewritten": rewritten, "puzzle": trace.puzzle}
                more = {"sample": trace.sample, "looping": ends_in_loop(trace.response)}
                rows.append(where | judgement | _contents(trace, task) | more)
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
        """Read each concept's mean representation over all the analysed traces.

        Args:
            model: The model whose activations were taken. It may be left out if there is only one.
            family: The family. It may be left out if the model has only one.
            namings: The namings to read. The default is all that were analysed.
            traces_of: The author of the traces that the model read. The default is the model
                itself, or else the only author that it read.
            layers: The layers to read. The default is all that are stored.
            over_time: If false, read every layer at the reported timestamps. If true, read the
                analysis layers at every stride.
            centred: Whether to subtract the mean over the concepts of the same kind. A centred
                vector is NaN if any concept of its kind has no mention.

        Returns:
            An array of [naming, layer, timestamp, concept, width]. The coordinate `kind` tells
            actions from predicates, and `mentions` counts the mentions behind each vector.

        Example:
            found = study.representations("calibration")
            actions = found.sel(layer=2, timestamp=105, concept=found.kind == "action")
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
        """Read the state at each single mention. The study's file must set `mention_states`.

        Args:
            model: The model whose activations were taken. It may be left out if there is only one.
            family: The family. It may be left out if the model has only one.
            namings: The namings to read. The default is all that were analysed.
            traces_of: The author of the traces that the model read. The default is the model
                itself, or else the only author that it read.
            layers: The layers to read. The default is all that are stored.

        Returns:
            An array of [mention, layer, width], not centred. Each mention is labelled with its
            `naming`, `puzzle`, `sample`, `concept` and `kind`, and with the token positions
            `start`, `end`, `prompt_length` and `thinking_end`.

        Example:
            states = study.mention_states("calibration")
            stack = states.sel(mention=states.concept == "stack")
        """
        if self.config.mention_states is None:
            raise InputError("the study stores no mention: add `mention_states: {}` to its file")
        model, author, family = self._reading(model, traces_of, family)
        where = {"model": model, "author": author, "family": family}
        shards = self._study.shards(family, self._study.mention_puzzles(family))
        namings = _namings(namings, self._study.analysed(author, family))
        names = filled(self._study.layout.mention_states, **where, naming=namings, shard=shards)
        files = by_naming(namings, self._files(names))
        return read_mentions(files, layers or self._study.mention_layers(model)).assign_attrs(
            model=model, traces_of=author, family=family, depth=self.config.entry(model).layers
        )

    def words(self, naming: str, family: str | None = None) -> dict[str, list[str]]:
        """Read the words that a naming gives to the concepts.

        Args:
            naming: The naming's name.
            family: The family. It may be left out if the study has only one.

        Returns:
            For each concept, its word followed by the word's other forms. `steer_mentions` takes
            this mapping.

        Example:
            word, *forms = study.words("mystery-1")["stack"]
        """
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
        """Read the steering vectors: the representations over the traces chosen for steering.

        None of those traces is of a held-out puzzle.

        Args:
            model: The model that wrote and read the traces. It may be left out if only one model
                can be steered.
            family: The family. It may be left out if the model has only one.
            namings: The namings to read. The default is the obfuscated ones.
            layers: The layers to read. The default is all of them.
            centred: Whether to subtract the mean over the concepts of the same kind. A centred
                vector is NaN if any concept of its kind has no mention.

        Returns:
            An array of [naming, layer, timestamp, concept, width] at the reported timestamps,
            labelled as that of `representations` is.

        Example:
            vectors = study.vectors("calibration")
            on = vectors.sel(naming="mystery-1", concept="on", timestamp=105, layer=0)
        """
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
        fetched = read_model(record)
        files = dict(zip(namings, paths, strict=True))
        array = read_array(files, "time" if over_time else "depth", layers, centred)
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
        """Return the full paths of these results, after checking that they exist and are fresh."""
        wanted = list(map(Path, names))
        if missing := [path for path in wanted if not (self._folder.path / path).exists()]:
            raise InputError(f"{missing[0]} has not been made. {self._how_to_make(missing)}")
        if self._check:
            jobs = self._folder.jobs_to_run(*map(str, dict.fromkeys(wanted)))
            to_make = {path for job in jobs for path in job.outputs}
            if stale := [path for path in wanted if path in to_make]:
                raise InputError(
                    f"{stale[0]} is out of date. {self._how_to_make(stale)}\n"
                    "To read it as it is, open the study with `check=False`."
                )
        return [self._folder.path / path for path in wanted]

    def _how_to_make(self, paths: Sequence[Path]) -> str:
        targets = map(str, dict.fromkeys(paths))
        command = shlex.join(["snakemake", *targets, "--cores", "2", *self._folder.options])
        return f"To make it, run:\n{command}"


def _paper_number(table: str) -> str | None:
    """Return the number of the paper's table that has this number or file name, if any."""
    return next((number for number in TABLES if table in (number, file_name(number))), None)


def _namings(given: Sequence[str] | None, known: Sequence[str]) -> list[str]:
    listed = [given] if isinstance(given, str) else given
    names = list(dict.fromkeys(known if listed is None else listed))
    if not names:
        raise InputError("no naming was chosen")
    return [choose("naming", name, known) for name in names]


def _contents(trace: Trace | TextTrace, task: Task) -> dict[str, object]:
    """Return a trace's text columns, and its tokens and mentions if it has token ids."""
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
