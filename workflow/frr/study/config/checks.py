"""Checks that span several settings. Each fault starts with the setting to change."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from frr import limits
from frr.base import CLEAN, SWAPPED, Unit, is_obfuscated
from frr.errors import InputError
from frr.families import listed_namings
from frr.inputs.datasets import is_dataset
from frr.models.registry import ModelEntry
from frr.namings.files import SEEDED
from frr.representations.sampling import WHOLE_THINKING
from frr.study.catalogue import Catalogue
from frr.study.config.experiments import Experiment
from frr.study.config.families import CellSettings, Family, Overrides
from frr.study.config.imports import Import, is_url
from frr.study.config.schema import Config

_NO_ACTIVATIONS = "is behind an endpoint, which gives no activations"


def find_faults(config: Config, catalogue: Catalogue) -> list[str]:
    """Return a message for each fault in the study's settings."""
    faults = list(_name_faults(config))
    for name, experiment in config.experiments.items():
        setting = f"experiments.{name}.probe"
        faults += _unknown(setting, [experiment.probe], catalogue.probes, "a known probe")
    if faults:  # The other checks look these names up.
        return faults
    faults += [*_reading_faults(config), *_decoding_faults(config)]
    faults += _representation_faults(config)
    for name, family in config.families.items():
        faults += _family_faults(f"families.{name}", family, config)
    for model in config.models:
        for name, cell in (model.families or {}).items():
            setting = f"models.{model.name}.families.{name}"
            namings, unit = config.families[name].namings, config.families[name].unit
            faults += _unknown(f"{setting}.namings", cell.namings or (), namings, "in the family")
            faults += _override_faults(setting, cell, config, cell.unit or unit)
            if cell != CellSettings() and model.name not in config.authors:
                faults.append(f"{setting}: move these settings to the model that writes the traces")
    for name, imported in config.imports.items():
        faults += _import_faults(f"imports.{name}", imported, config)
    for name, experiment in config.experiments.items():
        probe = catalogue.probes[experiment.probe]
        if "interchange" in experiment.outcomes and probe.vectors is None:
            faults.append(
                f"experiments.{name}.outcomes: only `probe: interchange` has `interchange`"
            )
        if reason := probe.check(experiment.design):
            faults.append(f"experiments.{name}: {reason}")
        faults += _experiment_faults(f"experiments.{name}", experiment, config)
    return faults


def _unknown(
    setting: str, given: Iterable[str], known: Collection[str], what: str
) -> Iterator[str]:
    """Yield a fault for each given name that is not known. `what` says what a name should be."""
    for name in given:
        if name not in known:
            yield f"{setting}: {name} is not {what} ({', '.join(known) or 'there is none'})"


def _too_deep(setting: str, layers: Iterable[int], model: str, config: Config) -> Iterator[str]:
    depth, dumped = config.entry(model).layers, config.dumped_depth(model)
    for layer in layers:
        if layer > depth:
            yield f"{setting}: layer {layer} is past the depth of {model}, which has {depth}"
        elif layer > dumped:
            yield f"{setting}: layer {layer} is past representations.deepest_layer ({dumped})"


def _name_faults(config: Config) -> Iterator[str]:
    names = [model.name for model in config.models]
    yield from _unknown("models", names, config.registry, "a Hugging Face id, or in the registry")
    if len(set(names)) < len(names):
        yield "models: a model is listed twice"
    if not names and not config.imports:
        yield "models: a study needs a model or an import"
    for name in config.imports.keys() & names:
        yield f"imports.{name}: a model of this study has the same name"
    for model in config.models:
        reads, families = f"models.{model.name}.reads", f"models.{model.name}.families"
        yield from _unknown(reads, model.authors, config.authors, "an author of traces")
        yield from _unknown(families, model.families or (), config.families, "a family")
        named = [one.partition("/")[2] for one in model.reads or () if "/" in one]
        yield from _unknown(reads, named, config.families, "a family")
    for name, scope in config.paper.items():
        for key, known in (
            ("models", dict.fromkeys([*names, *config.imports])),
            ("families", config.families),
            ("experiments", config.experiments),
        ):
            yield from _unknown(f"paper.{name}.{key}", getattr(scope, key), known, "in the study")
    for section, parts in (("experiments", config.experiments), ("imports", config.imports)):
        for name, part in parts.items():
            if part.family not in config.families and (part.family or len(config.families) > 1):
                yield f"{section}.{name}.family: it must be one of {', '.join(config.families)}"


