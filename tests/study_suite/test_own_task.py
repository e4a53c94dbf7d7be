"""A CSV of prompts and a short YAML file, from `frr init` to the report. Also its imports."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import torch
from ruamel.yaml import YAML
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

from frr.api import cross_naming_mean, open_study, top_tokens
from support.browser import choose, numbers_in, opened
from support.project import ROOT, Project, rules_run
from support.tiny import saved_model


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """config/kinship.yaml, with a random model in place of one that must be downloaded."""
    folder = tmp_path_factory.mktemp("kinship")
    study = YAML(typ="safe").load(ROOT / "config/kinship.yaml")
    study |= {"study": "small", "models": ["tiny"], "figures": {"dpi": 50}}
    study["registry"] = {"tiny": saved_model(folder / "tiny")}
    study["families"]["kinship"]["namings"] = ["random-1", "random-2"]
    study["decoding"]["max_tokens"] = 260
    study["representations"] = {"window": 120, "timestamps": [120, 240], "layers": [2]}
    study["experiments"]["negative"] |= {"timestamp": 240, "layers": [2], "puzzles": 4}
    study["mention_states"] = {"layers": [0, 2], "puzzles": 30}
    project = Project(folder, study)
    project.snakemake("--cores", "1")
    project.study = study
    return project


def test_it_gives_alignment_a_contrast_and_a_report(project):
    assert project.table("accuracy")["puzzles"].tolist() == [30, 30]
    assert project.table("alignment_summary")["leave_one_out"].notna().all()
    contrast = project.table("contrasts").query("control == 'shuffled'").iloc[0]
    assert contrast.outcome == "margin" and contrast.edited == 8 and 0 < contrast.p <= 1
    assert "Four people are one family" in (project.results / "report.html").read_text()


def test_each_stored_state_is_the_models_own_and_their_size_is_forecast(project):
    study = open_study(folder=project.folder, check=False)
    model = AutoModelForCausalLM.from_pretrained(project.folder / "tiny")
    states = study.mention_states(namings=["random-2"])
    traces = study.traces(namings=["random-2"])
    assert len(states) == traces["mentions"].map(len).sum()
    trace = traces.iloc[17]
    own = states[states.puzzle == trace.puzzle]
    assert (
        list(zip(own.concept.values, own.start.values, own.end.values, strict=True))
        == trace.mentions
    )
    with torch.no_grad():
        hidden = model(torch.tensor([trace.tokens]), output_hidden_states=True).hidden_states
    for layer in (0, 2):
        spans = [hidden[layer][0, one.start - 1 : one.end].mean(0) for one in trace.mentions]
        np.testing.assert_allclose(own.sel(layer=layer), torch.stack(spans), atol=1e-3)

    forced = json.loads(project.frr("plan", "--json", "--config", "mention_states={layers: [2]}"))
    [row] = (row for row in forced["stages"] if row["stage"] == "capture_mentions")
    assert 1e9 * row["disk_gb"] == pytest.approx(study.mention_states(layers=[2]).nbytes, rel=0.15)


def test_the_unembedding_table_is_what_the_whole_model_gives(project):
    model = AutoModelForCausalLM.from_pretrained(project.folder / "tiny")
    tokenizer = PreTrainedTokenizerFast.from_pretrained(project.folder / "tiny")
    found = open_study(folder=project.folder, check=False).representations()
    vectors = cross_naming_mean(found).sel(layer=2, timestamp=240)
    table = project.table("unembedding").query("timestamp == 240")
    assert top_tokens(model, tokenizer, vectors)["token"].tolist() == table["token"].tolist()
    with torch.no_grad():
        logits = model.lm_head(model.model.norm(torch.from_numpy(vectors.values).float()))
    assert logits.topk(10).indices.flatten().tolist() == table["token"].tolist()


def test_imports_with_their_own_verdicts_need_no_prompts_and_compare_with_a_study(project):
    traces = open_study(folder=project.folder, check=False).traces(namings=["random-1"])
    chats = [
        {
            "messages": [
                {"role": "user", "content": trace.prompt},
                {"role": "assistant", "content": "I do not know."},
            ],
            "correct": trace.puzzle % 3 == 0,
        }
        for trace in traces.itertuples()
    ]
    (project.folder / "my {chats}.jsonl").write_text("\n".join(map(json.dumps, chats)))
    family = {key: project.study["families"]["kinship"][key] for key in ("concepts", "namings")}
    other = {key: project.study[key] for key in ("registry", "decoding", "representations")} | {
        "study": "chats",
        "shard_size": 16,
        "models": [{"name": "tiny", "reads": ["mine"]}],
        "families": {"kinship": family | {"kind": "prompts", "puzzles": 30, "scoring": "column"}},
        "imports": {
            "mine": {
                "files": {"random-1": "my {chats}.jsonl"},
                "rewrite_from": "random-1",
                "separate_traces": False,
            }
        },
    }
    YAML().dump(other, project.folder / "chats.yaml")
    target = ("results/chats/tables/accuracy.csv", "--cores", "1", "--configfile", "chats.yaml")
    assert rules_run(project.snakemake(*target))["import_traces"] == 4
    printed = project.frr(
        "compare",
        "config/config.yaml",
        "chats.yaml",
        "--table",
        "accuracy",
        "--ignore",
        "rewritten",
    )
    both = pd.read_csv(io.StringIO(printed))
    assert both[["correct_second", "wrong_second"]].to_numpy().tolist() == [[10, 20]] * 2
    assert both["accuracy_difference"].tolist() == pytest.approx(
        list(1 / 3 - both["accuracy_first"])
    )

    YAML().dump(other | {"models": ["tiny"]}, project.folder / "chats.yaml")
    assert "tiny has nothing to answer" in project.snakemake("-n", *target, succeeds=False)


def test_the_report_colours_each_mention_by_its_own_alignment(project):
    roles = project.table("mention_roles").query(
        "layer == 2 and naming == 'random-1' and puzzle == 20"
    )
    with opened(project.results / "report.html") as page:
        choose(page, trace="tiny, kinship, random-1, puzzle 20")
        assert "its own alignment" in page.text_content("#scale")
        labels = page.locator("#viewer [data-concept]").evaluate_all(
            "all => all.map(e => e.dataset.label)"
        )
    assert numbers_in(" ".join(labels)) == roles["alignment"].tolist() != []
