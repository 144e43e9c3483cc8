"""Every sheet counts however a spreadsheet saved it, or is named as ignored."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursework.errors import UserError
from coursework.grading.sheets.spreadsheets import escape_cell, parse_mark, serialise_csv
from coursework.grading.sheets.typed_sheets import read_typed_sheets

KEYS = [f"k{digit * 10}-{'0' * 10}" for digit in "12"]
COMMENT = 'Très bien, mais "précisez"; pourquoi?\nLa réponse est incomplète.'


def save_workbook(path, *tabs):
    workbook = openpyxl.Workbook()
    for rows in tabs:
        tab = workbook.create_sheet()
        for row in rows:
            tab.append(row)
    workbook.save(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_delimiters_encodings_and_title_rows(encoding, delimiter, tmp_path):
    header = [" Key", "answer", "MARK ", "Comment"]
    rows = [["Week 3, mark by Friday"], [], header, [KEYS[0], "a;mark;b,mark,c", "7,5", COMMENT]]
    rows += [["", "", "", ""], header, [KEYS[1].upper(), "", "2"], ["", "total", "9.5"]]
    with (tmp_path / "any name.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    sheets = read_typed_sheets(tmp_path)
    actual = [(row.location, parse_mark(row["mark"]), row["comment"]) for row in sheets.mark_rows]
    assert actual == [("any name.csv, row 4", 7.5, COMMENT), ("any name.csv, row 7", 2, "")]
    assert not sheets.warnings


def test_every_tab_of_a_workbook_counts(tmp_path):
    overrides = [["student", "notebook", "item", "mark"], [20260001, 3, "rss", 2.5]]
    tabs = [["key", "mark"], [KEYS[0], 1]], [["Notes"]], [[], ["Mark", "Key"], [2, KEYS[1]]]
    save_workbook(tmp_path / "Copy of written-marks.XLSX", *tabs, overrides)
    sheets = read_typed_sheets(tmp_path)
    assert [(row.number, row["mark"]) for row in sheets.mark_rows] == [(2, "1"), (3, "2")]
    assert list(sheets.override_rows[0].values.values()) == ["20260001", "3", "rss", "2.5"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("written-marks.csv", b"", "neither the columns"),
        ("written-marks.csv", bytes(range(256)), "neither the columns"),
        ("overrides.csv", b"student,item,mark\na,rss,1\n", "neither the columns"),
        ("written-marks.xlsx", b"PK\3\4 truncated", "cannot be read"),
        ("written-marks.numbers", b"PK", "not a CSV file"),
        ("student/overrides.csv", b"student,notebook,item,mark\na,1,rss,9\n", "subdirectory"),
    ],
)
def test_unusable_file_is_named_as_ignored(name, content, cause, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content)
    (tmp_path / "~$written-marks.xlsx").write_bytes(b"lock")
    sheets = read_typed_sheets(tmp_path)
    (warning,) = sheets.warnings
    assert warning.startswith(f"Ignored {tmp_path / name}: ") and cause in warning
    assert not sheets.mark_rows and not sheets.override_rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"key,mark,mark\n{KEYS[0]},1,\n", "two `mark` columns"),
        (f"a,1,{KEYS[0]}\n", "no header row"),
        ("question,mark,key\ntask-9,4,\n", "row 2 has no key"),
        (f"mark,comment,key,answer\n7,5,good,{KEYS[0]},text\n", "row 2 has no key"),
        (f'key,mark,comment\n{KEYS[0]},1,"open\n{KEYS[1]},2,\n', "row 2: .* quote is not closed"),
        ("student,notebook,item,mark,comment\na,1,rss,7,5,good\n", "row 2 has more cells"),
    ],
)
def test_sheet_that_would_lose_a_mark_is_refused(content, message, tmp_path):
    (tmp_path / "sheet.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        read_typed_sheets(tmp_path)


@given(st.text('=+-@;,"\t\r\n 01.eA', min_size=1), st.sampled_from(",;\t"))
def test_no_text_becomes_a_formula(text, delimiter):
    written = serialise_csv(["a", "b"], [{"a": "x", "b": text}]).decode("utf-8-sig")
    for row in csv.reader(io.StringIO(written, newline=""), delimiter=delimiter):
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)


@pytest.mark.parametrize("name", ["007", "1e5", "1-2", "12345678901234567", "=A1", "1.10"])
def test_names_that_a_spreadsheet_would_alter_are_quoted(name):
    assert escape_cell(name) == f"'{name}" and escape_cell("20261234") == "20261234"
