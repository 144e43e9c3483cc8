"""Text files as people save them load to the same values as a clean one."""

import csv
import inspect
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from coursework.tables.reader import read_table
from helpers.datasets import load_subjects
from tests.benchmarks.measure import measure_peak_memory
from tests.support.table_files import LOADERS, write_file

FLATS = {"area": [51, 64], "price": [88, 120]}
UNNAMED = {"column1": [51, 64], "column2": [88, 120]}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("51,88\n64,120\n", UNNAMED),
        ("51,88,\n64,120,\n", UNNAMED),
        ("  51   88\n  64  120  \n", UNNAMED),
        ("1.5,oak\n2,elm\n", {"column1": [1.5, 2], "column2": ["oak", "elm"]}),
        ("ann;1,5\nbob;2,5\n", {"column1": ["ann", "bob"], "column2": [1.5, 2.5]}),
        ("2 May,5\n3 May,6\n", {"column1": ["2 May", "3 May"], "column2": [5, 6]}),
        ("p,x\ne,x\np,b\n", {"column1": ["p", "e", "p"], "column2": ["x", "x", "b"]}),
        (
            '1.5   4\t"a b"\n2.5   6\t"c"\n',
            {"column1": [1.5, 2.5], "column2": [4, 6], "column3": ["a b", "c"]},
        ),
        ("Rents, autumn\narea,price\n51,88\n64,120\n", FLATS),
        ("Rents of May, 2021\narea,price\n51,88\n64,120\n", FLATS),
        ("Rents,\narea,price\n,\n51,88\n64,120\nSource: a survey,\n", FLATS),
        ("Rents,autumn\n\narea,price\n51,88\n64,120\n", FLATS),
        ("Town rents\narea price\n51 88\n64 120\nSource: a survey\n", FLATS),
        ("Town rents\narea, price\n51, 88\n64, 120\n", FLATS),
        ("By me\nDate 2 May\nSecret\narea,price\n51,88\n64,120\n", FLATS),
        ("# by me\n# area,price\n51,88\n64,120\n", FLATS),
        ("a,b\n1,2\na,b\n3,4\n5,6\n", {"a": [1, 3, 5], "b": [2, 4, 6]}),
        (",kind\n0,a\n1,b\n2,a\n3,b\n", {"kind": ["a", "b", "a", "b"]}),
        ("area,price\n51,88,\n", {"area": [51], "price": [88]}),
        ("area\tprice\nElm Row\t51\t88\nOak Way\t64\t120\n", FLATS),
        ('"area" "price"\n"1" 51 88\n"2" 64 120\n', FLATS),
        (",area,price\n0,51,88\n1,64,120\n", FLATS),
        (
            "By:,me,,\na,b,c,d\n1,2,3,4\n5,6,7,8\n",
            {"a": [1, 5], "b": [2, 6], "c": [3, 7], "d": [4, 8]},
        ),
        ("\ufeffa,b\n1,2\n\ufeffa,b\n3,4\n5,6\n", {"a": [1, 3, 5], "b": [2, 4, 6]}),
        (
            "# a note\n" * 40 + "area,price\n" + "51,88\n" * 50,
            {"area": [51] * 50, "price": [88] * 50},
        ),
        ("# made by me today\n51 88\n64 120\n", UNNAMED),
        ("# x y\n51,88\n64,120\n", UNNAMED),
        (",0,1\n0,9.5,7.0\n1,2.5,4.0\n", {"0": [9.5, 2.5], "1": [7, 4]}),
        (",0\n1821,269\n1822,321\n", {"column1": [1821, 1822], "0": [269, 321]}),
        ("Dry mass, Wet mass\n1,2\n3,4\n", {"Dry mass": [1, 3], "Wet mass": [2, 4]}),
        ("0,1\n1,3\n2,5\n", {"column1": [0, 1, 2], "column2": [1, 3, 5]}),
        ("t\n1\n1\n-1\n1\n-1\n1\n-1\n1\n", {"t": [1, 1, -1, 1, -1, 1, -1, 1]}),
        ('n, "town"\n1, "Rome, IT"\n2, "Oslo"\n', {"n": [1, 2], "town": ["Rome, IT", "Oslo"]}),
        ("a;b,c|d\n1,2\n3,4\n", {"a;b": [1, 3], "c|d": [2, 4]}),
        ("land,2019,2020\nx,1,2\ny,3,4\n", {"land": ["x", "y"], "2019": [1, 3], "2020": [2, 4]}),
        ("0,1,2\n.5,7,8\n.25,9,9\n", {"0": [0.5, 0.25], "1": [7, 9], "2": [8, 9]}),
        (
            "name,town\nAl,Rome\nBo,Oslo\nCy,Bern\n",
            {"name": ["Al", "Bo", "Cy"], "town": ["Rome", "Oslo", "Bern"]},
        ),
        ("day,n\n05.03.2022,1\n06.03.2022,2\n", {"day": ["05.03.2022", "06.03.2022"], "n": [1, 2]}),
        ("a,b\n1,True\n2,False\n", {"a": [1, 2], "b": ["True", "False"]}),
        ("a,b\n1,875\n2,1.125\n", {"a": [1, 2], "b": [875, 1.125]}),
        ("a\tb\n0.5\t875\n2\t1.150\n", {"a": [0.5, 2], "b": [875, 1.15]}),
        ("a\tb\n1\t2.620\n2\t1.150\n", {"a": [1, 2], "b": [2.62, 1.15]}),
        ("a,b\n−1.5,1\n2,3\n", {"a": [-1.5, 2], "b": [1, 3]}),
        ("a,b\nNote: call,1\nbye,0\n", {"a": ["Note: call", "bye"], "b": [1, 0]}),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_columns_and_header_are_inferred(content, expected, tmp_path):
    assert read_table(write_file(tmp_path, content)).to_dict("list") == expected


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("51,88\n64,120\n", {"names": ["area", "price"]}, FLATS),
        ("m2,eur\n51,88\n64,120\n", {"names": ["area", "price"]}, FLATS),
        ("Rents\n51,88\n64,120\n", {"names": ["area", "price"]}, FLATS),
        ("51,88\n64,120\n", {"names": ["area", "price"], "columns": "price"}, {"price": [88, 120]}),
        ("al,rome\nbo,oslo\n", {"names": ["a", "b"]}, {"a": ["al", "bo"], "b": ["rome", "oslo"]}),
        ("al,rome\nbo,oslo\n", {"text": "al"}, {"al": ["bo"], "rome": ["oslo"]}),
        ("Area,price\n51,88\n64,120\n", {"columns": "area"}, {"area": [51, 64]}),
        ("a;b\n1;3 504\n2;4 100\n", {"text": "b"}, {"a": [1, 2], "b": ["3 504", "4 100"]}),
        ("id,n\n007,1\n", {"columns": ["ID"], "text": ["id"]}, {"ID": ["007"]}),
        ("a\tb\n1\t875\n2\t1.150\n", {"text": "b"}, {"a": [1, 2], "b": ["875", "1.150"]}),
    ],
)
def test_columns_text_and_names(content, options, expected, tmp_path):
    assert read_table(write_file(tmp_path, content), **options).to_dict("list") == expected


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize("header", ["", "x y", "area price"])
@pytest.mark.parametrize("number_format", ["%.18e", "%.16f"])
def test_savetxt_round_trip(number_format, header, separator, tmp_path, rng):
    values, text = rng.normal(size=(9, 2)), io.StringIO()
    np.savetxt(
        text, values, number_format, header=header.replace(" ", separator), delimiter=separator
    )
    table = read_table(write_file(tmp_path, text.getvalue()))
    assert list(table) == (header.split() or ["column1", "column2"])
    np.testing.assert_allclose(table, values, rtol=1e-14, atol=1e-15)


