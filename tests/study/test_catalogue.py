"""Loading plug-ins: which files they depend on, and what is said of a faulty one."""

import pytest

from frr.errors import InputError
from frr.study.catalogue import Catalogue
from frr.study.config.loading import load_config
from frr.study.preflight import check_study
from frr.study.study import Study
from support.project import ROOT, changed

HEAD = "from frr.plugin import Analysis, Figure, Probe\n"
PROBE = HEAD + "MINE = Probe('mine', 'mix', defaults={'scales': [0.25]})\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "installed")
    return tmp_path


def write(folder, **files):
    for name, text in files.items():
        path = folder / f"{name.replace('__', '/')}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def study_with(*plugins, probe="negative"):
    settings = changed("experiments.harm.probe", probe) | {"plugins": plugins}
    check_study(study := Study(load_config([], ROOT / "config/models.yaml", settings)))
    return study


def sources_of(location):
    catalogue = Catalogue([location])
    return {path.name for path in catalogue.sources(catalogue.probes["mine"])}


def test_a_probe_gives_its_experiments_their_defaults(folder):
    (folder / "mine.py").write_bytes(PROBE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert study_with("mine.py", probe="mine").config.experiments["harm"].scales == (0.25,)


def test_a_files_sources_take_in_what_it_imports_from_beside_it(folder):
    lazy = "def later():\n    from tools import deep\n"
    write(folder, mine=f"import helper, numpy\n{PROBE}", helper=lazy, tools__deep="", unused="")
    assert sources_of("mine.py") == {"mine.py", "helper.py", "deep.py"}
    catalogue = Catalogue(["mine.py"])
    assert catalogue.sources(catalogue.probes["positive"]) == []


def test_an_installed_plugins_sources_are_its_whole_package(folder):
    write(folder, installed__extras__probes=PROBE, installed__extras__other="")
    assert sources_of("extras.probes") == {"probes.py", "other.py"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = 1\n\n1 / 0", "cannot load mine.py, line 3: ZeroDivisionError"),
        ("def f(:", r"SyntaxError.*line 1"),
        ("x = 1", "defines no Probe, Analysis or Figure"),
        (HEAD + "P = Probe('mine', 'add')", "must be one of mix, replace, subtract"),
        (HEAD + "P = Probe('positive', 'mix')", "already a probe called positive"),
        (HEAD + "P = Probe('My probe', 'mix')", "in snake_case"),
        (HEAD + "A = Analysis('a', len, {'accuracy': ''})", "'accuracy' needs a new name"),
        (HEAD + "A = Analysis('pca', len, {'t': ''})", "both called pca"),
        (HEAD + "F = Figure('f', 'acuracy', len, '')", "needs one of accuracy, "),
    ],
)
def test_a_faulty_plugin_stops_the_study_with_its_cause(folder, text, cause):
    write(folder, mine=text)
    with pytest.raises(InputError, match=cause):
        study_with("mine.py")


@pytest.mark.parametrize(("location", "cause"), [("gone.py", "cannot read"), ("gone", "No module")])
def test_a_missing_plugin_is_named(location, cause):
    with pytest.raises(InputError, match=f"cannot load {location}: .*{cause}"):
        study_with(location)
