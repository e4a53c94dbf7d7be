"""Judging the answers that a shard of trials ended with."""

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
    task, by_puzzle = read_prompts(prompts)
    stored = {(one.puzzle, one.sample): one for one in read_records(traces, "traces", Trace)}
    judge, outcomes = Judge(task, scoring), []
    for trial in read_records(trials, "interventions", TrialResult):
        summary, trace, verdict = dict(trial), stored[trial.puzzle, trial.sample], None
        if rest := summary.pop("continuation"):
            response = "".join(trace.pieces[trace.prompt_length : rest.prefix_length]) + rest.text
            problem = by_puzzle[trial.puzzle].problem
            verdict = judge.judge(problem, response, trace.thinking_tag, rest.truncated)
        outcomes.append(
            TrialOutcome(
                **summary, verdict=verdict, continuation_tokens=len(rest.tokens) if rest else None
            )
        )
    about = {**read_header(trials, "interventions")["about"], "naming": task.naming.name}
    write_records(out, "outcomes", {**provenance, **engine_of([trials])}, outcomes, about)


STAGE = Stage(score_trials, version=3, tracked={"scoring": scoring_of})
