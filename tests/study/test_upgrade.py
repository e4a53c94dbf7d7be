"""An upgrade keeps the traces that a release wrote, and says why it reads any of them again."""

import json
import re
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest

from frr.base import digest
from frr.errors import InputError
from frr.interventions.trials import TrialResult
from frr.models.fetching import fetch
from frr.stages import fetch_model
from frr.storage.records import read_records, write_records
from frr.study.config.loading import load_config
from frr.study.layout import fill
from frr.study.study import Study
from frr.study.upgrade import check_stored_results
from frr.traces.records import read_traces
from support.project import MODEL_RULES, ROOT, Project, model_jobs, rules_run, small_study
from support.tiny import saved_model

FIRST, SECOND = (ROOT / "tests/data/released" / commit for commit in ("69ec5f1", "aa4de50"))
STUDY = ("--configfile", "study.yaml")


def upgraded(release, folder):
    project = Project(folder, {})
    shutil.copytree(release, folder, dirs_exist_ok=True, copy_function=shutil.copy)
    project.results = folder / "results/released"
    return project


def edit(project, old, new):
    file = project.folder / "study.yaml"
    file.write_text(file.read_text().replace(old, new))


def model_rules(output):
    return {rule for rule, _, _ in model_jobs(output)}


@pytest.fixture
def project(tmp_path):
    """The first release's study, with the line that spares it the rereading."""
    edit(project := upgraded(FIRST, tmp_path), "figures:", "rereading: null\nfigures:")
    return project


def model_work(project):
    """The lines of the model jobs' logs that count what each computed and what it found."""
    logs = (path for rule in MODEL_RULES for path in project.results.glob(f"logs/{rule}/**/*.log"))
    return {str(log): re.findall(r"(\d+) to do, and (\d+) found", log.read_text()) for log in logs}


def stored_records(project, folder):
    files = sorted(project.results.glob(f"{folder}/**/*.jsonl"))
    return [read_traces(path)[1] for path in files]


def test_it_is_brought_up_to_date_from_its_journals_and_told_why(project):
    traces, before = stored_records(project, "traces"), trials_of(project)
    output = " ".join(project.snakemake("--cores", "2", *STUDY).split())
    assert "finished work from the journals" in output and "pick it up" in output
    work = model_work(project)
    assert len(work) == 7 and all(work.values())
    assert all(todo == "0" and found != "0" for counts in work.values() for todo, found in counts)
    assert stored_records(project, "traces") == traces and trials_of(project) == before
    shutil.rmtree(project.results / "dumps")
    assert "Nothing to be done" in project.snakemake("-n", *STUDY)


def trials_of(project):
    [path] = project.results.glob("interventions/**/*.jsonl")
    return read_records(path, "interventions", TrialResult)


def test_dumps_that_it_deleted_are_captured_again_and_it_is_told_why(project):
    shutil.rmtree(project.results / "dumps")
    output = project.snakemake("-n", *STUDY)
    assert "dump" in model_rules(output)
    assert "A dump that was deleted is captured again" in " ".join(output.split())


def test_traces_of_one_order_stop_the_study_until_its_file_keeps_them(tmp_path):
    project = upgraded(SECOND, tmp_path)
    traces = stored_records(project, "traces")
    output = project.snakemake("--cores", "2", *STUDY, succeeds=False)
    assert "order: fixed" in output and not rules_run(output)
    edit(project, "puzzles: 3", "puzzles: 3\n    order: fixed")
    shutil.rmtree(project.results / "journal/rollout")  # The stored traces alone must do.
    assert "has no placebo" in project.snakemake("--cores", "2", *STUDY)
    rollouts = [counts for log, counts in model_work(project).items() if "/rollout/" in log]
    assert [todo for [(todo, _)] in rollouts] == ["0", "0"]
    assert stored_records(project, "traces") == traces
    assert "reread under balanced ones" in project.table("criteria")["scope"][0]
    edit(project, "order: fixed", "order: balanced")
    assert "rollout" in model_rules(project.snakemake("-n", *STUDY))


@pytest.mark.parametrize(("default", "stale"), [("0", True), ("added(0)", False)])
def test_a_new_key_makes_model_work_stale_unless_it_is_declared_as_added(
    finished, tmp_path, default, stale
):
    project = finished.copy(tmp_path)
    (snakefile := project.folder / "Snakefile").write_text(
        "from frr.base import added\n"
        "from frr.stages import rollout\n"
        "class Extended(rollout.RolloutJob):\n"
        f"    penalty: int = {default}\n"
        "rollout.STAGE.tracked['settings'] = Extended.of\n" + snakefile.read_text()
    )
    assert bool(model_jobs(project.snakemake("-n"))) == stale


