"""Run a group of experiments on a shard of held-out traces."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import fsum
from pathlib import Path
from typing import Any, Self

from frr.base import RERUN, SCREEN, log, narrow
from frr.engines.interface import Engine, Generation, Score
from frr.errors import InputError
from frr.interventions.experiments import Design, Screen
from frr.interventions.likelihoods import Likelihoods, Terms
from frr.interventions.probe import Probe
from frr.interventions.trials import Continuation, Trial, TrialResult, plan_trials
from frr.interventions.vectors import VectorSource
from frr.models.codec import Codec
from frr.models.settings import GenerationJob, Hardware
from frr.prompts.records import Task, read_prompts
from frr.representations.reduction import read_representations
from frr.representations.sampling import Origin
from frr.running.runner import Runner, generation_request
from frr.storage.files import Provenance
from frr.storage.journal import Journal
from frr.storage.records import read_records, write_records
from frr.study.catalogue import Catalogue
from frr.study.stage import Stage, journal_of
from frr.study.study import Study
from frr.traces.records import Trace


class InterveneJob(GenerationJob):
    """The experiments that share a job, and the settings of the model that they steer."""

    experiments: dict[str, Design]
    first_held_out: int
    origin: Origin
    min_traces: int
    vector_namings: tuple[str, ...]
    """The naming of each vector file."""

    @classmethod
    def of(cls, study: Study, author: str, family: str, naming: str, group: str) -> Self:
        experiments = study.group(author, family, naming, group)
        return narrow(
            cls,
            study.generation_job(author),
            experiments={name: experiment.design for name, experiment in experiments.items()},
            first_held_out=study.extraction(family).stop,
            origin=study.config.representations.origin,
            min_traces=study.config.vectors.min_traces,
            vector_namings=study.vector_namings(author, family, naming, group),
        )


def intervene(
    provenance: Provenance,
    settings: InterveneJob,
    catalogue: Catalogue,
    hardware: Hardware,
    model: Path,
    prompts: Path,
    traces: Path,
    vectors: list[Path],
    screens: list[Path],
    journal: Path,
    out: Path,
) -> None:
    """Plan the trials, compute their likelihoods and continuations, and write the results.

    Args:
        min_traces: How many traces must mention a concept for its vector to be used.
        vectors: A file for each of `settings.vector_namings`.
        screens: The trials of the screens that choose these experiments' layers and scales.
    """
    runner = Runner(provenance, settings, hardware, model)
    store = Journal(journal)
    task, by_puzzle = read_prompts(prompts)
    stored = dict(zip(settings.vector_namings, map(read_representations, vectors), strict=True))
    for naming, source in stored.items():
        if max(source.puzzles) >= settings.first_held_out:
            raise InputError(f"the vectors of {naming} come from held-out puzzles. Delete them.")
    all_traces = read_records(traces, "traces", Trace)
    named: list[tuple[str, Trial]] = []
    for name, design in settings.experiments.items():
        held_out = design.among(settings.first_held_out, len(by_puzzle))
        chosen = [trace for trace in all_traces if trace.puzzle in held_out]
        probe = catalogue.probes[design.probe]
        builder = VectorSource(
            probe, design, task.naming.name, stored, settings.seed, settings.min_traces
        )
        kept = _passing(name, design.screen, probe, screens) if design.screen else ()
        planned_trials = plan_trials(builder, chosen, task.naming, settings.origin, kept)
        named += [(name, trial) for trial in planned_trials]
    # Adjacent trials then share a prefix, which an engine computes once.
    named.sort(key=lambda item: (item[1].trace.puzzle, item[1].trace.sample))
    trials = [trial for _, trial in named]

    likelihoods = Likelihoods(task, by_puzzle, runner.codec.encode)
    planned = [likelihoods.terms(trial) for trial in trials]
    scores = _by_text([score for each in planned for terms in each.values() for _, score in terms])
    longest = max([settings.decoding.max_tokens, *(len(score.tokens) for score in scores)])
    engine = partial(runner.engine, longest, hooks=True)
    values = dict(zip(map(id, scores), runner.score(scores, store, engine), strict=True))
    generated = _continue(trials, settings, task, runner, store, engine)
    results = [
        TrialResult(
            experiment=name,
            condition=trial.condition.name,
            layer=trial.condition.layer,
            scale=trial.condition.scale,
            seed=trial.condition.seed,
            puzzle=trial.trace.puzzle,
            sample=trial.trace.sample,
            reached=trial.reached,
            edited_tokens=sum(len(edit.positions) for edit in trial.edits),
            **_outcomes(planned[index], values),
            continuation=_continuation(trial, generated.get(index), runner.codec),
        )
        for index, (name, trial) in enumerate(named)
    ]
    write_records(out, "interventions", runner.provenance, results)


def _passing(name: str, screen: Screen, probe: Probe, files: list[Path]) -> list[tuple[int, float]]:
    """Return the layers and scales that do best in the screen's trials, over all its namings."""
    import pandas as pd

    from frr.analysis.screening import best_settings

    every = (trial for path in files for trial in read_records(path, "interventions", TrialResult))
    trials = pd.DataFrame(dict(trial) for trial in every if trial.experiment == name + SCREEN)
    kept = best_settings(trials, screen.outcome, probe.aim, screen.keep)
    if not kept:
        raise InputError(
            f"experiments.{name}.screen: none of its traces has a `{screen.outcome}`. They may "
            "stop thinking before the `window` ends, or have no wrong answers to compare with."
        )
    log.info("%s: the screen keeps the layers and scales %s", name, kept)
    return kept


