import pytest
from ruamel.yaml import YAML

from frr.cli import main
from support.project import ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    assert main(["init", str(tmp_path)]) == 0
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "command", ["init", "plan", "doctor", "submit", "status", "cancel", "export", "score"]
)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: frr {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("init .", "already has Snakefile"),
        ("init Snakefile/study", "Not a directory"),
        ("plan --configfile config/none.yaml", "config/none.yaml"),
        ("plan --configfile config", "config"),
        ("plan figure_99", "figure_99"),
        ("status --config seed", "--config"),
        ("status --config sed=1", "sed: unknown setting"),
        ("doctor --engine qwq", "qwq"),
        ("export v.txt", "must end in"),
        ("export v.gguf --family words", "has not been made"),
        ("export v.gguf --model qwq", "the study has smollm2-360m"),
        ("score config/config.yaml", "config.yaml"),
    ],
)
def test_a_mistake_gives_its_cause_and_no_traceback(folder, capsys, words, cause):
    assert main(words.split()) == 2
    message = capsys.readouterr().err
    assert cause in message and "Traceback" not in message


def test_a_command_outside_a_study_says_how_to_make_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["status"]) == 2 and "frr init" in capsys.readouterr().err


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config").mkdir()
    (own := tmp_path / "config/models.yaml").write_text("mine")
    assert main(["init", str(tmp_path)]) == 2
    assert [*tmp_path.rglob("*")] == [own.parent, own] and own.read_text() == "mine"


def test_a_new_folders_conda_environment_installs_this_frr(folder):
    *_, packages = YAML().load(folder / "envs/frr.yaml")["dependencies"]
    assert packages["pip"][-1] == f"frr[vllm] @ {ROOT.as_uri()}"
    assert (folder / "envs/gpu.lock").is_file() and (folder / "slurm/config.yaml").is_file()
