"""The schema of a study file. Defaults are the paper's values."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from frr import limits
from frr.analysis.reading import StatisticsSettings, VerdictSettings
from frr.base import SCREEN, Distinct, Name, Record, Selection, Unit, WordTokens, added
from frr.errors import InputError
from frr.models.registry import Entry, ModelEntry, Sampler
from frr.models.settings import Decoding, EngineSettings
from frr.paper.numbering import PaperNumber
from frr.reporting.figure import FigureSettings
from frr.representations.mention_states import MentionStateSettings
from frr.representations.rereading import Rereading
from frr.representations.sampling import Origin
from frr.study.config.experiments import Experiment
from frr.study.config.families import Cell, CellSettings, Families, Layers, Timestamps
from frr.study.config.imports import Import
from frr.study.config.models import ModelUse
from frr.study.config.scope import Scope

_USES = (1, 2, 4, 8)
_DEFAULTS_OF_UNIT: dict[str, dict[str, Any]] = {
    "percent": {"origin": "response", "window": 25, "stride": 25, "timestamps": (25, 50, 75, 100)},
    "mentions": {
        "origin": "response",
        "window": 1,
        "stride": 1,
        "timestamps": _USES,
        "word_tokens": "last",
    },
}
_OVERRIDDEN_UNIT = {"percent": ((50, 100), 50), "mentions": (_USES, 1)}
"""The default timestamps and window of a family or model that has a unit of its own."""


class RepresentationSettings(Record):
    """Where in each trace, and at which layers, activations are pooled."""

    unit: Unit = added("tokens")
    """The unit of windows, strides and timestamps: `tokens`, `percent` of a trace's thinking, or
    `mentions`, which counts the uses of each word.
    """
    window: PositiveInt = 100
    """How far before a timestamp mentions are searched for."""
    stride: PositiveInt = 200
    """The distance between the further timestamps that are stored at the analysis layers."""
    pool: PositiveInt = 1
    """How many windows a timestamp pools: its own, and those a stride apart before it."""
    timestamps: Timestamps = (2000, 4000, 7000, 10000)
    """The reported timestamps, which are stored at every layer."""
    layers: Layers = (40,)
    """The analysis layers, which are stored at every stride. Verdicts judge each of them."""
    deepest_layer: PositiveInt | None = added(None)
    """The layer at which dumps stop, which cuts their time in proportion. By default, the last."""
    origin: Origin = "prompt"
    """Whether positions count from the start of the prompt or of the response."""
    preceding_token: bool = True
    """Whether a span includes the token before its mention."""
    word_tokens: WordTokens = added("mean")
    """Whether a word's state is the `mean` over its tokens, or that of its `last` token alone.
    Edits change the same tokens. With `unit: mentions`, the default is `last`.
    """
    full_grid: bool = False
    """Whether to store every layer at every stride."""
    select: Selection = "all"
    """Which traces are dumped and analysed."""

    @model_validator(mode="before")
    @classmethod
    def _with_the_defaults_of_its_unit(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return _DEFAULTS_OF_UNIT.get(str(given.get("unit")), {}) | given


class VectorSettings(Record):
    """Which traces the steering vectors are made from."""

    select: Selection = "correct"
    """Whether to use only correct traces, or all."""
    traces: PositiveInt = 40
    """How many traces to use. They are the first selected ones that are not held out."""
    min_traces: PositiveInt = 5
    """How many of those traces must mention a concept at an experiment's timestamp."""


class AnalysisSettings(Record):
    """Settings for the analyses of representations."""

    reference_timestamp: PositiveInt | None = None
    """The timestamp of PCA and of the fixed cross-naming mean. By default, the last reported."""
    pca_layers: Layers | None = None
    """The layers at which PCA is run. By default, six that are evenly spaced."""


class UnembeddingSettings(Record):
    """Settings for the list of tokens that each concept's vector favours."""

    tokens: Annotated[int, Field(gt=0, le=1000)] = 10
    """How many tokens are listed for each vector."""


class BehaviourSettings(Record):
    """Settings for the rule-based labelling of the thinking by behaviour."""

    cues: str | None = None
    """A YAML file of cue phrases for each label, in place of `resources/behaviour.yaml`."""
    reach: PositiveInt = 5
    """How many sentences a cue labels, its own included, unless another cue comes first."""
    bins: Annotated[int, Field(gt=0, le=limits.TIMESTAMPS)] = 10
    """How many equal parts each trace's thinking is cut into."""


