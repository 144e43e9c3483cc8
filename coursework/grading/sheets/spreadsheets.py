"""Reading the sheets that a teacher has saved, and writing CSV that a spreadsheet keeps as text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from coursework.errors import UserError
from coursework.files import detect_encoding

TEXT_SUFFIXES = {".csv", ".tsv", ".txt"}
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MARK_HEADING = re.compile(
    r'([,;\t|])[ "]*mark[ "]*(?:\1|[\r\n]|$)|(?<![^\r\n])[ "]*mark[ "]*([,;\t|])', re.IGNORECASE
)
# Digits are grouped in thousands only before a decimal separator, so 7,500 is 7.5.
DECIMAL = re.compile(r"(?=[.,]?\d)(\d*|\d{1,3}(?:[., ]\d{3})+(?=[.,]))(?:[.,](\d*))?")
# What a spreadsheet would parse as a formula, a date, or a number that it would reformat.
NEEDS_TEXT_PREFIX = re.compile(r"\s*[=+\-@].*|(?![1-9]\d{0,10}$)\d[\d\s.,:/%eE+-]*", re.DOTALL)
# If the file is opened with ; or a tab as the delimiter, a cell also begins at these positions.
EMBEDDED_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[\s"]*[=+\-@])')

Table = list[list[str]]


class UnreadableSheetError(Exception):
    """The file cannot be parsed as a table. The message is the cause."""


@dataclass(frozen=True)
class Row:
    file_name: str
    number: int  # as a spreadsheet shows it
    values: dict[str, str]  # by lower-case column name
    has_extra_cells: bool = False

    @property
    def location(self) -> str:
        return f"{self.file_name}, row {self.number}"

    def __getitem__(self, column: str) -> str:
        return self.values.get(column, "")


def read_tables(path: Path) -> list[Table]:
    """Return each tab of a workbook, or a text file's only table, with stripped cells."""
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            tables = _read_workbook(path)
        else:
            tables = [_read_delimited_text(path)]
    except (CalamineError, csv.Error) as error:
        raise UnreadableSheetError(f"it cannot be read ({error})") from None
    return [[[cell.strip() for cell in cells] for cells in table] for table in tables]


def _read_workbook(path: Path) -> list[Table]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    tabs = map(workbook.get_sheet_by_name, workbook.sheet_names)
    return [
        [list(map(_format_value, values)) for values in tab.to_python(skip_empty_area=False)]
        for tab in tabs
    ]


def _read_delimited_text(path: Path) -> Table:
    """Split at the delimiter that makes `mark` a cell soonest: every header has that column."""
    text = read_text(path)
    match = MARK_HEADING.search(text)
    delimiter = match[1] or match[2] if match else ","
    file = io.StringIO(text, newline="")
    return list(csv.reader(file, delimiter=delimiter, skipinitialspace=True))


def read_text(path: Path) -> str:
    content = path.read_bytes()
    return content.decode(detect_encoding(content) or "utf-8", "replace")


def find_rows(path: Path, table: Table, required_columns: set[str]) -> list[Row] | None:
    """Return the non-empty rows below the header, or None if no row has `required_columns`."""
    for header_index, cells in enumerate(table):
        header = [cell.lower() for cell in cells]
        if required_columns <= set(header):
            _check_header(path, header, required_columns | {"comment"})
            return list(_generate_rows(path, table, header, header_index))
    return None


def _check_header(path: Path, header: list[str], unique_columns: set[str]) -> None:
    for column in sorted(unique_columns):
        if header.count(column) > 1:
            raise UserError(f"{path} has two `{column}` columns. Rename one")


def _generate_rows(path: Path, table: Table, header: list[str], header_index: int) -> Iterator[Row]:
    for number, cells in enumerate(table[header_index + 1 :], header_index + 2):
        is_repeated_header = [cell.lower() for cell in cells] == header
        if any(cells) and not is_repeated_header:
            values = dict(zip(header, cells, strict=False))
            yield Row(path.name, number, values, has_extra_cells=any(cells[len(header) :]))


def parse_mark(text: str) -> float | None:
    """Return the non-negative number in `text`, which may have a decimal comma, or None."""
    match = DECIMAL.fullmatch(unicodedata.normalize("NFKC", text).strip())  # full-width digits
    if not match:
        return None
    integer_part = re.sub(r"\D", "", match[1])
    return float(f"{integer_part}.{match[2] or 0}")


def serialise_csv(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> bytes:
    """Return UTF-8 with a byte-order mark, without which Excel would garble names."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(escape_cell, columns))
    writer.writerows([escape_cell(row.get(column, "")) for column in columns] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def escape_cell(value: object) -> str:
    """Format a number, or put `'` before text that a spreadsheet would evaluate or reformat."""
    if not isinstance(value, str):
        return _format_value(value)
    text = EMBEDDED_FORMULA.sub("'", value)
    return f"'{text}" if NEEDS_TEXT_PREFIX.fullmatch(text) else text


def _format_value(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
