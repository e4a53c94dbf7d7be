"""A study whose folder has odd names, Python files with taken names, and a URL with a token."""

import json
import os
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest

from support.project import Project
from support.server import serve

ODD = """it's "$(touch ran)" `touch ran` \\$HOME; a"""
TAKEN = ["statistics", "random", "json", "csv", "numpy", "pydantic", "tokenizers", "snakemake"]
TRACE = {"prompt": "A cat or a dog?", "answer": "A cat.", "expected": "cat"}
OWN_RULE = """
rule mine:
    input: ODD + ".txt"
    output: "mine.txt"
    run:
        Path("seen.txt").write_text(study.config.archive)
        Path(output[0]).touch()
"""
# Each stands in for SLURM's command. `sbatch` runs the job at once, and then refuses it.
COMMANDS = {
    "sbatch": 'for word; do case "$word" in --wrap=*) sh -c "${word#--wrap=}";; esac; done; exit 1',
    "srun": 'while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"',
    **dict.fromkeys(["squeue", "sacct", "sacctmgr", "sinfo", "scontrol", "scancel", "sshare"], ":"),
}


def project_in(folder, url, environment=None):
    family = {"kind": "prompts", "puzzles": 1, "held_out": 0, "namings": ["clean"]}
    family |= {"concepts": ["cat", "dog"], "scoring": "function", "function": "judge.py:is_right"}
    study = {
        "study": "small",
        "models": [{"name": "calibration", "reads": ["theirs"]}],
        "families": {"pets": family},
        "imports": {"theirs": {"files": {"clean": url}}},
        "decoding": {"max_tokens": 64},
        "representations": {"window": 64, "stride": 64, "timestamps": [64], "layers": [1]},
    }
    project = Project(folder / ODD, study, environment)
    (project.folder / f"{ODD}.yaml").write_text(json.dumps(study))
    for name in TAKEN:
        (project.folder / f"{name}.py").write_text("raise SystemExit('a module was hidden')")
    (project.folder / "judge.py").write_text("from my_helper import is_right")
    (project.folder / "my_helper.py").write_text("import statistics\nis_right = lambda *_: True")
    return project


def test_a_local_run_stores_no_credential_and_runs_no_name(tmp_path):
    (tmp_path / "t.jsonl").write_text(json.dumps(TRACE))
    scores = "results/small/scores/theirs/pets/clean/0000-0000.jsonl"
    with serve(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as url:
        project = project_in(tmp_path, f"{url}/t.jsonl?token=s3cret".replace("//", "//me:s3cret@"))
        printed = project.snakemake(scores, "-p", "--cores", "1", "--configfile", f"{ODD}.yaml")
    printed += project.frr("status", "--configfile", f"{ODD}.yaml")
    assert '"outcome":"correct"' in (project.folder / scores).read_text()
    assert "s3cret" not in printed and not [*tmp_path.rglob("ran")]
    stored = [*project.results.rglob("*"), *project.folder.glob(".snakemake/**/*")]
    assert not [path for path in stored if path.is_file() and b"s3cret" in path.read_bytes()]


@pytest.mark.parametrize("executor", ["local", "slurm"])
def test_a_job_that_starts_snakemake_again_gets_each_name_as_it_is(tmp_path, executor):
    (programs := tmp_path / "bin").mkdir()
    for name, script in COMMANDS.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    project = project_in(tmp_path, "https://lab.example/never-fetched.jsonl", path)
    (project.folder / f"{ODD}.txt").touch()
    with (project.folder / "Snakefile").open("a") as snakefile:
        snakefile.write(f"ODD = {ODD!r}\n{OWN_RULE}")
    options = ["--executor", executor, "--jobs", "1", "--cores", "1", "--slurm-no-account"]
    options += ["--configfile", f"{ODD}.yaml", "--config", f"archive={ODD}"]
    printed = project.snakemake("mine.txt", *options, succeeds=None)
    assert (project.folder / "seen.txt").exists(), printed
    assert (project.folder / "seen.txt").read_text() == ODD and not [*tmp_path.rglob("ran")]