def _by_text(scores: Sequence[Score]) -> list[Score]:
    """Reorder requests to put the conditions of one text together, which an engine batches."""
    by_text: dict[tuple[int, ...], list[Score]] = {}
    for score in scores:
        by_text.setdefault(tuple(score.tokens), []).append(score)
    return [score for conditions in by_text.values() for score in conditions]


def _outcomes(planned: Mapping[str, Terms], values: Mapping[int, float]) -> dict[str, Any]:
    """Return a trial's likelihood fields. `values` maps each request's `id()` to its result."""
    found = {
        outcome: fsum(weight * values[id(score)] for weight, score in terms)
        for outcome, terms in planned.items()
        if terms
    }
    scored = sum(len(one.tokens) - one.start for _, one in planned.get("log_likelihood", []))
    return {"log_likelihood": None, "scored_tokens": scored, **found}


def _continue(
    trials: Sequence[Trial],
    settings: InterveneJob,
    task: Task,
    runner: Runner,
    journal: Journal,
    engine: Callable[[], Engine],
) -> dict[int, Generation]:
    """Generate a continuation for each trial that measures accuracy, keyed by its index."""
    wanted = [i for i, t in enumerate(trials) if t.reached and "accuracy" in t.design.outcomes]
    reruns = [index for index in wanted if trials[index].condition.name == RERUN]
    first_runs = [index for index in wanted if trials[index].condition.name != RERUN]
    generated: dict[int, Generation] = {}
    # Reruns go by themselves and in reverse, so each is batched differently from its baseline.
    for repeat, indices in enumerate((first_runs, reruns[::-1])):
        requests = [
            generation_request(settings, task, t.trace.puzzle, t.trace.sample, t.prefix, t.edits)
            for t in (trials[index] for index in indices)
        ]
        results = runner.generate(requests, journal, engine, repeat)
        generated.update(zip(indices, results, strict=True))
    return generated


def _continuation(trial: Trial, result: Generation | None, codec: Codec) -> Continuation | None:
    """Return a trial's continuation. With no `result`, the stored trace's own ending stands in."""
    if "accuracy" not in trial.design.outcomes:
        return None
    trace, cut = trial.trace, trial.prefix_length
    pieces = codec.pieces(trial.prefix + result.tokens) if result else trace.pieces
    return Continuation(
        prefix_length=cut,
        tokens=result.tokens if result else trace.tokens[cut:],
        text="".join(pieces[cut:]),
        truncated=result.truncated if result else trace.truncated,
    )


STAGE = Stage(
    intervene,
    version=2,
    why_this_version='may leave mentions such as "pick it up" unedited. Only the trials whose '
    "edits or vectors change are run again.",
    tracked={"settings": InterveneJob.of},
    untracked={
        "hardware": lambda study, author: study.hardware(author),
        "journal": journal_of("intervene"),
    },
)
