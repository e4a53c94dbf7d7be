"""Data sets in the layouts that Hugging Face has, from a hub on loopback."""

import gzip
from pathlib import Path

import pandas as pd
import pytest

from frr.errors import InputError
from frr.families.prompts.source import Prompts
from frr.inputs.datasets import local_file
from frr.inputs.records import read_user_records
from frr.stages.fetch_file import fetch_file
from frr.storage.fingerprints import read_stamp
from support.hub import COMMIT, hub


def shard(*prompts):
    return pd.DataFrame({"prompt": prompts, "answer": "1"}).to_parquet()


CARD = b"""---
configs:
- config_name: easy
  default: true
  data_files:
  - {split: train, path: easy/train-*}
  - {split: test, path: [easy/test-*, more/*.jsonl]}
- config_name: hard
  data_dir: hard
  data_files: "*.csv"
---
"""
LISTED = {
    "README.md": CARD,
    "easy/train-00000-of-00002.parquet": shard("a cat", "b dog"),
    "easy/train-00001-of-00002.parquet": shard("c"),
    "easy/test-00000-of-00001.parquet": shard("d"),
    "more/x.jsonl": b'{"prompt": "e"}\n',
    "more/old/x.jsonl": b'{"prompt": "old"}\n',
    "hard/all.csv": b"id;prompt\n1;f\n",
}
UNLISTED = {
    "data/test-00000-of-00002.parquet": shard("a"),
    "data/test-00001-of-00002.parquet": shard("b"),
    "data/latest.jsonl": b'{"prompt": "no test"}\n',
    "train.jsonl.gz": gzip.compress(b'{"prompt": "c"}\n'),
    "en/dev.csv": b"prompt\nd\n",
    "fr/dev.csv": b"prompt\ne\n",
}


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prompts_at(part):
    copy = local_file(f"hf://datasets/lab/set{part}")
    records = read_user_records(copy, copy.suffix, ["prompt"])
    return [record["prompt"] for _, record in records]


@pytest.mark.parametrize(
    ("files", "part", "expected"),
    [
        (LISTED, "/train", ["a cat", "b dog", "c"]),
        (LISTED, "@v2/easy/test", ["d", "e"]),
        (LISTED, "/hard/train", ["f"]),
        (LISTED, "/easy/train-00001-of-00002.parquet", ["c"]),
        (LISTED, "/hard/all.csv", ["f"]),
        (UNLISTED, "/test", ["a", "b"]),
        (UNLISTED, "/train", ["c"]),
        (UNLISTED, "/fr/dev", ["e"]),
    ],
)
def test_a_split_is_all_its_files_in_order(tmp_path, monkeypatch, files, part, expected):
    with hub(monkeypatch, tmp_path / "cache", files):
        assert prompts_at(part) == expected
    assert prompts_at(part) == expected  # The hub is gone.


@pytest.mark.parametrize(
    ("files", "part", "message"),
    [
        (LISTED, "/hard/test", "one of easy/train, easy/test, hard/train"),
        (UNLISTED, "/dev", "which of en/dev.csv, fr/dev.csv"),
        (UNLISTED, "/validation", "no data file for `validation`"),
        (UNLISTED, "", "as hf://datasets/OWNER/NAME/SPLIT"),
    ],
)
def test_a_split_that_is_absent_or_unclear_is_refused(tmp_path, monkeypatch, files, part, message):
    with hub(monkeypatch, tmp_path / "cache", files), pytest.raises(InputError, match=message):
        prompts_at(part)


def test_an_import_records_the_commit(tmp_path, monkeypatch):
    with hub(monkeypatch, tmp_path / "cache", LISTED):
        fetch_file({}, "hf://datasets/lab/set/test", out := Path("clean.download"))
    assert read_stamp(out)["provenance"]["revision"] == COMMIT
    assert len(read_user_records(out, "", ["prompt"])) == 2


def test_a_family_takes_its_prompts_from_a_split(tmp_path, monkeypatch):
    with hub(monkeypatch, tmp_path / "cache", LISTED):
        family = Prompts(prompts="hf://datasets/lab/set/train", concepts=["cat", "dog"])
    assert [one.text for one in family.questions] == ["a cat", "b dog", "c"]
    assert (family.puzzles, [path.stem for path in family.user_files()]) == (3, [COMMIT])