def _reading_faults(config: Config) -> Iterator[str]:
    for model in config.models:
        setting = f"models.{model.name}"
        if model not in config.readers and (model.reads or model.layers):
            key = "reads" if model.reads else "layers"
            yield f"{setting}.{key}: {model.name} {_NO_ACTIVATIONS}"
        for family in config.families_of(model.name):
            if not config.families[family].is_read:
                continue
            if model not in config.readers:
                yield f"{setting}.families: {family} is only read, which an endpoint cannot do"
            elif set(config.authors_read(model.name, family)) - {model.name}:
                yield f"{setting}.reads: each model reads {family} itself, so leave it out"
        for author in model.authors:
            if not set(config.families_of(author)) & set(config.families_of(model.name)):
                yield f"{setting}.reads: {author} has no traces in this model's families"


def _decoding_faults(config: Config) -> Iterator[str]:
    writers = dict.fromkeys(author for author, _ in config.generated_writings())
    for model in (name for name in writers if name not in config.imports):
        entry = config.registry[model]
        if config.decoding.recommended and not (isinstance(entry, ModelEntry) and entry.sampling):
            yield f"decoding.recommended: the registry entry of {model} has no `sampling`"
        elif config.decoding.samples > 1 and not config.decoding_of(model).temperature:
            yield f"decoding.samples: at temperature 0, all of {model}'s samples would be the same"
        if isinstance(entry, ModelEntry) and entry.template_arguments and not entry.chat:
            yield f"registry.{model}.template_arguments: with `chat: false` there is no template"


def _past_the_end(
    setting: str, position: int, config: Config, unit: Unit | None = None
) -> Iterator[str]:
    unit = unit or config.representations.unit
    if unit == "percent" and position > WHOLE_THINKING:
        yield f"{setting}: {position} is over 100, and the unit is percent"
    elif unit == "mentions" and position > limits.TIMESTAMPS:
        yield f"{setting}: {position} is over {limits.TIMESTAMPS:,}, and the unit is mentions"
    elif unit == "tokens" and position > config.decoding.max_tokens:
        yield f"{setting}: {position} is past decoding.max_tokens ({config.decoding.max_tokens})"


def _representation_faults(config: Config) -> Iterator[str]:
    settings, limit = config.representations, config.decoding.max_tokens
    for model in config.readers:
        setting = f"models.{model.name}.layers" if model.layers else "representations.layers"
        yield from _too_deep(setting, model.layers or settings.layers, model.name, config)
        pca_layers = config.analysis.pca_layers or ()
        yield from _too_deep("analysis.pca_layers", pca_layers, model.name, config)
        mention_layers = (config.mention_states and config.mention_states.layers) or ()
        yield from _too_deep("mention_states.layers", mention_layers, model.name, config)
        context = config.entry(model.name).context
        if limit >= context and config.generates(model.name):
            yield f"decoding.max_tokens: {limit} must be under {model.name}'s context of {context}"
    if settings.unit == "percent":
        yield from _past_the_end("representations.stride", settings.stride, config)
        if settings.origin != "response":
            yield "representations.origin: it must be `response` when the unit is percent"
    elif (
        settings.unit == "tokens"
        and config.readers
        and limit // settings.stride > limits.TIMESTAMPS
    ):
        yield f"representations.stride: it gives over {limits.TIMESTAMPS:,} timestamps, so raise it"
    if config.readers:
        yield from _past_the_end("representations.window", settings.window, config)
    cells = (config.cell(author, family) for _, author, family in config.readings())
    if any(cell.timestamps == settings.timestamps for cell in cells):
        yield from _past_the_end("representations.timestamps", settings.timestamps[-1], config)
    if settings.preceding_token and settings.window < 2 and settings.unit == "tokens":
        yield "representations.window: a span and its preceding token need at least 2 tokens"
    reference = config.analysis.reference_timestamp
    if reference is not None and reference not in settings.timestamps:
        yield f"analysis.reference_timestamp: {reference} is not in representations.timestamps"
    if config.vectors.min_traces > config.vectors.traces:
        yield f"vectors.min_traces: it is more than vectors.traces ({config.vectors.traces})"
    if (settings.select, config.vectors.select) == ("correct", "all"):
        yield "vectors.select: `all` needs `representations.select: all`, to dump those traces"


