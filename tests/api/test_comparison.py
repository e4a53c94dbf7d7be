"""Two studies' tables, side by side."""

from frr.api import open_study, side_by_side


def test_the_rows_of_every_table_are_matched_by_its_key_columns(finished):
    study = open_study(folder=finished.folder, check=False)
    for name in study.tables:
        if len(table := study.table(name)):
            assert len(side_by_side(study, study, name)) == len(table), name
