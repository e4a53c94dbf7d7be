"""How much a model job has to compute, and its time limit."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from frr.base import BASELINE
from frr.interventions.likelihoods import SCORED_ANSWERS
from frr.running.speeds import Work
from frr.study.study import Study, shard_range

MODEL_RULES = {
    "rollout": "author",
    "dump": "model",
    "reread": "model",
    "capture_mentions": "model",
    "intervene": "author",
}
"""The rules that load a model, and the wildcard that names it."""
_MARGIN = 1.25
_CONCEPTS_OF_A_KIND, _SENTENCE_TOKENS = 6, 16

Wildcards = Mapping[str, str]


class MeanLengths(NamedTuple):
    """Of a mean trace, in tokens."""

    prompt: float
    total: float


def traces_in(study: Study, job: Wildcards) -> int:
    samples = 1 if job["author"] in study.config.imports else study.config.decoding.samples
    return len(shard_range(job["shard"])) * samples


def _traces_among(study: Study, job: Wildcards, puzzles: range) -> int:
    shard = shard_range(job["shard"])
    return traces_in(study, job) * sum(one in puzzles for one in shard) // len(shard)


def work_of(study: Study, rule: str, job: Wildcards, lengths: MeanLengths) -> list[Work]:
    traces = traces_in(study, job)
    if rule == "dump":
        return [Work("capture", traces, 0, traces * lengths.total)]
    if rule == "capture_mentions":
        traces = _traces_among(study, job, study.mention_puzzles(job["family"]))
        return [Work("capture", traces, 0, traces * lengths.total)]
    if rule == "reread":
        return [_rereading(study, job, lengths)]
    if rule == "intervene":
        return list(_trials(study, job, lengths))
    written = traces * (lengths.total - lengths.prompt)
    return [Work("rollout", traces, written, traces * lengths.prompt)]


def _rereading(study: Study, job: Wildcards, lengths: MeanLengths) -> Work:
    """A pass over each trace and one over its placebo, with the short readings and sentences."""
    design = study.config.rereading
    assert design is not None
    traces = _traces_among(study, job, study.reread_puzzles(job["family"]))
    times = 1 + len(study.config.cell(job["author"], job["family"]).timestamps)
    cells = times * _CONCEPTS_OF_A_KIND * len(design.kinds or ["action"])
    texts = 1 + ("placebo" in design.controls)
    added = cells * (design.memory + texts * len(design.sentences) * _SENTENCE_TOKENS)
    return Work("capture", traces, 0, traces * (texts * lengths.total + added))


def _trials(study: Study, job: Wildcards, lengths: MeanLengths) -> Iterator[Work]:
    """The work of a job of experiments, if every trace reaches its window.

    Experiments with one prefix share a baseline.
    """
    origin = lengths.prompt if study.config.representations.origin == "response" else 0
    samples = study.config.decoding.samples
    baselines: set[tuple[float, int]] = set()
    group = study.group(job["author"], job["family"], job["naming"], job["group"])
    for experiment in group.values():
        puzzles = set(shard_range(job["shard"])) & set(study.held_out(experiment))
        prefix = max(origin + experiment.window[1], lengths.prompt)
        edited = sum(condition.name != BASELINE for condition in experiment.likely_conditions())
        if answers := sum(SCORED_ANSWERS.get(outcome, 0) for outcome in experiment.outcomes):
            trials = answers * samples * len(puzzles) * (edited + 1)
            continues = study.probe_of(experiment).likelihood_of == "continuation"
            scored = experiment.continuation_tokens if continues else 0
            yield Work("score", trials, 0, trials * (prefix + scored))
        if "accuracy" in experiment.outcomes:
            new = {(prefix, puzzle) for puzzle in puzzles} - baselines
            baselines |= new
            trials = samples * (len(puzzles) * edited + len(new))
            yield Work("continue", trials, trials * max(lengths.total - prefix, 0), trials * prefix)


def time_limit(study: Study, rule: str, job: Wildcards) -> int:
    """Minutes, if every sequence runs to the token limit."""
    entry = study.config.entry(job[MODEL_RULES[rule]])
    works = work_of(study, rule, job, MeanLengths(0, study.config.decoding.max_tokens))
    seconds = sum(work.effort for work in works) / entry.tokens_per_second
    if rule == "rollout":
        seconds *= 1 + len(study.batched_namings(job["author"], job["family"], job["naming"]))
    return ceil(entry.load_minutes + _MARGIN * seconds / 60)


def pack_limit(study: Study, model: str, limits: Sequence[float]) -> int:
    """The minutes of jobs with these time limits, if they share one load."""
    *shorter, longest = sorted(limits)
    return ceil(
        longest + sum(max(one - study.config.entry(model).load_minutes, 0) for one in shorter)
    )


def grown_time(minutes: float, attempt: int) -> int:
    """The time limit of a job's nth attempt."""
    return ceil(minutes * (1 + (attempt - 1) / 2))


def grown_memory(megabytes: float, attempt: int) -> int:
    """The memory of a job's nth attempt."""
    return round(megabytes * (1 + (attempt - 1) / 4))
