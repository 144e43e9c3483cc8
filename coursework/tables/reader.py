"""Identify a file's format and encoding, and read it with the matching parser."""

import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path

import pandas as pd

from coursework.errors import UserError
from coursework.files import detect_encoding
from coursework.tables.arff import is_arff, read_arff
from coursework.tables.delimited import read_delimited
from coursework.tables.schema import MISSING_MARKERS, Table, TableSchema
from coursework.tables.splitting import allow_long_cells

MAX_BYTES = 500_000_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNSUPPORTED_FORMATS = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "a compressed file; unpack it first",
    rb"%PDF-": "a PDF; find the data file that goes with it, or copy its table into a CSV file",
    rb"# Created by Octave|Octave-1-": "Octave's own format; save it again with `save -v7`",
    rb"(?i)\W*<(!doctype|!--|\?xml|html|head|body|meta|table)": "a web page; download the raw file",
    rb"\W*version https://git-lfs": "a Git LFS pointer; run `git lfs pull`, or download the data",
    rb"\S*/annex/objects/\S+\s*\Z": "a git-annex pointer; run `git annex get`",
    rb"40\d: [\w ]+\s*\Z": "a server's error message; download the file again",
    rb'[\s\[\xef\xbb\xbf]*\{\s*"[^"\n]*"\s*:': "JSON; convert it to CSV, as `pd.read_json` can",
    rb"PAR1.?\x15|ARROW1|\x93NUMPY|\x89HDF|SQLite format": "a binary data format; export it as CSV",
}
ENCODING_ADVICE = 'save it as UTF-8, or give its encoding, such as encoding="cp1251" or "gbk"'


class MissingFileError(UserError, FileNotFoundError):
    """A FileNotFoundError that Jupyter shows as its message alone."""


def read_table(
    path: str | Path,
    columns: str | list[str] | None = None,
    text: str | list[str] | None = None,
    names: str | list[str] | None = None,
    encoding: str | None = None,
    *,
    header_row: int | None = None,
    skip_rows: int | list[int] | None = None,
    missing: str | list[str] | None = None,
    allow_totals: bool = False,
) -> pd.DataFrame:
    """Read a text table, workbook, ARFF or MATLAB file. Numbers are floats; missing values NaN.

    Rows are numbered from 1, as in a spreadsheet and in the error messages.

    Args:
        path: The file to read.
        columns: The columns to return, by default all. They hold numbers unless also in `text`.
        text: The columns to return as text.
        names: A name for each column, in place of any header.
        encoding: The encoding of a text file. By default it is detected.
        header_row: The number of the header's row. By default it is detected.
        skip_rows: The numbers of rows to ignore, such as a row of units or a subtotal.
        missing: Further markers of a missing value, in any column, such as "***".
        allow_totals: Whether to read rows that look like totals or footers as data.
    """
    if isinstance(columns, dict):
        raise UserError("columns must be a list of names; to rename, use .rename(columns=…)")
    markers = {str(marker) for marker in _make_list(missing)}
    schema = TableSchema(
        columns=[str(name) for name in _make_list(columns)],
        text=[str(name) for name in _make_list(text)],
        names=[str(name) for name in _make_list(names)],
        header_row=None if header_row is None else _validate_row_number("header_row", header_row),
        skip_rows={_validate_row_number("skip_rows", row) for row in _make_list(skip_rows)},
        missing=MISSING_MARKERS | markers,
        allow_totals=allow_totals,
    )
    with open_table(path, schema, encoding) as table:
        frame = table.frame.reset_index(drop=True)
    # The parser applies markers only to numeric columns.
    return frame.mask(frame.isin(markers)) if markers else frame


@contextmanager
def open_table(path: str | Path, schema: TableSchema, encoding: str | None) -> Iterator[Table]:
    """Yield the table. A ValueError, also in the `with` block, becomes a UserError on the file."""
    path = Path(os.path.expanduser(str(path)))  # noqa: PTH111 (Path's method raises on ~nobody)
    if not os.path.isfile(path):  # noqa: PTH113 (Path's method raises on an overlong name)
        raise MissingFileError(f"there is no file {path.absolute().as_posix()!r}; check the path")
    try:
        with allow_long_cells():
            table = _read_file(path, schema, encoding)
        yield table
    except OSError as error:
        raise UserError(f"{path.name}: {error.strerror}; give a file that you may read") from None
    except ValueError as error:
        raise UserError(f"{path.name}: {error}") from None


def _make_list(value: object) -> list[object]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _validate_row_number(parameter: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UserError(f"{parameter} takes row numbers that count from 1, not {value!r}")
    return int(value)


def _read_file(path: Path, schema: TableSchema, encoding: str | None) -> Table:
    _check_size(path.stat().st_size)
    with path.open("rb") as file:
        first_bytes = file.read(1024)
    for signature, description in UNSUPPORTED_FORMATS.items():
        if re.match(signature, first_bytes):
            raise ValueError(f"this is {description}")
    if first_bytes.startswith(WORKBOOK_SIGNATURES):
        return read_delimited(_convert_workbook_to_csv(path), schema, separators=",")
    if path.suffix.lower() == ".mat" or re.match(rb"MATLAB \S+ MAT-file", first_bytes):
        from coursework.tables.matlab import read_matlab  # imports scipy.io and HDF5

        return read_matlab(path, schema, _check_size)
    return _read_text(path, schema, encoding or _detect_encoding(path))


def _check_size(byte_count: float) -> None:
    if byte_count > MAX_BYTES:
        raise UserError(f"the limit is {MAX_BYTES / 1e6:g} MB, packed or unpacked; use fewer rows")


def _detect_encoding(path: Path) -> str:
    data = path.read_bytes()
    encoding = detect_encoding(data)
    if encoding is None:
        raise ValueError(f"this is not text, or it is damaged; if it is text, {ENCODING_ADVICE}")
    return encoding


def _read_text(path: Path, schema: TableSchema, encoding: str) -> Table:
    problem = f"this is not text in {encoding}; {ENCODING_ADVICE}"
    try:
        file = path.open(encoding=str(encoding))
    except LookupError:
        raise ValueError(problem) from None
    try:
        with file:
            return read_arff(file, schema) if is_arff(file) else read_delimited(file, schema)
    except UnicodeError:
        raise ValueError(problem) from None


def _convert_workbook_to_csv(path: Path) -> io.StringIO:
    """Return the longest sheet as CSV, so that it is read by the same rules as any text."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:  # .xls is not a zip file
        _check_size(sum(member.file_size for member in archive.infolist()))
    try:
        book = pd.read_excel(path, None, header=None, dtype=str, na_filter=False, engine="calamine")
    except Exception:  # calamine's own errors cannot be named without importing it
        raise ValueError("this is a zip file to unpack, or a damaged or locked workbook") from None
    sheet = max(book.values(), key=len)
    return io.StringIO(sheet.loc[:, sheet.any()].to_csv(header=False, index=False), newline=None)