def _family_faults(setting: str, family: Family, config: Config) -> Iterator[str]:
    try:
        in_files = listed_namings(family.kind, family.naming_files, family.own_clean_naming())
    except InputError as error:
        yield f"{setting}.naming_files: {error}"
        return
    swapped = [name.removesuffix(SWAPPED) for name in family.namings if name.endswith(SWAPPED)]
    originals = [name for name in family.namings if is_obfuscated(name)]
    yield from _unknown(f"{setting}.namings", swapped, originals, "an obfuscated naming to swap")
    listed = [
        name for name in family.namings if not (SEEDED.fullmatch(name) or name.endswith(SWAPPED))
    ]
    known = dict.fromkeys([CLEAN, *in_files, "random-N"])
    yield from _unknown(f"{setting}.namings", listed, known, "a known naming")
    yield from _unknown(
        f"{setting}.accuracy_only", family.accuracy_only, family.namings, "in namings"
    )
    yield from _override_faults(setting, family, config, family.unit)
    if family.geometry and not config.rereading:
        yield f"{setting}.geometry: it needs the rereading, so remove `rereading: null`"
    if family.published and not (family.is_read or config.forced_answers):
        yield f"{setting}.published: it is drawn beside the answers, so set `forced_answers: true`"


def _override_faults(
    setting: str, given: Overrides, config: Config, unit: Unit | None
) -> Iterator[str]:
    yield from _past_the_end(f"{setting}.timestamps", max(given.timestamps or [0]), config, unit)
    yield from _past_the_end(f"{setting}.window", given.window or 0, config, unit)
    if given.window == 1 and (unit or config.representations.unit) == "tokens":
        yield f"{setting}.window: a span and its preceding token need at least 2 tokens"
    if (config.representations.select, given.vectors) == ("correct", "all"):
        yield f"{setting}.vectors: `all` needs `representations.select: all`, to dump those traces"


def _import_faults(setting: str, imported: Import, config: Config) -> Iterator[str]:
    family = config.family_of(imported)
    namings = config.families[family].namings
    if config.families[family].is_read:
        yield f"{setting}.family: {family} is a family of texts, which has no traces to import"
    yield from _unknown(f"{setting}.files", imported.files, namings, "in the family's namings")
    for location in map(imported.location, imported.files):
        if not (is_url(location) or is_dataset(location) or Path(location).is_file()):
            yield f"{setting}.files: there is no file {location}"
    if imported.rewrite_from:
        source = [imported.rewrite_from]
        yield from _unknown(f"{setting}.rewrite_from", source, imported.files, "in files")
    elif missing := [name for name in namings if name not in imported.files]:
        yield f"{setting}.files: {', '.join(missing)} needs a file, or else set rewrite_from"


