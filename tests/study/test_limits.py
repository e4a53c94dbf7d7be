"""Input past a limit, and models that would run code, are refused with the cause."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
import torch

from frr import limits
from frr.errors import InputError
from frr.inputs.files import read_json_lines, read_yaml_mapping
from frr.models.registry import Weights
from frr.planning.pddl import read_domain, read_problem
from frr.planning.solver import shortest_plan
from frr.running.runner import Runner
from frr.stages.fetch_file import fetch_file
from frr.stages.fetch_model import fetch_model
from frr.study.config.loading import load_config
from frr.study.study import Study
from support.project import ROOT, Project, changed, small_study
from support.server import serve


def study_of(settings):
    return Study(load_config([], ROOT / "config/models.yaml", settings))


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("families.blocksworld.puzzles", 10**9),
        ("families.blocksworld.blocks", 100),
        ("decoding.max_tokens", 10**9),
        ("figures.dpi", 10**6),
        ("figures.font_size", 10**6),
        ("statistics.permutations", 10**9),
        ("statistics.resamples", 10**9),
        ("engine.vllm", {"load_format": "pt"}),
        ("engine.vllm", {"trust_remote_code": True}),
    ],
)
def test_a_setting_past_its_limit_is_named(setting, value):
    with pytest.raises(InputError, match=f"{setting}: "):
        study_of(changed(setting, value))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge").open("wb") as file:
        file.truncate(limits.DATA_BYTES + 1)
    for read in (read_yaml_mapping, read_json_lines, read_domain):
        with pytest.raises(InputError, match="huge is 1,000,000,001, and the limit is"):
            read(path)
    server = serve(partial(SimpleHTTPRequestHandler, directory=tmp_path))
    with server as url, pytest.raises(InputError, match="and the limit is"):
        fetch_file({}, f"{url}/huge", tmp_path / "out")


@pytest.mark.parametrize(("objects", "cause"), [(201, "number of objects"), (30, "lists of arg")])
def test_a_huge_problem_is_refused(tmp_path, objects, cause):
    domain, problem = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    domain.write_text(
        "(define (domain d) (:predicates (p ?a)) (:action go :parameters (?a ?b ?c ?d ?e)"
        " :precondition (and) :effect (p ?a)))"
    )
    names = " ".join(f"o{n}" for n in range(objects))
    problem.write_text(
        f"(define (problem q) (:domain d) (:objects {names}) (:init) (:goal (p o1)))"
    )
    with pytest.raises(InputError, match=cause):
        shortest_plan(read_domain(domain), read_problem(domain, problem))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "resources/calibration/trained", tmp_path / "model")


def test_pickled_weights_are_not_loaded(folder):
    (folder / "model.safetensors").unlink()
    torch.save({}, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"has no \*\.safetensors"):
        fetch_model({}, Weights(source=str(folder), layers=4, context=8), folder.parent / "m.json")


def test_a_models_own_code_runs_only_by_opting_in(folder, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(folder.parent))
    (folder / "own.py").write_text(
        "from transformers import Qwen2Config, Qwen2ForCausalLM\n"
        "class Config(Qwen2Config):\n    model_type = 'own'\n"
        "class Model(Qwen2ForCausalLM):\n    config_class = Config\n"
    )
    classes = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"model_type": "own", "auto_map": classes})
    )
    monkeypatch.chdir(folder.parent)
    settings, fetched = (
        changed("registry.calibration.source", str(folder)),
        folder.parent / "m.json",
    )
    with pytest.raises(InputError, match="remote_code: true"):
        fetch_model({}, study_of(settings).weights("calibration"), fetched)
    settings["registry"]["calibration"]["remote_code"] = True
    study = study_of(settings)
    fetch_model({}, study.weights("calibration"), fetched)
    job = (study.model_job("calibration"), study.hardware("calibration"), fetched)
    assert Runner({"journal_version": 1}, *job).engine(8, hooks=True)
    (folder / "own.py").write_text("raise SystemExit")
    with pytest.raises(InputError, match="changed during the run"):
        Runner({"journal_version": 1}, *job).engine(8, hooks=True)


def test_doctor_names_each_fault_before_any_job(tmp_path):
    study = small_study()
    study["registry"]["calibration"]["layers"] = 5
    study["registry"]["api"] = {"endpoint": "http://127.0.0.1:9", "source": "m"}
    study["registry"]["api"]["key_variable"] = "FRR_TEST_UNSET"
    study["models"].append("api")
    (without_slurm := tmp_path / "bin").mkdir()
    for program in ("bash", "which"):
        (without_slurm / program).symlink_to(shutil.which(program))
    project = Project(tmp_path, study, {"PATH": str(without_slurm)})
    (tmp_path / "profiles/default").mkdir()
    (tmp_path / "profiles/default/config.yaml").write_text("cores: 1")
    failed = [line for line in project.frr("doctor", succeeds=False).splitlines() if "FAIL" in line]
    causes = ["its config.json says 4", "FRR_TEST_UNSET, is not set", "profiles/default"]
    assert len(failed) == 3 and all(map(str.__contains__, failed, causes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: " + "[" * 5000 + "]" * 5000, "depth of nesting .* limit is 50"),
        ("a: &a [1, *a]", r"refers to itself: \*a"),
        (
            "l0: &l0 [1]\n"
            + "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(12)),
            "number of values .* limit is 1,000,000",
        ),
        (
            "l0: &l0 [1]\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}]\n" for n in range(60)),
            "depth of nesting",
        ),
    ],
    ids=["deep", "itself", "wide aliases", "deep aliases"],
)
def test_yaml_that_would_not_end_is_refused_in_one_line(tmp_path, text, cause):
    (path := tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=cause) as refusal:
        read_yaml_mapping(path)
    assert "\n" not in str(refusal.value)
