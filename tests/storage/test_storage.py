import pandas as pd
import pytest

from frr.base import Concept
from frr.errors import InputError
from frr.storage.files import atomic
from frr.storage.hdf5 import create_hdf5, open_hdf5
from frr.storage.journal import Journal
from frr.storage.records import read_records, write_records
from frr.storage.tables import read_table, write_table

RECORDS = [Concept(name=name, kind="action", arity=1) for name in ("a\u2028b", "c\nd")]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(KeyError), atomic(tmp_path / "f") as scratch:
        scratch.write_text("half")
        raise KeyError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: data.rindex(b"\n", 0, -1) + 1], r"it has \d+ of \d+ bytes"),
        (lambda data: data.replace(b'"arity":1', b'"arity":2'), "checksum is wrong"),
        (lambda data: data[:-5], "is damaged"),
        (lambda data: data.replace(b'"version":2', b'"version":9'), "version 9"),
        (lambda data: data.replace(b"scores", b"traces"), "not an frr scores file"),
    ],
)
def test_records_come_back_whole_or_not_at_all(tmp_path, damage, message):
    path = tmp_path / "r.jsonl"
    write_records(path, "scores", {}, RECORDS)
    assert read_records(path, "scores", Concept) == RECORDS
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read_records(path, "scores", Concept)


def test_a_truncated_hdf5_file_is_named(tmp_path):
    path = tmp_path / "d.h5"
    with create_hdf5(path, "dump", {"stage": "dump"}) as file:
        file["x"] = list(range(1000))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"d\.h5"), open_hdf5(path, "dump"):
        pass


def test_a_journal_drops_a_torn_last_line_and_reports_other_damage(tmp_path):
    journal = Journal(tmp_path)
    journal.add("a", [1])
    journal.add("b", [2])
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:-2])
    assert Journal(tmp_path).find(["a", "b"]) == {"a": [1]}
    path.write_bytes(path.read_bytes().replace(b",[1]", b",[7]"))
    with pytest.raises(InputError, match=f"{path.name} is damaged at line 1"):
        Journal(tmp_path).find(["a"])


def test_tables_keep_names_and_numbers_and_hold_no_formula(tmp_path):
    table = pd.DataFrame({"naming": ["NA", "1.50"], "delta": [-0.1, 1 / 3], "text": ["=A1", "b"]})
    write_table(tmp_path / "t.csv", table, {})
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.csv"), table.assign(text=["'=A1", "b"]))
