"""What a study no longer gives does not look current, and what it has captured is kept."""

import re

import pandas as pd
import pytest

from support.project import changed, small_study

WITHOUT_READINGS = changed("families.blocksworld.namings", ["mystery-1"]) | {"experiments": {}}


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path)


def names_in(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()}


def test_tables_and_figures_of_a_removed_naming_leave_the_results_and_the_archive(project):
    project.configure(small_study() | {"archive": "kept"})
    project.snakemake("--cores", "1", "all", "table_3")
    project.frr("archive")
    gone = {"criteria.csv", "contrasts.csv", "alignment.csv", "mystery-2.jsonl"}
    assert gone <= names_in(project.folder / "kept")
    (project.results / "tables/my_own.csv").write_text("a,b\n")

    project.configure(WITHOUT_READINGS | {"archive": "kept"})
    assert "that the study no longer gives" in project.snakemake("--cores", "1")
    project.frr("archive")
    tables, figures = (names_in(project.results / name) for name in ("tables", "figures"))
    assert {"accuracy.csv", "my_own.csv"} <= tables and "overview.png" not in figures
    assert not gone & (tables | names_in(project.folder / "kept"))
    assert gone | {"overview.png"} <= names_in(project.results / "superseded")
    # A table that was once asked for is kept up to date.
    assert project.table("table_3_action_words")["naming"].tolist() == ["mystery-1"]
    assert "Nothing to be done" in project.snakemake("-n")


def computed(project, rule):
    """How many traces the latest attempt of each of a rule's jobs had to compute."""
    logs = project.results.glob(f"logs/{rule}/**/*.log")
    return sum(int(re.findall(r"(\d+) to do", log.read_text())[-1]) for log in logs)


def test_new_shards_capture_only_what_is_new_and_the_old_ones_can_then_be_deleted(project):
    target, before = "results/small/tables/alignment.csv", project.table("alignment")
    old_dump = "results/small/dumps/calibration/calibration/blocksworld/mystery-1/0000-0005.h5"
    assert "No file is superseded" in project.frr("clean")
    for log in project.results.glob("logs/**/*.log"):
        log.unlink()
    study = changed("shard_size", 4)
    project.configure(study)
    assert "is not finished" in project.frr("clean", "--delete", succeeds=False)
    project.snakemake("--cores", "1")
    assert [computed(project, rule) for rule in ("rollout", "reread", "dump")] == [0, 0, 0]
    pd.testing.assert_frame_equal(project.table("alignment"), before)

    assert old_dump in project.frr("clean") and (project.folder / old_dump).exists()
    assert "4 files" in project.frr("clean", "--delete")
    assert not (project.folder / old_dump).exists()
    assert "Nothing to be done" in project.snakemake("-n")

    study["families"]["blocksworld"]["puzzles"] += 1
    project.configure(study)
    project.snakemake("--cores", "1", target)
    assert [computed(project, rule) for rule in ("rollout", "dump")] == [2, 2]
