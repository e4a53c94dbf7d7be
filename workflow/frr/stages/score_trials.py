"""Judge the answers that a shard of trials ended with."""

from pathlib import Path

from frr.interventions.trials import TrialOutcome, TrialResult
from frr.prompts.records import read_prompts
from frr.running.engine_choice import engine_of
from frr.scoring.judge import Judge, ScoringSettings
from frr.stages.score import scoring_of
from frr.storage.files import Provenance
from frr.storage.records import read_header, read_records, write_records
from frr.study.stage import Stage
from frr.traces.records import Trace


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
    stored = {(one.puzzle, one.sample): one for one in read_records(traces, "traces", Trace)}
    judge = Judge(task, scoring)
    outcomes = []
    for trial in read_records(trials, "interventions", TrialResult):
        trace = stored[trial.puzzle, trial.sample]
        summary = dict(trial)
        verdict, tokens = None, None
        if rest := summary.pop("continuation"):
            response = "".join(trace.pieces[trace.prompt_length : rest.prefix_length]) + rest.text
            problem = by_puzzle[trial.puzzle].problem
            response = trace.opening + response
            verdict = judge.judge(problem, response, trace.thinking_tag, rest.truncated)
            tokens = len(rest.tokens)
        outcomes.append(TrialOutcome(**summary, verdict=verdict, continuation_tokens=tokens))
    about = {**read_header(trials, "interventions")["about"], "naming": task.naming.name}
    write_records(out, "outcomes", {**provenance, **engine_of([trials])}, outcomes, about)


STAGE = Stage(
    score_trials,
    version=4,
    why_this_version="may hold answers that an earlier release misread, and is scored again.",
    tracked={"scoring": scoring_of},
)
