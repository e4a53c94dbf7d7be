"""Score the answers in a PlanBench result file, and print CSV."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import pandas as pd

from frr.families import built_in, listed_namings
from frr.inputs.traces.planbench import read_results
from frr.scoring.judge import Judge
from frr.storage.tables import as_csv
from frr.traces.importing import planbench_traces

_COLUMNS = ["id", "outcome", "plan"]
_DETAILS = ["step", "detail", "published_correct"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help="results for BlocksWorld, Mystery BlocksWorld or Logistics"
    )
    parser.add_argument(
        "--details",
        action="store_true",
        help="add the step that fails, the reason, and PlanBench's own judgement",
    )


def run(options: Namespace) -> None:
    results = read_results(options.file)
    kind = results.language.kind
    task = built_in(kind).task(kind, listed_namings(kind)[results.language.naming])
    traces = planbench_traces(results, str(options.file), task)
    judge = Judge(task)
    rows = []
    for trace, published in zip(traces, results.published, strict=True):
        assert trace.problem is not None
        judgement = judge.judge(trace.problem, trace.response, trace.thinking_tag, trace.truncated)
        rows.append({"id": trace.id, **dict(judgement), "published_correct": published})
    table = pd.DataFrame(rows, columns=_COLUMNS + _DETAILS).astype({"step": "Int64"})
    sys.stdout.write(as_csv(table if options.details else table[_COLUMNS]))
