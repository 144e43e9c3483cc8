"""Select the rows of data: skip blank rows, notes and repeated headers, and refuse broken rows."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_letters, digits

import pandas as pd

from coursework.tables.cells import ALPHANUMERIC, select_numbers
from coursework.tables.header import Header
from coursework.tables.sample import Sample, is_blank
from coursework.tables.splitting import CELL_SEPARATOR, split_cells

ROW_TERMINATOR = "\r"  # a cell may hold \n, but universal newlines leave no \r
RULE_CHARACTERS = r"[-=_+:|,;\s\x1a]"
NOTE_START = r"$|[#%*/`]|(?i:source|note)"
SAFE_INITIALS = set(ascii_letters + digits) - set("sSnN")  # spares a row the regular expression
NOTE = re.compile(r"\s*(?:(?:[#%*]+|//)(?=[\s,;]|$)|(?i:sources?|notes?) ?:)")
COMMENTED_OUT = re.compile(r"# (?!of )|% [-\d]")  # unlike "# of rooms" and "% change"
HASH_COMMENT = re.compile(r"\s*[#%]")


@dataclass
class DataRows:
    """Rows of equal width, as UTF-8 with `CELL_SEPARATOR` and `ROW_TERMINATOR`."""

    buffer: io.BytesIO
    numbers: pd.Index
    last_cells: list[str]


def select_data_rows(rows: Iterator[str], sample: Sample, header: Header, width: int) -> DataRows:
    """Return the rows of data among all `rows` of a file, each with exactly `width` cells.

    pandas would pad a short row with missing values, and so put its values in the wrong columns.
    """
    skip_rows = {*range(1, header.first_data_row), *sample.schema.skip_rows}
    first_heading = next(filter(None, header.cells), "")
    # Only a row that starts like a rule, a note or the header needs to be split and inspected.
    suspect_start = re.compile(
        rf"{RULE_CHARACTERS}*?(?:{NOTE_START}|{re.escape(first_heading or '#')})"
    )
    safe_initials = SAFE_INITIALS - {first_heading[:1]}
    separator_count = width - 1

    buffer = io.BytesIO()
    skipped_numbers = []
    last_row = None
    for number, row in enumerate(rows, 1):
        is_suspect = row[:1] not in safe_initials and suspect_start.match(row)
        if is_suspect or row.count(CELL_SEPARATOR) != separator_count or number in skip_rows:
            cells = split_cells(row)
            is_skipped = number in skip_rows or is_blank(row) or _is_repeated(header, cells)
            if is_skipped or _is_note(sample, row, cells, width):
                skipped_numbers.append(number)
                continue
            if len(cells) < width or any(cells[width:]):
                is_first_row = last_row is None
                raise ValueError(_describe_wrong_width(sample, number, cells, width, is_first_row))
            row = CELL_SEPARATOR.join(cells[:width])
        buffer.write((row + ROW_TERMINATOR).encode())
        last_row = row

    if last_row is None:
        raise ValueError("the table is empty: it has column names, but no rows")
    row_numbers = pd.RangeIndex(1, number + 1).difference(skipped_numbers)
    return DataRows(buffer, row_numbers, split_cells(last_row))


def _is_repeated(header: Header, cells: list[str]) -> bool:
    """Return whether `cells` are the header again, with or without R's heading for row names."""
    row = CELL_SEPARATOR.join(cells).rstrip()
    headings = CELL_SEPARATOR.join(header.cells).rstrip()
    return row == headings or (len(cells) < len(header.cells) and row == headings.lstrip())


def _is_note(sample: Sample, row: str, cells: list[str], width: int) -> bool:
    """Return whether the row starts like a note, and could not be a row of data."""
    line = " ".join(cells)
    has_other_width = len(cells) < width or any(cells[width:])
    lacks_numbers = bool(sample.numeric_indices) and not select_numbers(cells)
    if NOTE.match(line):
        is_padded = width > 1 and not any(cells[1:])  # as a spreadsheet saves a note
        is_commented_out = bool(sample.numeric_indices and COMMENTED_OUT.match(line))
        is_remark = lacks_numbers or is_padded or sample.pads_separator(row)
        has_words = bool(ALPHANUMERIC.search(line))  # unlike "***"
        return (
            has_other_width or is_commented_out or (is_remark and has_words) or line.strip() == "#"
        )
    # Without a space after it, the marker may belong to a hashtag or a colour.
    return bool(HASH_COMMENT.match(line)) and 0 in sample.numeric_indices and lacks_numbers


def _describe_wrong_width(
    sample: Sample, number: int, cells: list[str], width: int, is_first_row: bool
) -> str:
    problem = f"row {number} has {len(cells)} values, not {width}"
    uneven_rows = sample.rows.keys() - sample.full_rows
    later_faults = [n for n in uneven_rows if number < n < sample.middle_row]
    if is_first_row and later_faults:
        start = max(later_faults) + 1
        return (
            f"{problem}. If a description precedes a table that starts at row {start}, "
            f"delete it, or give read_table skip_rows=range(1, {start})"
        )
    if len(cells) > width:
        cause = "Is a separator inside a value? Put quotes around that value"
    elif select_numbers(cells):
        cause = "Is a value lost, or the file cut off? Correct the row"
    else:
        cause = "Is a value lost, or is it a footer? Correct or delete the row"
    return f"{problem}. {cause}, or give read_table skip_rows=[{number}]"
