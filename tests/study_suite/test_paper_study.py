"""config/paper.yaml: its graph, its targets, and the comparison with the paper's numbers."""

import json
import re

import pandas as pd
import pytest

from frr.forecast.verdicts import reachable_verdicts
from frr.paper.comparison import matches, side_by_side
from frr.paper.numbering import SHOWS
from frr.paper.reported import read_reported
from frr.study.budgets import MODEL_RULES
from frr.study.config.loading import load_config
from frr.study.study import Study
from support.project import ROOT, Project, jobs_of, rules_run, small_study

PAPER = ["--configfile", "config/paper.yaml"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(
        tmp_path_factory.mktemp("paper"), small_study(), {"PYTHONPROFILEIMPORTTIME": "1"}
    )


def paper(**changes):
    return Study(load_config([ROOT / "config/paper.yaml"], ROOT / "config/models.yaml", changes))


def test_the_graph_holds_every_exhibit_and_is_built_without_torch(project):
    output = project.snakemake("-n", *PAPER)
    assert set(SHOWS) | {"paper_comparison", "report_page"} < set(rules_run(output))
    imported = set(re.findall(r"^import time:.*\| +(\w+)$", output, re.MULTILINE))
    assert "frr" in imported and not imported & {
        "torch",
        "transformers",
        "vllm",
        "matplotlib",
        "openai",
    }
    steered = {w["author"] for w in jobs_of(output, "intervene") if "replacement" not in w["group"]}
    assert steered == {"qwq-32b"}
    assert not any(w["model"] == "r1-distill-llama-70b" for w in jobs_of(output, "dump"))


def test_it_loads_a_model_at_most_150_times(tmp_path):
    plan = json.loads(Project(tmp_path, {}).frr("plan", "--json", *PAPER))
    jobs = sum(row["jobs"] for row in plan["stages"] if row["stage"] in MODEL_RULES)
    assert 30 < plan["model_loads"] <= 150 and jobs > 1000


def test_a_target_runs_only_what_it_needs(project):
    def planned(target):
        return project.snakemake(target, "-n", *PAPER)

    assert set(rules_run(planned("table_3"))) == {"puzzles", "prompts", "table_3"}
    accuracy = planned("table_1")
    assert {w["naming"] for w in jobs_of(accuracy, "rollout")} == {"clean", "mystery-1"}
    assert not jobs_of(accuracy, "dump")
    convergence = planned("figure_2")
    cells = {(w["model"], w["family"]) for w in jobs_of(convergence, "dump")}
    assert cells == {("qwq-32b", "blocksworld")} and not jobs_of(convergence, "intervene")
    assert {w["group"] for w in jobs_of(planned("figure_11"), "intervene")} == {"symbolic"}


def test_it_can_reach_all_three_verdicts_and_no_window_is_nested():
    study = paper()
    outlooks = list(reachable_verdicts(study))
    own = [row for row in outlooks if (row["model"], row["family"]) == ("qwq-32b", "blocksworld")]
    assert [row["reachable"] for row in own] == [True] * 3
    assert not any("holds all of the first" in row["why_not"] for row in outlooks)


@pytest.mark.parametrize(
    ("changes", "criteria", "why"),
    [
        ({"rereading": None}, "C1 C2", "remove `rereading: null`"),
        ({"representations": {"window": 10000}}, "C1 C2", "holds all of the first"),
        (
            {"experiments": {"controlled": {"controls": ["gaussian"]}}},
            "C3",
            "a positive probe with",
        ),
        ({"experiments": {"negative": {"puzzles": 9}}}, "C3", "10 under `held_out`, and has 9"),
    ],
)
def test_the_plan_says_which_verdict_is_out_of_reach_and_why(changes, criteria, why):
    rows = [row for row in list(reachable_verdicts(paper(**changes)))[:3] if not row["reachable"]]
    assert " ".join(row["criterion"] for row in rows) == criteria and why in rows[0]["why_not"]


def quantities(study):
    reported = read_reported()
    return {reported[match.row].quantity for match in matches(study)}


def test_only_what_is_measured_in_the_same_way_is_compared():
    every = {one.quantity for one in read_reported()}
    assert quantities(paper()) == every
    assert quantities(paper(decoding={"temperature": 0.6})) == set()
    moved = paper(experiments={"negative": {"window": [2000, 3000]}})
    assert quantities(moved) == every - {"negative_effect"}


def test_the_papers_number_stands_beside_ours_and_never_in_its_place():
    rows, reported = matches(paper()), read_reported()
    wanted = {"model": "qwq-32b", "family": "blocksworld", "naming": "mystery-1"}
    [match] = [m for m in rows if m.where == wanted and reported[m.row].quantity == "accuracy"][:1]
    ours = {"accuracy": 0.123, "low": 0.1, "high": 0.2}
    table = pd.DataFrame([wanted | {"naming": "clean"} | dict.fromkeys(ours, 0.9), wanted | ours])
    [row] = side_by_side([match], {"accuracy": table}).to_dict("records")
    assert [row[f"study_{part}"] for part in ("value", "low", "high")] == [*ours.values()]
    assert row["paper_value"] == reported[match.row].paper_value != 0.123
