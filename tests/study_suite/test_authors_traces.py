"""config/authors-traces.yaml on local files of its data sets' shape, and steering on an import."""

import json

import pandas as pd
import pytest
from ruamel.yaml import YAML

from frr.families import listed_namings
from support.project import ROOT, Project, rules_run
from support.tiny import saved_model

NAMINGS = ["mystery-1", "mystery-2"]
FIGURES = [f"figure_{number}" for number in (2, 3, 4, 5)]


def write_data_set(path, naming):
    words = [term.word for term in listed_namings("blocksworld")[naming].terms.values()]
    thinking = " ".join(f"Then {word} a." for word in words * 4)
    rows = [
        {
            "instance_id": number,
            "query": f"Puzzle {number}.",
            "generation": f"{'Hm. ' * number}{thinking}\n</think>\n\n[PLAN]\n[PLAN END]",
        }
        for number in range(8)
    ]
    pd.DataFrame(rows).to_parquet(path)
    problem = {"objects": ["a"], "init": [["holding", "a"]], "goal": [["ontable", "a"]]}
    scored = [
        {"prompt": one["query"], "answer": one["generation"], "problem": problem} for one in rows
    ]
    path.with_suffix(".jsonl").write_text("\n".join(map(json.dumps, scored)))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authors")
    study = YAML(typ="safe").load(ROOT / "config/authors-traces.yaml") | {"study": "small"}
    for naming in NAMINGS:
        write_data_set(folder / f"{naming}.parquet", naming)
    study["imports"]["authors"] |= {"root": ".", "files": {n: f"{n}.parquet" for n in NAMINGS}}
    study["families"]["blocksworld"] = {"puzzles": 8, "held_out": 2, "namings": NAMINGS}
    study["models"] = study["models"][:2]
    study["imports"]["scored"] = {"files": {n: f"{n}.jsonl" for n in NAMINGS}}
    study["models"][1]["reads"].append("scored")
    study["registry"] = {
        use["name"]: saved_model(folder / use["name"], seed=seed)
        for seed, use in enumerate(study["models"])
    }
    edit = {
        "models": ["qwq-32b"],
        "group": "edits",
        "window": [0, 80],
        "timestamp": 160,
        "layers": [1],
    }
    study |= {
        "representations": {"window": 80, "stride": 80, "timestamps": [80, 160], "layers": [2]},
        "analysis": {},
        "decoding": {"max_tokens": 180},
        "vectors": {"select": "all"},
        "statistics": {"permutations": 99},
        "figures": {"dpi": 50},
        "experiments": {
            "harm": edit | {"probe": "negative", "continuation_tokens": 10},
            "finish": edit
            | {"probe": "negative", "models": None, "traces_of": "scored", "group": None},
            "swap": edit | {"probe": "interchange"},
        },
    }
    project = Project(folder, study)
    project.first_run = project.snakemake(
        "--cores", "1", *FIGURES, "results/small/tables/trials.csv"
    )
    return project


def test_the_papers_figures_2_to_5_need_no_rollout(project):
    assert "rollout" not in rules_run(project.first_run)
    drawn = {path.stem.rpartition("_")[0] for path in project.results.glob("figures/*.png")}
    assert drawn == set(FIGURES)
    readers = pd.read_csv(project.results / "figures/figure_5_readers.csv")
    assert readers["model"].nunique() == 2 and readers["same"].notna().any()


def test_a_model_is_steered_on_the_traces_that_it_reads(project):
    trials = project.table("trials")
    assert set(zip(trials["model"], trials["traces_of"], strict=True)) == {
        ("qwq-32b", "authors"),
        ("qwen2.5-32b-instruct", "scored"),
    }
    harm = trials.query("experiment == 'harm'")
    by_condition = harm.pivot_table("log_likelihood", ["naming", "puzzle"], "condition")
    assert len(by_condition) == 4 and (by_condition["in_naming"] != by_condition["baseline"]).all()
    assert set(harm["scored_tokens"]) == {10} and harm["accuracy"].isna().all()
    swap = trials.query("experiment == 'swap'").set_index("condition")["interchange"]
    assert swap["baseline"].abs().max() < 1e-4 < swap["leave_one_out"].abs().min()


def test_a_reader_finishes_an_imported_trace_that_has_a_problem_and_is_judged(project):
    finished = project.table("trials").query("experiment == 'finish'")
    assert set(finished["accuracy"]) == {0} and (finished["continuation_tokens"] > 0).all()