class ReportSettings(Record):
    """How much of the traces the report shows."""

    traces: NonNegativeInt = 2
    """How many traces are shown for each naming."""
    continuations: NonNegativeInt = 4
    """How many steered continuations are shown for each trace and experiment."""
    megabytes: PositiveFloat = 18
    """Traces are left out once the report would pass this size."""


class Config(Record):
    """The settings of a study."""

    study: Name
    """The study's name. Its results go to the folder of this name under `results/`."""
    seed: NonNegativeInt = 0
    models: tuple[ModelUse, ...]
    registry: dict[Name, Entry] = {}
    """Entries to add to `config/models.yaml`. For a name that is there, only given keys change."""
    families: Families
    imports: dict[Name, Import] = {}
    archive: str | None = added(None)
    """The folder that `frr archive` writes to. Rollouts start from the traces that it holds."""
    plugins: Distinct[str] = added(())
    """Python files or installed modules that define probes, analyses or figures. frr runs them."""
    shard_size: PositiveInt = 50
    """How many puzzles one model job handles."""
    engine: EngineSettings = EngineSettings()
    decoding: Decoding = Decoding()
    representations: RepresentationSettings = RepresentationSettings()
    rereading: Rereading | None = Rereading()
    """How traces are reread for C1 and C2. `null` turns rereading off, and both then lack data."""
    mention_states: MentionStateSettings | None = added(None)
    """Store the state at each mention, and find where roles settle. `{}` takes the defaults."""
    unembedding: UnembeddingSettings | None = added(None)
    """List the tokens that each concept's vector favours. `{}` takes the defaults."""
    forced_answers: bool = added(False)
    """End the thinking at each timestamp, and read the answer from likelihoods. A family of texts
    is always asked in this way.
    """
    verdicts: VerdictSettings = VerdictSettings()
    vectors: VectorSettings = VectorSettings()
    experiments: dict[Name, Experiment] = {}
    analysis: AnalysisSettings = AnalysisSettings()
    behaviour: BehaviourSettings = BehaviourSettings()
    statistics: StatisticsSettings = StatisticsSettings()
    figures: FigureSettings = FigureSettings()
    report: ReportSettings = ReportSettings()
    paper: dict[PaperNumber, Scope] = {}
    """The paper's figures and tables that are made by default, and what each shows."""

    @field_validator("experiments")
    @classmethod
    def _add_screens(cls, given: dict[str, Experiment]) -> dict[str, Experiment]:
        """Add each screen as a separate experiment, with its own trials, contrasts and figure."""
        screens = {name + SCREEN: one.screening(name) for name, one in given.items() if one.screen}
        return given | screens

    @property
    def authors(self) -> list[str]:
        """The models that write traces of their own, and the imports."""
        return [*(use.name for use in self.models if use.name in use.authors), *self.imports]

    @property
    def readers(self) -> list[ModelUse]:
        """The models that give activations."""
        return [use for use in self.models if isinstance(self.registry[use.name], ModelEntry)]

    @property
    def steerable(self) -> list[str]:
        """The models that write traces and give activations."""
        return [use.name for use in self.readers if use.name in use.authors]

    def entry(self, model: str) -> ModelEntry:
        """Return a model's registry entry, or raise InputError if the model has no weights."""
        entry = self.registry.get(model)
        if not isinstance(entry, ModelEntry):
            raise InputError(f"{model} has no weights in the registry, so it gives no activations")
        return entry

    def dumped_depth(self, model: str) -> int:
        """Return the deepest layer that the model's dumps hold."""
        depth = self.entry(model).layers
        return min(self.representations.deepest_layer or depth, depth)

    def decoding_of(self, model: str) -> Decoding:
        """Return the decoding settings, with the model's recommended sampling if that is asked."""
        if not self.decoding.recommended:
            return self.decoding
        sampler = self.entry(model).sampling or Sampler()
        return self.decoding.model_copy(update={**dict(sampler), "recommended": False})

    def family_of(self, part: Experiment | Import) -> str:
        """Return the family of an experiment or import. By default it is the study's only one."""
        return part.family or next(iter(self.families))

    def families_of(self, name: str) -> Sequence[str]:
        """Return the families that a model or an import covers."""
        if name in self.imports:
            return [self.family_of(self.imports[name])]
        return list(self.use(name).families or self.families)

    def use(self, model: str) -> ModelUse:
        """Return the model's entry under `models`."""
        return next(use for use in self.models if use.name == model)

    def models_of(self, experiment: Experiment) -> Sequence[str]:
        """Return the models that an experiment steers."""
        family = self.family_of(experiment)
        sources = {use.name: self.authors_read(use.name, family) for use in self.readers}
        if experiment.traces_of:
            return experiment.models or [m for m in sources if experiment.traces_of in sources[m]]
        writers = [model for model in self.steerable if family in self.families_of(model)]
        return experiment.models or writers or [model for model in sources if sources[model]]

    def authors_read(self, model: str, family: str) -> list[str]:
        """Return the authors whose traces of a family this model reads."""
        use = self.use(model)
        return [
            author
            for author in use.authors
            if use.does_read(author, family)
            and all(family in self.families_of(name) for name in (model, author))
        ]

    def traces_steered(self, model: str, experiment: Experiment) -> str:
        """Return the author of the traces on which an experiment steers this model."""
        if experiment.traces_of or model in self.authors:
            return experiment.traces_of or model
        return self.authors_read(model, self.family_of(experiment))[0]

    def generates(self, model: str) -> bool:
        """Whether a model writes traces, or finishes them in an experiment."""
        steered = (one for one in self.experiments.values() if model in self.models_of(one))
        families = [self.family_of(one) for one in steered if "accuracy" in one.outcomes]
        families += self.families_of(model) if model in self.authors else ()
        return any(not self.families[family].is_read for family in families)

    def token_limit(self, model: str) -> int:
        """Return the most tokens of a trace that a model reads.

        A model that generates nothing needs no `decoding.max_tokens`, and reads what it can hold.
        """
        return min(self.decoding.max_tokens, self.entry(model).context - 1)

    def samples(self, author: str, family: str) -> int:
        """Return how many traces an author has of each puzzle."""
        is_given = author in self.imports or self.families[family].is_read
        return 1 if is_given else self.decoding.samples

    def asks_questions(self, author: str, family: str) -> bool:
        """Whether the readers of these traces answer by likelihood at each timestamp.

        An imported trace comes with no wrong answers to compare its right one with.
        """
        return self.families[family].is_read or (self.forced_answers and author not in self.imports)

    def cell_settings(self, author: str, family: str) -> CellSettings:
        """Return the overrides that an author's entry under `models` gives for a family."""
        given = None if author in self.imports else self.use(author).families
        return (given or {}).get(family, CellSettings())

    def cell(self, author: str, family: str) -> Cell:
        """Resolve the settings of an author's traces of a family.

        The author's overrides take precedence over the family's, and those over the study's.
        """
        by_author, by_family = self.cell_settings(author, family), self.families[family]
        study = self.representations
        unit, timestamps, window = study.unit, study.timestamps, study.window
        for given in (by_family, by_author):
            if given.unit and given.unit != unit:  # Positions in the other unit no longer apply.
                unit = given.unit
                timestamps, window = _OVERRIDDEN_UNIT[unit]
            timestamps, window = given.timestamps or timestamps, given.window or window
        return Cell(
            namings=by_author.namings or by_family.namings,
            accuracy_only=by_family.accuracy_only,
            unit=unit,
            timestamps=timestamps,
            window=window,
            vectors=by_author.vectors or by_family.vectors or self.vectors.select,
        )

    def writings(self) -> list[tuple[str, str]]:
        """Return (author, family) for each set of traces."""
        return [(name, family) for name in self.authors for family in self.families_of(name)]

    def generated_writings(self) -> list[tuple[str, str]]:
        """Return the writings that hold a model's own text, which a family of texts does not."""
        return [one for one in self.writings() if not self.families[one[1]].is_read]

    def readings(self) -> list[tuple[str, str, str]]:
        """Return (reader, author, family) for each reading with two or more obfuscated namings."""
        return [
            (model.name, author, family)
            for model in self.readers
            for author in model.authors
            for family in self.families_of(model.name)
            if author in self.authors_read(model.name, family)
            and len(self.cell(author, family).obfuscated) > 1
        ]
