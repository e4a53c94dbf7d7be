"""A changed judge reruns a model job only if it changes which traces are selected."""

import shutil

import pytest

from frr.prompts.records import read_prompts
from support.project import Project, model_jobs, rules_run, small_study
from support.tiny import DEPTH, saved_model

JUDGE = """\
from pathlib import Path

import helper

DATA_FILES = ["also_right.txt"]
ALSO_RIGHT = Path(__file__).with_name("also_right.txt").read_text().split()


def is_right(response, answer, row):
    return helper.is_right(row) or row["id"] in ALSO_RIGHT
"""
# A random model ends its answer at the first space.
TINY = {"source": "./tiny", "layers": DEPTH, "context": 2048, "gpus": 0, "cpus": 1, "stop": [" "]}
STEERING = {"probe": "negative", "window": [0, 20], "timestamp": 60, "layers": [1]}


def study(**scoring):
    family = {"prompts": "p.csv", "concepts": ["clear", "holding"], "held_out": 2}
    return small_study() | {
        "models": ["tiny"],
        "registry": {"tiny": TINY},
        "families": {"mine": family | {"namings": ["random-1", "random-2"]} | scoring},
        "decoding": {"max_tokens": 80},
        "representations": {"window": 60, "stride": 60, "timestamps": [60], "layers": [2]},
        "rereading": None,
        "vectors": {"select": "correct", "min_traces": 1},
        "experiments": {"harm": STEERING | {"namings": ["random-1"], "outcomes": ["accuracy"]}},
    }


BY_FUNCTION = study(scoring="function", function="judges/judge.py:is_right")
TARGETS = [f"results/small/tables/{name}.csv" for name in ("accuracy", "trials")]


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A finished study in which every answer is right, and the ids of its puzzles in order."""
    project = Project(tmp_path_factory.mktemp("judged"), BY_FUNCTION)
    rows = (f"{n},{'so ' * n}a clear b holding c clear d holding,x" for n in range(5))
    (project.folder / "p.csv").write_text("\n".join(["id,prompt,answer", *rows]))
    saved_model(project.folder / "tiny")
    (project.folder / "judges").mkdir()
    (project.folder / "judges/judge.py").write_text(JUDGE)
    (project.folder / "judges/also_right.txt").write_text("")
    judge_wrong(project)
    project.snakemake(*TARGETS, "--cores", "1")
    prompts = project.results / "tasks/mine/prompts/random-1.jsonl"
    return project, [prompt.problem.row["id"] for prompt in read_prompts(prompts)[1]]


@pytest.fixture
def project(judged, tmp_path):
    project = Project(tmp_path, BY_FUNCTION)
    shutil.copytree(judged[0].folder, tmp_path, dirs_exist_ok=True)
    project.ids = judged[1]
    return project


def judge_wrong(project, *ids):
    helper = f"def is_right(row):\n    return row['id'] not in {ids!r}\n"
    (project.folder / "judges/helper.py").write_text(helper)


def test_an_edited_helper_or_data_file_changes_accuracy_and_runs_no_model(project):
    assert set(project.table("accuracy")["accuracy"]) == {1}
    judge_wrong(project, project.ids[-1])  # It is held out, and so gives no vector.
    assert not model_jobs(project.snakemake(*TARGETS, "-n"))
    ran = rules_run(project.snakemake(*TARGETS, "--cores", "1"))
    assert set(ran) == {"score", "score_trials", "accuracy_table", "test_experiment", "gather"}
    assert set(project.table("accuracy")["accuracy"]) == {0.8}
    assert project.table("trials")["accuracy"].mean() == 0.5
    (project.folder / "judges/also_right.txt").write_text(project.ids[-1])
    assert not model_jobs(project.snakemake(*TARGETS, "--cores", "1"))
    assert set(project.table("accuracy")["accuracy"]) == {1}
    assert "Nothing to be done" in project.snakemake(*TARGETS, "-n")


def test_a_judge_that_selects_other_traces_reruns_their_vectors_and_trials_alone(project):
    assert set(project.table("trials")["vector_traces"]) == {3}
    judge_wrong(project, project.ids[0])
    output = project.snakemake(*TARGETS, "--cores", "1")
    assert model_jobs(output) == {("intervene", "random-1", "harm")}
    assert set(project.table("trials")["vector_traces"]) == {2}
    assert "Nothing to be done" in project.snakemake(*TARGETS, "-n")


def test_another_way_of_scoring_writes_and_reads_no_trace_again(project):
    project.configure(study(scoring="pattern", pattern=r"=> (\w+)"))
    planned = rules_run(project.snakemake(*TARGETS, "-n"))
    assert planned["score"] == 2 and not {"puzzles", "prompts", "rollout", "dump"} & set(planned)
