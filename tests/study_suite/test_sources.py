"""A user's own family, and traces from elsewhere, through Snakemake to the tables."""

import json
from functools import partial
from http.server import SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

from frr.inputs.traces.planbench import read_results
from frr.representations.dump import read_view
from frr.traces.records import read_traces, thinking_of
from support.data import FERRY
from support.project import NAMINGS, Project
from support.server import serve
from support.tiny import saved_model
from support.traces import planbench_file

COMMON = {"study": "small", "statistics": {"permutations": 99, "resamples": 20}}


def tables(*names):
    return [f"results/small/tables/{name}.csv" for name in names]


def test_a_family_from_pddl_and_a_naming_table_runs_from_rollout_to_table_2(tmp_path):
    ferry = {
        "domain": str(FERRY / "domain.pddl"),
        "problems": str(FERRY / "p*.pddl"),
        "naming_files": [str(FERRY / "namings.csv")],
        "namings": ["kitchen", "random-7"],
        "puzzles": 2,
    }
    study = COMMON | {
        "models": ["tiny"],
        "registry": {"tiny": saved_model(tmp_path / "tiny") | {"stop": ["e"]}},
        "families": {"ferry": ferry},
        "decoding": {"max_tokens": 2000},
        "representations": {"window": 900, "stride": 900, "timestamps": [900], "layers": [2]},
    }
    project = Project(tmp_path, study)
    project.snakemake("--cores", "1", *tables("alignment_summary", "accuracy"))
    summary = project.table("alignment_summary")
    assert [*summary["family"]] == ["ferry", "ferry"] and set(summary["namings"]) == {2}
    assert summary["leave_one_out"].notna().all()
    assert [*project.table("accuracy")["puzzles"]] == [2, 2]


@pytest.fixture(scope="module")
def reading(tmp_path_factory):
    """A base model reads PlanBench traces from a URL, and a model with another tokenizer."""
    folder = tmp_path_factory.mktemp("reading")
    source = planbench_file(folder / "published.json", 4)
    lines = [
        {"prompt": t["prompt"], "thinking": t["thinking"], "answer": "?"}
        for t in read_results(source).traces
    ]
    (folder / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with serve(partial(SimpleHTTPRequestHandler, directory=folder)) as url:
        rewritten = {"rewrite_from": "mystery-1", "separate_traces": True}
        study = COMMON | {
            "models": ["calibration", {"name": "base", "reads": ["calibration", "published"]}],
            "registry": {
                "calibration": {"source": str(FERRY.parents[2] / "resources/calibration/trained")},
                "base": saved_model(folder / "base", chat=False),
            },
            "imports": {
                "published": {"root": url, "files": {"mystery-1": source.name}, **rewritten},
                "own": {"files": {"mystery-1": "own.jsonl"}, "repeats": "separate", **rewritten},
            },
            "families": {"blocksworld": {"puzzles": 2, "template": "compact", "namings": NAMINGS}},
            "decoding": {"max_tokens": 380},
            "representations": {"window": 380, "stride": 380, "timestamps": [380], "layers": [2]},
        }
        project = Project(folder, study)
        project.snakemake("--cores", "1", "tables", "readers")
    return project


def test_rewritten_traces_are_labelled_in_every_table(reading):
    checked = 0
    for path in reading.results.glob("tables/*.csv"):
        table = reading.table(path.stem)
        if path.stem == "paper_comparison":
            assert table.empty
        elif "model" in table:
            rewritten = table.get("traces_of", table["model"]) != "calibration"
            if "naming" in table:
                rewritten &= table["naming"] == "mystery-2"
            assert [*table["rewritten"]] == [*rewritten], path.stem
            checked += 1
    assert checked >= 11


def test_an_import_keeps_its_verdicts_and_one_with_no_problems_gets_none(reading):
    accuracy = reading.table("accuracy").set_index("model")["accuracy"]
    assert [*accuracy["published"]] == [0.5, 0.5] and accuracy["own"].isna().all()
    path = reading.results / "traces/published/blocksworld/mystery-2/0000-0001.jsonl"
    traces = read_traces(path)[1]
    assert [t.id for t in traces] == ["2", "3"] and traces[0].response.startswith("Illuminate ")


def test_a_reader_pools_its_own_tokens_of_another_models_text(reading):
    cell = "calibration/blocksworld/mystery-1/0000-0001"
    trace = read_traces(reading.results / f"traces/{cell}.jsonl")[1][0]
    prompts = reading.results / "tasks/blocksworld/prompts/mystery-1.jsonl"
    prompt = json.loads(prompts.read_text().splitlines()[1])["text"] + "\n"
    words = Tokenizer.from_file(str(reading.folder / "base/tokenizer.json"))
    start, thinking = words.encode(prompt).ids, words.encode(thinking_of(trace))
    model = AutoModelForCausalLM.from_pretrained(reading.folder / "base")
    with torch.no_grad():
        tokens = torch.tensor([start + thinking.ids])
        states = model(tokens, output_hidden_states=True).hidden_states[2][0, len(start) :]
    spans, at = [], -1
    while (at := thinking_of(trace).find("overcome", at + 1)) >= 0:
        first, last = thinking.char_to_token(at), thinking.char_to_token(at + 7)
        spans.append(states[first - 1 : last + 1].mean(0).numpy())
    view = read_view([reading.results / f"dumps/base/{cell}.h5"], "depth")
    column = [concept.name for concept in view.concepts].index("stack")
    for dumped in view.traces():
        if dumped.puzzle == 0:
            assert dumped.counts[0, column] == len(spans) > 0
            row = np.count_nonzero(dumped.counts[0, :column])
            np.testing.assert_allclose(dumped.sums(2)[row], np.sum(spans, 0), atol=1e-3)
