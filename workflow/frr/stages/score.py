"""Judging the answers in a shard of traces. A better parser then costs no GPU time."""

from pathlib import Path
from typing import Any

from frr.prompts.templates import AnyProblem
from frr.scoring.judge import Judgement, Outcome, ScoredTrace, read_prompts
from frr.storage.files import Provenance
from frr.storage.fingerprints import Inputs
from frr.storage.records import read_records, write_records
from frr.study.stage import Stage
from frr.traces.corrections import READING, read_differently
from frr.traces.records import Trace, read_traces

_GIVEN = "as its file says"


def score(provenance: Provenance, author: str, prompts: Path, traces: Path, out: Path) -> None:
    scores, about = _judged(prompts, traces)
    write_records(out, "scores", {**provenance, **READING}, scores, {"model": author, **about})


def _judged(prompts: Path, traces: Path) -> tuple[list[ScoredTrace], dict[str, Any]]:
    task, by_puzzle = read_prompts(prompts)
    authorship, stored = read_traces(traces)
    # A rewritten trace is judged by what its author wrote.
    written = task.model_copy(update={"naming": authorship.rewritten_from or task.naming})
    scores = []
    for trace in stored:
        problem: AnyProblem | None
        length: int | None
        verdict = None
        if isinstance(trace, Trace):
            problem, response = by_puzzle[trace.puzzle].problem, trace.response
            length = len(trace.tokens) - trace.prompt_length
        else:
            problem, response = trace.problem, trace.original_response or trace.response
            length = trace.response_tokens
            if trace.correct is not None:
                failure: Outcome = "truncated" if trace.truncated else "wrong"
                verdict = Judgement(outcome="correct" if trace.correct else failure, detail=_GIVEN)
        if problem is not None:
            verdict = written.judge(problem, response, trace.thinking_tag, trace.truncated)
        if verdict is not None:
            which = {"puzzle": trace.puzzle, "sample": trace.sample}
            scores.append(ScoredTrace(**dict(verdict), **which, response_tokens=length))
    about = {
        "family": task.family,
        "naming": task.naming.name,
        "rewritten": authorship.rewritten_from is not None,
    }
    return scores, about


def _why_superseded(result: Path, inputs: Inputs) -> str | None:
    """Scores choose the traces of dumps and trials, so right ones are left as they are."""

    def differs() -> bool:
        now, _ = _judged(inputs["prompts"][0], inputs["traces"][0])
        then = read_records(result, "scores", ScoredTrace)
        return [(one.outcome, one.plan) for one in now] != [(one.outcome, one.plan) for one in then]

    if read_differently(result, inputs, differs):
        return f"{result} holds an answer that frr 0.1.0 misread (docs/scoring.md)"
    return None


STAGE = Stage(
    score,
    version=1,
    tracked={"author": lambda study, author: author},
    superseded=_why_superseded,
)
