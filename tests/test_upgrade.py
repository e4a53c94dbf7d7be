"""An upgrade keeps the traces that a release wrote, and says why it reads any of them again."""

import json
import re
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from frr.study.config.loading import load_config
from frr.study.study import Study
from frr.traces.records import read_traces
from support.mishaps import commands_of
from support.project import ROOT, Project, model_jobs, rules_run
from support.released import model_work_settings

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


def test_it_is_brought_up_to_date_with_no_model_job(project):
    assert not model_jobs(project.snakemake("--cores", "2", *STUDY))
    shutil.rmtree(project.results / "dumps")
    assert "Nothing to be done" in project.snakemake("-n", *STUDY)
    assert project.table("trials")["vector_traces_is_upper_bound"].all()


def test_by_default_its_only_model_work_is_the_rereading_that_it_never_had(tmp_path):
    assert model_rules(upgraded(FIRST, tmp_path).snakemake("-n", *STUDY)) == {"reread"}


def test_dumps_that_it_deleted_are_captured_again_and_it_is_told_why(project):
    shutil.rmtree(project.results / "dumps")
    output = project.snakemake("-n", *STUDY)
    assert "dump" in model_rules(output) and "rollout" not in model_rules(output)
    assert "A dump that was deleted is captured again" in " ".join(output.split())


def test_traces_of_one_order_stop_the_study_until_its_file_keeps_them(tmp_path):
    project = upgraded(SECOND, tmp_path)
    traces = {path: path.read_bytes() for path in project.results.glob("traces/**/*.jsonl")}
    output = project.snakemake("--cores", "2", *STUDY, succeeds=False)
    assert "order: fixed" in output and not rules_run(output)
    edit(project, "puzzles: 3", "puzzles: 3\n    order: balanced")
    assert "rollout" in model_rules(project.snakemake("-n", *STUDY))
    edit(project, "order: balanced", "order: fixed")
    output = project.snakemake("--cores", "2", *STUDY)
    assert model_rules(output) == {"reread"} and "has no placebo" in output
    assert traces and all(path.read_bytes() == stored for path, stored in traces.items())
    assert "reread under balanced ones" in project.table("criteria")["scope"][0]


@pytest.mark.parametrize(("default", "stale"), [("0", True), ("added(0)", False)])
def test_a_new_key_makes_model_work_stale_unless_it_is_declared_as_added(project, default, stale):
    (snakefile := project.folder / "Snakefile").write_text(
        "from frr.base import added\n"
        "from frr.stages import rollout\n"
        "class Extended(rollout.RolloutJob):\n"
        f"    penalty: int = {default}\n"
        "rollout.STAGE.tracked['settings'] = Extended.of\n" + snakefile.read_text()
    )
    assert bool(model_jobs(project.snakemake("-n", *STUDY))) == stale


def test_its_journals_answer_every_request_of_every_model_job(project):
    attempts = commands_of(project, *STUDY)
    for job in (one for one in attempts if one.stage in ("rollout", "dump", "intervene")):
        records = job.out.read_bytes().partition(b"\n")[2]
        assert job.start().wait().code == 0
        log = job.log.read_text()
        counts = re.findall(r"(\d+) to do, and (\d+) found", log)
        assert counts and all(todo == "0" and found != "0" for todo, found in counts)
        assert "loading" not in log
        if job.stage != "dump":
            assert job.out.read_bytes().partition(b"\n")[2] == records


def test_raising_its_token_limit_continues_only_the_traces_that_were_cut(project):
    edit(project, "max_tokens: 160", "max_tokens: 200")
    job = next(one for one in commands_of(project, *STUDY) if one.stage == "rollout")
    before = read_traces(job.out)[1]
    assert job.start().wait().code == 0
    after, cut = read_traces(job.out)[1], sum(trace.truncated for trace in before)
    assert 0 < cut < len(before)
    for old, new in zip(before, after, strict=True):
        assert new.tokens[: len(old.tokens)] == old.tokens and (new != old) == old.truncated
    added = sum(len(new.tokens) - len(old.tokens) for old, new in zip(before, after, strict=True))
    assert f"{cut}/{cut} done, {added} tokens written" in job.log.read_text()


def test_every_kind_of_family_model_and_probe_keeps_its_settings(monkeypatch):
    """What the stored study is too small to hold. A fingerprint hashes exactly this text."""
    monkeypatch.chdir(ROOT)
    for file, expected in json.loads((FIRST / "settings.json").read_text()).items():
        given = YAML(typ="safe").load(FIRST / file)
        kept = {
            "families": {name: {"order": "fixed"} for name in given["families"]},
            "imports": {name: {"separate_traces": False} for name in given.get("imports", ())},
        }
        study = Study(load_config([FIRST / file], Path("config/models.yaml"), kept))
        found = model_work_settings(study)
        assert found == {stage: expected[stage] for stage in found}