@pytest.mark.parametrize(("early", "options"), [("", {}), ("007", {"text": "b"})])
def test_text_below_the_sample_is_kept(early, options, tmp_path):
    path = write_file(tmp_path, "a,b\n" + f"1.5,{early}\n" * 30_000 + "2,late\n")
    assert read_table(path, **options)["b"].fillna("").tolist() == [early] * 30_000 + ["late"]


def test_unnamed_column_that_is_empty_in_the_sample_is_kept(tmp_path):
    table = read_table(write_file(tmp_path, "1,2,,\n" * 2000 + "3,4,5,\n"))
    assert table.sum().to_dict() == {"column1": 2003, "column2": 4004, "column3": 5}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("top", ["Rents\n\na,b,c\n", '"Rents,\nMay"\na,b,c\n', "\ufeff\na,b,c\n"])
@pytest.mark.parametrize("cell", [7, "two\nlines"])
@pytest.mark.parametrize("rows", [3, 2_500])  # more than one block
def test_titles_and_line_ends_lose_no_row(rows, cell, top, ending, tmp_path):
    content = top + "".join(f',{k}.5{"0" * 40},"{cell}"\n' for k in range(rows))
    table = read_table(write_file(tmp_path, content.replace("\n", ending).encode()))
    assert table["a"].isna().all()
    assert table["b"].tolist() == [k + 0.5 for k in range(rows)]
    assert set(table["c"]) == {cell}


def test_repeated_numeric_header_is_skipped(tmp_path):
    table = read_table(write_file(tmp_path, ("2019,2020\n" + "1,2\n" * 30_000) * 2))
    assert table.sum().to_dict() == {"2019": 60_000, "2020": 120_000}


