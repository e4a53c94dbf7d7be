"""Judge the answers that a shard of trials ended with."""

from collections.abc import Sequence
from pathlib import Path

from frr.interventions.trials import Continuation, TrialOutcome, TrialResult
from frr.prompts.records import Prompt, read_prompts
from frr.running.engine_choice import engine_of
from frr.scoring.judge import Judge, ScoringSettings
from frr.scoring.scores import Judgement
from frr.stages.score import scoring_of
from frr.storage.files import Provenance
from frr.storage.records import read_header, read_records, write_records
from frr.study.stage import Stage
from frr.traces.records import TextTrace, Trace, read_traces


def score_trials(
    provenance: Provenance,
    scoring: ScoringSettings,
    prompts: Path,
    traces: Path,
    trials: Path,
    out: Path,
) -> None:
    """Write each trial's outcome, with a judgement of its answer in place of its continuation."""
    task, by_puzzle = read_prompts(prompts)
    stored = {(one.puzzle, one.sample): one for one in read_traces(traces)[1]}
    judge = Judge(task, scoring)
    outcomes = []
    for trial in read_records(trials, "interventions", TrialResult):
        summary = dict(trial)
        verdict, tokens = None, None
        if rest := summary.pop("continuation"):
            verdict = _judged(judge, stored[trial.puzzle, trial.sample], by_puzzle, rest)
            tokens = len(rest.tokens)
        outcomes.append(TrialOutcome(**summary, verdict=verdict, continuation_tokens=tokens))
    about = {**read_header(trials, "interventions")["about"], "naming": task.naming.name}
    write_records(out, "outcomes", {**provenance, **engine_of([trials])}, outcomes, about)


def _judged(
    judge: Judge, trace: Trace | TextTrace, prompts: Sequence[Prompt], rest: Continuation
) -> Judgement | None:
    """Judge a trace as a trial finished it. An import with no right answer gets no judgement."""
    problem = trace.problem if isinstance(trace, TextTrace) else prompts[trace.puzzle].problem
    if problem is None or not judge.can_judge(problem):
        return None
    if rest.whole_response is not None:
        return judge.judge(problem, rest.whole_response, rest.thinking_tag, rest.truncated)
    assert isinstance(trace, Trace)
    before = trace.opening + "".join(trace.pieces[trace.prompt_length : rest.prefix_length])
    return judge.judge(problem, before + rest.text, trace.thinking_tag, rest.truncated)


STAGE = Stage(
    score_trials,
    version=4,
    why_this_version="may hold answers that an earlier release misread, and is scored again.",
    tracked={"scoring": scoring_of},
)
