"""The archives of the SmolLM3 study: whole, small, and what the docs say of them."""

import html

import pytest

from frr.archive.contents import INDEX, ArchivedStudy
from frr.archive.drawing import draw_archive
from frr.storage.fingerprints import read_stamp
from frr.storage.tables import read_table
from frr.study.config.loading import load_config
from frr.study.study import Study
from frr.traces.archive import read_archived
from support.project import ROOT

ARCHIVE = ROOT / "resources/smollm3"


@pytest.fixture(scope="module")
def study():
    return ArchivedStudy.model_validate_json((ARCHIVE / INDEX).read_bytes()).study()


def test_it_holds_every_trace_that_its_tables_count_in_under_ten_megabytes(study):
    limit = study.config.decoding.max_tokens
    for row in read_table(ARCHIVE / "tables/accuracy.csv").itertuples():
        path = ARCHIVE / f"traces/{row.model}/{row.family}/{row.naming}.jsonl"
        traces = read_archived(path).values()
        cut = [len(trace.prompt + trace.response) for trace in traces if not trace.stopped]
        assert len(traces) == row.traces >= 10 and cut == [limit] * len(cut)
    assert sum(path.stat().st_size for path in ARCHIVE.rglob("*")) < 10e6


def test_it_is_drawn_with_no_model_and_with_the_rules_that_its_verdicts_came_from(tmp_path):
    report = draw_archive(ARCHIVE, tmp_path).read_text()
    for row in read_table(ARCHIVE / "tables/criteria.csv").itertuples():
        assert row.verdict in report and html.escape(row.rule[-60:]) in report


def test_the_study_file_goes_on_from_the_balanced_traces():
    study = Study(load_config([ROOT / "config/smollm3.yaml"], ROOT / "config/models.yaml", {}))
    files = [*(ROOT / study.config.archive).glob("traces/*/*/*.jsonl")]
    assert {read_stamp(path)["provenance"]["order"] for path in files} == {"balanced"}
    assert {path.stem for path in files} <= set(study.config.families["blocksworld"].namings)