@pytest.mark.parametrize("name", ["mine.gz", "mine.zip", "mine.tar", "mine"])
def test_suffix_of_a_text_file_is_ignored(name, tmp_path):
    assert (
        read_table(write_file(tmp_path, "area,price\n51,88\n64,120\n", name)).to_dict("list")
        == FLATS
    )


@pytest.mark.parametrize("separator", ", ")
def test_non_data_rows_below_the_sample_are_skipped(separator, tmp_path):
    rows = "1,2\n" * 30_000
    content = "a,b\n" + rows + " , \n" + rows + "a,b\n" + rows + "Source: a survey\n"
    table = read_table(write_file(tmp_path, content.replace(",", separator)))
    assert (len(table), table.sum().tolist()) == (90_000, [90_000, 180_000])


WESTERN = "Le café est déjà prêt, et la crème brûlée coûte “€5” à côté"
RUSSIAN = "Встреча завтра утром в девять часов"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[("Café 語", name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")],
        (WESTERN, "cp1252"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        ("こんにちは、元気ですか", "shift-jis"),
        ("你好今天天气很好我们去公园", "gbk"),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_encoding_is_detected(text, encoding, tmp_path):
    path = write_file(tmp_path, f'text,label\n"{text}",Spam\nNA,ham \n'.encode(encoding))
    assert load_subjects(path).to_numpy().tolist() == [[text, "spam"], ["NA", "ham"]]


@pytest.mark.parametrize("name", ["Zürich", "Málaga", "Köln", "Microcap® index", "25°C"])
def test_one_western_character_is_not_taken_for_a_dos_code_page(name, tmp_path):
    names = ["London", "ford pinto", name, "see you soon"]
    content = "name,n\n" + "".join(f"{name},{k}.5\n" for k, name in enumerate(names))
    assert read_table(write_file(tmp_path, content.encode("cp1252")))["name"].tolist() == names


def test_encoding_is_detected_from_the_whole_file(tmp_path):
    content = "text,label\n" + "tea,ham\n" * 50_000 + f'"{WESTERN}",spam\n'
    path = write_file(tmp_path, content.encode("cp1252"))
    assert load_subjects(path)["text"].tolist() == ["tea"] * 50_000 + [WESTERN]


@pytest.mark.parametrize(
    ("text", "saved_as", "given"),
    [
        ("Привет", "cp1251", "Windows-1251"),
        ("你好", "gbk", "gbk"),
        ("Привет", "utf-16-le", "utf-16le"),
        ("Привет", "utf-8-sig", "UTF8"),
        ("café", "latin-1", "latin-1"),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")
def test_explicit_encoding_is_used(text, saved_as, given, tmp_path):
    path = write_file(tmp_path, f"text,label\n{text},a\n".encode(saved_as))
    assert load_subjects(path, encoding=given)["text"].tolist() == [text]
    assert read_table(path, text="text", encoding=given)["text"].tolist() == [text]


@pytest.mark.slow
@pytest.mark.skipif(pd.__version__ < "3", reason="pandas 2 copies a table at every step")
@pytest.mark.parametrize("title", ["", "Rents 🏠\n"])  # Python needs four bytes for such a letter
def test_peak_memory_is_within_four_times_the_file_size(title, tmp_path):
    path = write_file(tmp_path, title + "a,b\n" + "12345.625,2000000\n30000.375,?\n" * 120_000)
    read_table(write_file(tmp_path, "é,b\n1,2\n", "first.csv"))  # loads chardet's models
    table, peak = measure_peak_memory(lambda: read_table(path))
    assert (len(table), table.a.sum(), table.b.count()) == (240_000, 5_081_520_000, 120_000)
    assert peak < 4 * path.stat().st_size


@pytest.mark.slow
def test_import_is_lazy_and_changes_no_csv_setting():
    code = """
import csv, sys
limit = csv.field_size_limit()
import helpers.datasets
assert "chardet" not in sys.modules and csv.field_size_limit() == limit
helpers.datasets.load_heart()
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pandas", "chardet"} <= set(modules)
    assert not {"h5py", "matio", "python_calamine"} & set(modules)


def test_long_cell_is_read_and_the_csv_limit_is_restored(tmp_path, request):
    limit = 131_072  # the default
    previous_limit = csv.field_size_limit(limit)
    request.addfinalizer(lambda: csv.field_size_limit(previous_limit))
    document = "word, " * limit + "end"
    table = read_table(write_file(tmp_path, f'n,text\n1,"{document}"\n2,short\n'))
    assert table["text"].tolist() == [document, "short"]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("function", [read_table, *LOADERS.values()])
def test_help_shows_plain_types(function):
    signature = str(inspect.signature(function))
    assert "encoding: str | None = None" in signature
    assert not any(jargon in signature for jargon in ("collections", "typing", "Cols"))
