"""Tabulate the words that two namings share."""

from pathlib import Path

import pandas as pd

from frr.namings.naming import shared_words
from frr.prompts.records import Task
from frr.storage.records import read_about
from frr.study.stage import Stage


def naming_overlaps(prompts: list[Path]) -> pd.DataFrame:
    tasks = [read_about(path, "prompts", Task) for path in prompts]
    rows = [
        (family, *shared)
        for family in dict.fromkeys(task.family for task in tasks)
        for shared in shared_words([task.naming for task in tasks if task.family == family])
    ]
    columns = ["family", "word", "naming", "concept", "other_naming", "other_concept"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(same_role=table["concept"] == table["other_concept"])


STAGE = Stage(naming_overlaps, version=1)
