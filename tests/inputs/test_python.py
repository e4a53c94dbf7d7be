"""What a user's plug-in or judge can import."""

import statistics
import sys

import pytest

from frr.errors import InputError
from frr.inputs.python import load_user_module


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "judges").mkdir()
    (tmp_path / "statistics.py").write_text("this is no Python")
    return tmp_path


def test_helpers_come_from_both_folders_and_hide_no_module(folder):
    (folder / "in_the_study.py").write_text("ONE = 1")
    (folder / "judges/beside_the_judge.py").write_text("TWO = 2")
    imports = "import statistics\nfrom in_the_study import ONE\nfrom beside_the_judge import TWO"
    (folder / "judges/judge.py").write_text(imports)
    module, sources = load_user_module("judges/judge.py")
    assert (module.statistics, module.ONE, module.TWO) == (statistics, 1, 2)
    assert {path.stem for path in sources} == {"judge", "in_the_study", "beside_the_judge"}
    assert load_user_module("in_the_study").module.ONE == 1


def test_a_helper_with_the_name_of_a_module_is_to_be_renamed(folder):
    (folder / "judge.py").write_text("from statistics import my_mean")
    with pytest.raises(InputError, match=r"same name as statistics\.py, so rename"):
        load_user_module("judge.py")