def _steering_faults(setting: str, experiment: Experiment, config: Config) -> Iterator[str]:
    family = config.family_of(experiment)
    models = config.models_of(experiment)
    if not models:
        traces = f"{experiment.traces_of}'s traces of {family}" if experiment.traces_of else family
        yield (
            f"{setting}.models: a probe needs a model with weights that writes or `reads` "
            f"{traces}. Imports and endpoints give no activations to edit."
        )
    names = [use.name for use in config.models]
    for model in models:
        if model in config.imports:
            yield (
                f"{setting}.models: {model} is an import, whose author cannot continue a trace. "
                f"Name a model that reads it, and set `traces_of: {model}`."
            )
        elif model not in names:
            yield f"{setting}.models: {model} is not a model of this study"
        elif config.use(model) not in config.readers:
            yield f"{setting}.models: {model} {_NO_ACTIVATIONS}"
        elif not (authors := config.authors_read(model, family)):
            yield f"{setting}.models: {family} is not among the families of {model}"
        elif len(authors) > 1 and model not in authors and not experiment.traces_of:
            yield f"{setting}.traces_of: {model} reads {' and '.join(authors)}, so choose one"
        elif (author := config.traces_steered(model, experiment)) not in authors:
            yield f"{setting}.traces_of: {model} does not read {author}'s traces of {family}"
        else:
            yield from _too_deep(f"{setting}.layers", experiment.layers, model, config)
            yield from _cell_faults(setting, experiment, model, config)


def _cell_faults(setting: str, experiment: Experiment, model: str, config: Config) -> Iterator[str]:
    name, author = config.family_of(experiment), config.traces_steered(model, experiment)
    cell, where = config.cell(author, name), f"{author}'s traces of {name}"
    for other_name, other in config.experiments.items():
        in_group = experiment.group and experiment.group == (other.group or other_name)
        shares_jobs = in_group and config.family_of(other) == name and other.traces_of
        if shares_jobs and model in config.models_of(other) and other.traces_of != author:
            yield f"{setting}.group: {other_name} edits other traces, so it needs another group"
    if experiment.timestamp not in cell.timestamps:
        stored = f"the timestamps of {where} {list(cell.timestamps)}"
        yield f"{setting}.timestamp: {experiment.timestamp} is not in {stored}"
    # A naming that is only scored enters no mean, but can be steered with other vectors.
    allowed = cell.obfuscated if experiment.pools_namings else cell.namings
    allowed = [naming for naming in allowed if is_obfuscated(naming)]
    what = f"an obfuscated naming that it can steer in {where}"
    yield from _unknown(f"{setting}.namings", experiment.namings or (), allowed, what)
    if len(cell.obfuscated) < (2 if experiment.pools_namings else 1):
        yield f"{setting}.vectors: these vectors need more obfuscated namings in {where}"
    if "clean" in experiment.vectors and CLEAN not in cell.analysed:
        yield f"{setting}.vectors: clean vectors need `clean` among the namings of {where}"


def _experiment_faults(setting: str, experiment: Experiment, config: Config) -> Iterator[str]:
    yield from _steering_faults(setting, experiment, config)
    name = config.family_of(experiment)
    family = config.families[name]
    limit = config.decoding.max_tokens
    if experiment.window[1] >= limit:
        yield f"{setting}.window: it must end before decoding.max_tokens ({limit})"
    # A question's own mention is always edited, so there an empty window edits that alone.
    if experiment.window[0] == experiment.window[1] and not family.is_read:
        yield f"{setting}: window must start before it ends, not {list(experiment.window)}"
    needed = (experiment.puzzles or 1) + (experiment.screen.puzzles if experiment.screen else 0)
    samples = 1 if family.is_read else config.decoding.samples
    if family.held_out < needed:
        yield f"families.{name}.held_out: {setting} needs at least {needed}"
    if (family.puzzles - family.held_out) * samples < config.vectors.min_traces:
        yield (
            f"families.{name}.held_out: {family.held_out} of {family.puzzles} puzzles leaves "
            f"fewer than vectors.min_traces ({config.vectors.min_traces}) to extract vectors from"
        )
