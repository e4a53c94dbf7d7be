"""Tabulate how many word problems have a word that is replaced."""

from pathlib import Path

import pandas as pd

from frr.families.gsm8k.wording import WordProblemSet
from frr.storage.records import read_about
from frr.study.stage import Stage


def word_coverage(puzzles: list[Path]) -> pd.DataFrame:
    rows = [
        {"family": path.parent.name, **dict(count), "share": count.problems / count.of}
        for path in puzzles
        for count in read_about(path, "puzzles", WordProblemSet).coverage
    ]
    return pd.DataFrame(rows)


STAGE = Stage(word_coverage, version=1)
