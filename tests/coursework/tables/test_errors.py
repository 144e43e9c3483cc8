"""A file that could be misread is refused in one line, which names the file and the cause."""

import gzip
import io
import re
import zipfile
from pathlib import Path

import pytest

from coursework.tables.reader import MAX_BYTES, read_table
from tests.support.table_files import (
    LOADERS,
    get_error_message,
    write_file,
)

MANY_ROWS = "1,2\n" * 60_000


def create_zip(name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, "a,b\n1,2\n")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ('a,b\n1.5,"3,504"\n', "row 2, column 'b'.*'3,504'.*text='b'"),
        (" \n\n", "empty"),
        ("a,b\n7,2,5\n4,3,5\n", "row 1 has 2 values, but the rows below have 3"),
        ("al,rome\nbo,oslo\n", "row 1 could be a header.*names="),
        ("Town rents, May\n1,2\n3,4\n", "row 1 could be .*a title"),
        ("a\tb\n1\t640\n2\t1.275\n", "row 3, column 'b'.* thousands.*'1.275'"),
        ("a;b\n1;3\xa0504\n2;4\xa0100\n", "row 2, column 'b': expected a number"),
        ("a,b\n1,640\n2,1.270\n", "row 3, column 'b'.* thousands"),
        ("a;b\n" + "1;640\n" * 2000 + "2;1,275\n", "row 2002, column 'b'.* thousands"),
        ("n,k,a\n1,x,1\n2,y,2\n,Total sales,3\n", "row 4 seems to be a total"),
        ("k;a\n" + "x;0,1\ny;0,2\n" * 3 + "Summe;0,9\n", "row 8 seems to be a total"),
        ("a,b\n" + "-1,20\n" * 900 + "-900,18000\n", "row 902 seems to be a total"),
        ("0,1\n9.5,7.25\n2.5,4.0\n", "row 1 could be a header"),
        ("2B6,1\n3,4\n5,6\n", "row 1 could be a header"),
        ("k,a\nx,1\ny,2\nTotal,3\n", "row 4 seems to be a total"),
        ("k,a\nx,1\ny,2\nSource: a survey,2021\n", "row 4 seems to be a footer"),
        ("a,b\n1,2\n3,4\nMade by Ann,\n", "row 4 seems to be a footer"),
        ("a,b\n1,2\n3,4\nMade by Ann\n", "row 4 .* is it a footer"),
        ("a,b\n" + MANY_ROWS + "1\n1,2,3\n" + MANY_ROWS, "row 60002 has 1 values, not 2"),
        ("a,b\n" + MANY_ROWS + '1,"2" 3\n' + MANY_ROWS, "row 60002 has a stray"),
        ("a,b\n" + MANY_ROWS + "1,2\0\0\0005\n" + MANY_ROWS, "line 60002 holds zero bytes"),
        ("\n<!DOCTYPE html><html>a,b\n1,2", "web page; download"),
        ("%PDF-1.7\n", "a PDF; find the data file"),
        ("# Created by Octave 9.2.0\n# name: X\n# type: matrix\n 1 2\n", "save -v7"),
        (gzip.compress(b"a,b\n1,2\n"), "unpack it"),
        (create_zip("data.csv"), "zip file to unpack"),
        (create_zip("xl/workbook.xml")[:60], "damaged"),
        (bytes(range(256)), "not text"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        ("/annex/objects/SHA256E-s5--00.csv\n", "git-annex pointer"),
        ("404: Not Found", "error message; download"),
        ('[\n {"a": 1, "b": 2},\n {"a": 3, "b": 4}]', "JSON"),
        (b"\x93NUMPY\x01\x00", "binary data format"),
        ("# only\n# comments\n", "empty"),
    ],
    ids=lambda value: repr(value)[-25:],
)
def test_invalid_file_is_refused_with_its_cause(content, cause, tmp_path):
    line = get_error_message(read_table, write_file(tmp_path, content))
    assert re.match(rf"mine\.csv: .*{cause}", line), line


@pytest.mark.parametrize("encoding", ["klingon", "ascii", "hex", 5])
def test_invalid_encoding_is_refused(encoding, tmp_path):
    line = get_error_message(read_table, write_file(tmp_path, "é,b\n1,2\n"), encoding=encoding)
    assert re.search(f"{encoding}.*give its encoding", line)


def test_too_few_names(tmp_path):
    assert "2 columns, but 1 names" in get_error_message(
        read_table, write_file(tmp_path, "1,2\n"), names="a"
    )


@pytest.mark.parametrize("path", ["gone.csv", "~nobody-here/x", 42, 0, "", ".", "a\0b", "x" * 999])
@pytest.mark.parametrize("read", [read_table, LOADERS["auto"]])
def test_missing_file_raises_file_not_found(read, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError):
        read(path)
    directory = (
        "nobody-here" if path == "~nobody-here/x" else tmp_path.name
    )  # Windows guesses a home
    assert re.match(
        f"there is no file .*{directory}.*check the path", get_error_message(read, path)
    )


def test_permission_error_is_reported(tmp_path, monkeypatch):
    def deny(*arguments, **options):  # chmod would not stop an administrator
        raise PermissionError(13, "Permission denied")

    path = write_file(tmp_path, "a,b\n1,2\n")
    monkeypatch.setattr(Path, "open", deny)
    assert get_error_message(read_table, path).startswith(
        "mine.csv: Permission denied; give a file"
    )


def test_the_size_limit(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert "limit is 500 MB" in get_error_message(read_table, tmp_path / "huge.csv")
