"""Scoring agrees with the judgements that PlanBench and GSM8K publish."""

import io
import json

import pandas as pd

from frr.cli import main
from frr.families.gsm8k.source import Gsm8k
from frr.prompts.problems import ExpectedNumber
from frr.scoring.judge import Judge
from frr.scoring.numbers import parse_number
from support.data import published


def test_plans_published_as_correct_are_scored_correct(capsys):
    tables = []
    for path in published("planbench/results").glob("*/*/*.json"):
        assert main(["score", "--details", str(path)]) == 0
        table = pd.read_csv(io.StringIO(capsys.readouterr().out))
        tables.append(table.assign(domain=path.parents[1].name))
    correct = pd.concat(tables).query("published_correct")
    agreement = (correct["outcome"] == "correct").groupby(correct["domain"]).mean()
    assert "logistics" in agreement and agreement.min() >= 0.98


def test_numbers_are_judged_as_gsm8k_judges_them():
    shared, agrees = Gsm8k().shared(), []
    task = shared.task("gsm8k", shared.clean)
    for line in (published("gsm8k") / "example_model_solutions.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        expected = ExpectedNumber(answer=parse_number(row["ground_truth"].rpartition("A:")[2]))
        for given in (value for value in row.values() if isinstance(value, dict)):
            verdict = Judge(task).judge(expected, given["solution"], None, truncated=False)
            agrees.append((verdict.outcome == "correct") == given["is_correct"])
    assert len(agrees) > 5000 and sum(agrees) >= 0.995 * len(agrees)