def as_stored_by(release, path, format, about):
    write_records(Path(path), format, {"frr": release}, about=about)


@pytest.mark.parametrize("linked", [True, False])
def test_prompts_that_may_say_a_step_backwards_are_refused(tmp_path, monkeypatch, linked):
    monkeypatch.chdir(tmp_path)
    ferry = ROOT / "tests/data/ferry"
    family = {"domain": f"{ferry}/domain.pddl", "problems": f"{ferry}/p*.pddl", "order": "fixed"}
    study = study_with(families={"ferry": family | {"namings": ["random-1"]}})
    about = {} if linked else {"linked": False}
    as_stored_by("0.1.0", fill(study.layout.puzzles, family="ferry"), "puzzles", about)
    with pytest.raises(InputError, match=r"backwards.*puzzles.jsonl") if linked else nullcontext():
        check_stored_results(study)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_endpoints_replies_that_may_be_failures_are_refused(tmp_path, monkeypatch, release):
    monkeypatch.chdir(tmp_path)
    entry = {"endpoint": "http://127.0.0.1:9/v1", "source": "any"}
    study = study_with(models=["served"], registry={"served": entry})
    as_stored_by(release, "results/s/traces/served/blocksworld/clean/0000-0000.jsonl", "traces", {})
    refused = pytest.raises(InputError, match=r"failed replies.*results/s/journal/ask/served")
    with refused if release == "0.1.0" else nullcontext():
        check_stored_results(study)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_model_that_was_batched_wrongly_is_refused(tmp_path, monkeypatch, release):
    monkeypatch.chdir(tmp_path)
    entry = saved_model(tmp_path / "tiny")
    config = json.loads((file := tmp_path / "tiny/config.json").read_text())
    file.write_text(json.dumps(config | {"model_type": "llama4_text", "attention_chunk_size": 8}))
    study = study_with(models=["tiny"], registry={"tiny": entry})
    as_stored_by(release, "results/s/models/tiny.json", "model", fetch(study.weights("tiny")))
    refused = pytest.raises(InputError, match=r"chunked attention.*models/tiny.json")
    with refused if release == "0.1.0" else nullcontext():
        check_stored_results(study)


def study_with(**settings):
    family = {"puzzles": 1, "namings": ["clean"], "order": "fixed"}
    short = {key: small_study()[key] for key in ("decoding", "representations")}
    given = {"study": "s", "models": ["calibration"], "families": {"blocksworld": family}} | short
    return Study(load_config([], ROOT / "config/models.yaml", given | settings))


def test_raising_its_token_limit_continues_only_the_traces_that_were_cut(project):
    edit(project, "max_tokens: 160", "max_tokens: 200")
    path = project.results / "traces/calibration/blocksworld/mystery-1/0000-0002.jsonl"
    before = read_traces(path)[1]
    project.snakemake(path.relative_to(project.folder), "--cores", "1", *STUDY)
    after, cut = read_traces(path)[1], sum(trace.truncated for trace in before)
    assert 0 < cut < len(before)
    for old, new in zip(before, after, strict=True):
        assert new.tokens[: len(old.tokens)] == old.tokens and (new != old) == old.truncated
    added = sum(len(new.tokens) - len(old.tokens) for old, new in zip(before, after, strict=True))
    assert (
        f"{cut}/{cut} done, {added} tokens written"
        in next(project.results.glob("logs/rollout/**/*.log")).read_text()
    )


def test_the_first_releases_study_files_still_fetch_the_same_models(monkeypatch):
    """Fetching a model again could follow `main` to other weights, whose work no journal holds."""
    monkeypatch.chdir(ROOT)
    for file, expected in json.loads((FIRST / "settings.json").read_text()).items():
        study = Study(load_config([FIRST / file], Path("config/models.yaml")))
        settings = [study.weights(use.name).model_dump_json() for use in study.config.readers]
        assert digest(fetch_model.STAGE.version, settings) == expected["fetch_model"]


@pytest.mark.parametrize("has_adapter", [True, False])
def test_a_base_model_that_ran_under_its_adapters_name_is_refused(
    tmp_path, monkeypatch, has_adapter
):
    monkeypatch.chdir(tmp_path)
    study = study_with()
    stored = ROOT / "tests/data/released/aa4de50/results/released/models/calibration.json"
    (path := Path(fill(study.layout.model, model="calibration"))).parent.mkdir(parents=True)
    shutil.copy(stored, path)
    (folder := tmp_path / "resources/calibration/trained").mkdir(parents=True)
    (folder / ("adapter_config.json" if has_adapter else "config.json")).write_text("{}")
    refused = pytest.raises(InputError, match=r"passed over its adapter.*models/calibration\.json")
    with refused if has_adapter else nullcontext():
        check_stored_results(study)
