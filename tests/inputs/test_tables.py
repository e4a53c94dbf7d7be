"""Prompts and namings in each format of table that researchers bring."""

import csv
import gzip
import io
import json
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from frr import limits
from frr.errors import InputError
from frr.families.prompts.files import Columns, read_questions
from frr.inputs.records import read_user_records
from frr.namings.files import read_namings

CODE = "    if cat:\n        return dog"
ROWS = [["prompt", "answer"], [CODE, 18], ["Is the café's cat, or its dog, older?", 0.5]]
WORDS = [["concept", "kitchen"], ["cat", "whisk|whisks"], ["dog", " pan"]]


def as_csv(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


def as_workbook(rows, change=lambda book: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0], dtype=object)


def as_lines(rows):
    return as_frame(rows).to_json(orient="records", lines=True).encode()


TABLES = {
    "t.csv": as_csv,
    "t.csv.gz": lambda rows: gzip.compress(as_csv(rows)),
    "T.TSV.GZ": lambda rows: gzip.compress(as_csv(rows, "\t")),
    "t.xlsx": as_workbook,
    "titled.xlsx": lambda rows: as_workbook([["Pets"], [], *([None, *row] for row in rows)]),
    "t.parquet": lambda rows: as_frame(rows).to_parquet(),
    "workbook.download": as_workbook,
}
RECORDS = TABLES | {
    "t.jsonl.gz": lambda rows: gzip.compress(as_lines(rows)),
    "t.json.gz": lambda rows: gzip.compress(as_frame(rows).to_json(orient="records").encode()),
    "table.download": as_csv,
}


def questions(tmp_path, name, content, **columns):
    (path := tmp_path / name).write_bytes(content)
    found = read_questions(path, Columns(**columns))
    return [(one.text, *one.problem.accepted) for one in found]


@pytest.mark.parametrize("name", RECORDS)
def test_every_format_gives_the_same_prompts(tmp_path, name):
    assert questions(tmp_path, name, RECORDS[name](ROWS)) == [(CODE, "18"), (ROWS[2][0], "0.5")]


@pytest.mark.parametrize("name", TABLES)
def test_every_table_gives_the_same_namings(tmp_path, name):
    (path := tmp_path / name).write_bytes(TABLES[name](WORDS))
    terms = read_namings(path)["kitchen"].terms
    assert (terms["cat"].spellings, terms["dog"].word) == (("whisk", "whisks"), "pan")


@pytest.mark.parametrize("name", RECORDS)
def test_a_missing_column_shows_the_columns_and_the_setting(tmp_path, name):
    content = RECORDS[name]([["question", "gold"], *ROWS[1:]])
    with pytest.raises(InputError, match=r"`question`, `gold`.*`columns\.prompt`"):
        questions(tmp_path, name, content)
    assert len(questions(tmp_path, name, content, prompt="question", answer="gold")) == 2


def test_a_mistyped_last_option_is_not_dropped(tmp_path):
    content = b"prompt,answer,a,b,c\nWhich?,A,cat,dog,hen\n"
    with pytest.raises(InputError, match=r"no `cc`.*`c`.*`columns\.choices`"):
        questions(tmp_path, "t.csv", content, choices=("a", "b", "cc"))


@pytest.mark.parametrize(
    ("cell", "prompt"),
    [
        ('"  cat = dog"', "  cat = dog"),
        ('"\r\n\tcat\r\n\tdog\r\n"', "\tcat\n\tdog"),
        ('" cat\n dog"', " cat\n dog"),
        ("   A cat?  ", "A cat?"),
        ('" A cat? "', "A cat?"),
    ],
)
def test_only_a_quoted_prompt_keeps_its_indentation(tmp_path, cell, prompt):
    assert questions(tmp_path, "t.csv", f"answer,prompt\n1,{cell}\n".encode()) == [(prompt, "1")]


def formatted(number_format):
    return lambda book: setattr(book.active["B2"], "number_format", number_format)


