"""Work whose time must grow no faster than its input: scoring one long line, and importing."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from frr.families import blocksworld, built_in, listed_namings
from frr.scoring.judge import Judge
from frr.stages.import_traces import ImportJob, import_traces
from frr.storage.records import write_records

_SHARD = 50
_LOOP = "I should move the red block, then the blue block, "


def growth_rows(folder: Path) -> Iterator[dict[str, object]]:
    """Each at two sizes, of which the second is four times the first."""
    task = built_in("blocksworld").task("blocks", listed_namings("blocksworld")["clean"])
    problem = blocksworld.make_problem(start=["ab"], goal=["ba"])
    for repeats in (1000, 4000):
        line, began = "1. " + _LOOP * repeats, time.perf_counter()
        Judge(task).judge(problem, line, None, truncated=False)
        yield {"stage": "score", "bytes": len(line), "seconds": time.perf_counter() - began}

    write_records(prompts := folder / "prompts.jsonl", "prompts", {}, about=task)
    record = {"prompt": "Stack them.", "thinking": _LOOP * 200, "answer": "pick up A"}
    for traces in (500, 2000):
        (file := folder / f"{traces}.jsonl").write_text(f"{json.dumps(record)}\n" * traces)
        began = time.perf_counter()
        for start in range(0, traces, _SHARD):
            job = ImportJob(location=file.name, puzzles=(start, start + _SHARD), skipped=0)
            out = folder / "traces.jsonl"
            import_traces({}, job, [file], [], prompts, prompts, folder / "pages", out)
        size = {"traces": traces, "bytes": file.stat().st_size}
        yield {"stage": "import_traces", **size, "seconds": time.perf_counter() - began}
