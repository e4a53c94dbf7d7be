"""Judge the answers in a shard of traces."""

from collections.abc import Mapping
from pathlib import Path

from frr.errors import InputError
from frr.prompts.records import Task, read_prompts
from frr.scoring.judge import Judge, ScoringSettings
from frr.scoring.scores import Correctness, Judgement, Outcome, ScoredTrace, correctness_of
from frr.storage.files import Provenance
from frr.storage.fingerprints import Inputs
from frr.storage.records import read_about, write_records
from frr.study.stage import Stage
from frr.study.study import Study
from frr.traces.records import Authorship, TextTrace, Trace, read_traces


def score(
    provenance: Provenance,
    author: str,
    scoring: ScoringSettings,
    prompts: Path,
    traces: Path,
    out: Path,
) -> None:
    task = read_about(prompts, "prompts", Task)
    rewritten = read_about(traces, "traces", Authorship).rewritten_from is not None
    about = {"model": author, "family": task.family, "naming": task.naming.name}
    scores = judge_traces(scoring, prompts, traces)
    write_records(out, "scores", provenance, scores, about | {"rewritten": rewritten})


def judge_traces(scoring: ScoringSettings, prompts: Path, traces: Path) -> list[ScoredTrace]:
    """Judge each trace of a shard. An imported trace with no right answer gets no score."""
    task, by_puzzle = read_prompts(prompts)
    authorship, stored = read_traces(traces)
    # A rewritten trace is judged by what its author wrote.
    written_task = task.model_copy(update={"naming": authorship.rewritten_from or task.naming})
    judge = Judge(written_task, scoring)
    scores = []
    for trace in stored:
        judgement: Judgement | None
        length: int | None
        if isinstance(trace, Trace):
            problem = by_puzzle[trace.puzzle].problem
            response = trace.opening + trace.response
            judgement = judge.judge(problem, response, trace.thinking_tag, trace.truncated)
            length = len(trace.tokens) - trace.prompt_length
        else:
            try:
                judgement = judge_text_trace(judge, scoring, trace)
            except ValueError as error:
                raise InputError(f"{traces}, trace {trace.id or trace.puzzle}: {error}") from error
            length = trace.response_tokens
        if judgement:
            which = {"puzzle": trace.puzzle, "sample": trace.sample}
            scores.append(ScoredTrace(**dict(judgement), **which, response_tokens=length))
    return scores


def judge_text_trace(judge: Judge, scoring: ScoringSettings, trace: TextTrace) -> Judgement | None:
    """Judge an imported trace or an endpoint's, or take the judgement that its file gave."""
    if trace.problem is not None and scoring.scoring != "column":
        if not judge.can_judge(trace.problem):
            return None
        judge.check(trace.problem)
        response = trace.original_response or trace.response
        return judge.judge(trace.problem, response, trace.thinking_tag, trace.truncated)
    if trace.correct is not None:
        failure: Outcome = "truncated" if trace.truncated else "wrong"
        return Judgement(outcome="correct" if trace.correct else failure, detail="as its file says")
    if scoring.scoring == "column":
        raise ValueError("it has no `correct`, which `scoring: column` needs")
    return None


def scoring_of(study: Study, family: str) -> ScoringSettings:
    return study.config.families[family].scoring_settings()


def _correctness_now(tracked: Mapping[str, str], inputs: Inputs) -> Correctness:
    scoring = ScoringSettings.model_validate_json(tracked["scoring"])
    return correctness_of(judge_traces(scoring, *inputs["prompts"], *inputs["traces"]))


STAGE = Stage(
    score,
    version=2,
    why_this_version="may hold answers that an earlier release misread, and is scored again.",
    tracked={"author": lambda study, author: author, "scoring": scoring_of},
    correctness_now=_correctness_now,
)