@pytest.mark.parametrize(
    ("value", "number_format", "answer"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.07, "0%", "7%"),
        (1234567, "#,##0", "1234567"),
        (True, "General", "TRUE"),
        ("007", "@", "007"),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_a_cell_reads_as_it_was_typed(tmp_path, value, number_format, answer):
    content = as_workbook([ROWS[0], ["Cat?", value]], formatted(number_format))
    assert questions(tmp_path, "t.xlsx", content) == [("Cat?", answer)]


@pytest.mark.parametrize(
    ("value", "message"),
    [(date(2025, 1, 2), "is a date"), ("=1+2", "is a formula"), ("#N/A", "holds the error")],
)
def test_a_cell_that_excel_spoilt_is_an_error_only_if_it_is_used(tmp_path, value, message):
    content = as_workbook([["prompt", "answer", "noted"], ["Cat?", 1, value]])
    assert questions(tmp_path, "t.xlsx", content) == [("Cat?", "1")]
    assert read_questions(tmp_path / "t.xlsx", Columns())[0].model_dump_json()
    with pytest.raises(InputError, match=f"t.xlsx, row 2: cell C2 {message}"):
        questions(tmp_path, "t.xlsx", content, answer="noted")
    (path := tmp_path / "n.xlsx").write_bytes(as_workbook([*WORDS, ["hen", value]]))
    with pytest.raises(InputError, match=f"n.xlsx: cell B4 {message}"):
        read_namings(path)


def test_the_one_visible_sheet_with_the_column_is_read(tmp_path):
    def with_sheet(rows, state="visible"):
        def change(book):
            sheet = book.create_sheet("Old", 0)
            sheet.sheet_state, book.active = state, 1
            for row in rows:
                sheet.append(row)

        return as_workbook(ROWS, change)

    assert len(questions(tmp_path, "t.xlsx", with_sheet([["Read me"]]))) == 2
    assert len(questions(tmp_path, "t.xlsx", with_sheet(ROWS[:2], "hidden"))) == 2
    with pytest.raises(InputError, match="on the sheets Old, Sheet"):
        questions(tmp_path, "t.xlsx", with_sheet(ROWS[:2]))


def test_parquet_gives_plain_json_values(tmp_path):
    turns = [{"role": "user", "content": "Cat?"}, {"role": "assistant", "thinking": "Hm"}]
    columns = {"count": [18, None], "share": np.float32([0.1, 2]), "turns": [turns, None]}
    pd.DataFrame(columns | {"day": [date(2025, 1, 2), None]}).to_parquet(path := tmp_path / "t")
    records = [record for _, record in read_user_records(path, "", [])]
    first = {"count": 18, "share": 0.1, "turns": turns, "day": "2025-01-02"}
    assert json.dumps(records, sort_keys=True) == json.dumps([first, {"share": 2}], sort_keys=True)


def zipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("t.csv", as_csv(ROWS))
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv.gz", gzip.compress(as_csv(ROWS))[:-9], "damaged gzip"),
        ("t.xlsx", as_workbook(ROWS)[:900], "damaged"),
        ("t.csv.zip", zipped(), "Unpack it"),
        ("t.parquet", b"PAR1 and no more", "damaged Parquet"),
        ("t.xls", b"\xd0\xcf\x11\xe0\0\0", r"binary file.*\.xlsx"),
        ("t.csv.gz", gzip.compress(b"prompt\n" * 20_000), "unpacked size"),
        ("t.xlsx", as_workbook([["prompt"]] * 3000), "unpacked size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "DATA_BYTES", 100_000)
    with pytest.raises(InputError, match=message):
        questions(tmp_path, name, content)


@pytest.mark.parametrize(
    "saved",
    [
        '```csv\ntext\n"One, two."\nThree.\n```\n',
        'text,\n"One, two.",\nThree.,\n',
        "text\nOne, two.\nThree.\n",
    ],
)
def test_a_single_column_is_read_inside_a_fence_or_with_spare_commas(tmp_path, saved):
    (path := tmp_path / "texts.csv").write_text(saved)
    records = read_user_records(path, ".csv", ["text"])
    assert [record for _, record in records] == [{"text": "One, two."}, {"text": "Three."}]
