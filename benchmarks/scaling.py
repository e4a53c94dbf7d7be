"""Time and memory of reduction and analysis, on dumps of the paper's size, and of growth."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks.processes import in_fresh_process
from frr.stages.analyse import STAGE, analyse
from frr.stages.reduce import reduce
from frr.study.catalogue import Catalogue


def main(out: Path) -> None:
    # Imported here, so that the measured processes do not load torch.
    from benchmarks.growth import growth_rows
    from benchmarks.models import small_folder
    from benchmarks.synthetic import PAPER_SHARDS, SHARD, paper_dumps
    from benchmarks.workload import CELL, Workload

    workload = Workload(small_folder())
    study, names = workload.study, dict(zip(("model", "author", "family"), CELL, strict=True))

    def analysis(name: str, files: list[Path]) -> tuple[Any, ...]:
        settings = STAGE.arguments(study, names | {"analysis": name})["settings"]
        return name, analyse, Catalogue(), name, settings, files, []

    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent) as scratch:
        folder = Path(scratch).resolve()
        dumps = paper_dumps(workload, folder)
        reduced, namings = folder / "reduced.h5", len(study.reading(*CELL).namings)
        jobs: list[tuple[Any, ...]] = [
            (1, PAPER_SHARDS // 10, "reduce", reduce, {}, dumps[: PAPER_SHARDS // 10], reduced),
            (1, PAPER_SHARDS, "reduce", reduce, {}, dumps, reduced),
            (namings, PAPER_SHARDS, *analysis("analyse", [reduced] * namings)),
            (namings, PAPER_SHARDS, *analysis("control_alignment", dumps * namings)),
        ]
        rows = []
        for count, shards, name, stage, *arguments in jobs:
            _, *measured = in_fresh_process(stage, *arguments)
            rows.append((name, count, shards * SHARD, *measured))
            print(*rows[-1], flush=True)
        table = pd.DataFrame(rows, columns=["stage", "namings", "traces", "seconds", "peak_gb"])
        print(growth := pd.DataFrame(growth_rows(folder)))
    pd.concat([table, growth]).to_csv(out, index=False)


if __name__ == "__main__":
    main(Path("results/bench/scaling.csv"))
