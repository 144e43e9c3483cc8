"""Classify a row near the top of a file by comparing it with the rows below."""

import re
from collections import Counter
from enum import Enum, auto

from coursework.tables.cells import NUMBER, select_numbers, select_words
from coursework.tables.prose import is_prose
from coursework.tables.sample import Sample

COLUMN_NUMBERING = re.compile(r"0 1 2( \d+)*|(19|20)\d\d( (19|20)\d\d)+")  # from 0, or by year
LEADING_DIGIT = re.compile(r"\W?\d")  # as in a date or a price


class RowKind(Enum):
    HEADER = auto()
    TITLE = auto()
    DATA = auto()
    UNKNOWN = auto()


def classify_row(sample: Sample, number: int, cells: list[str]) -> RowKind:
    is_padded_title = not any(cells[1:]) and any(map(any, sample.lower_columns[1:]))
    if is_padded_title or is_prose(sample, number):
        return RowKind.TITLE
    rows_below = sample.get_rows(number + 1)
    if any(cells[index] for index in sample.numeric_indices):
        return _compare_with_numbers(sample, cells, rows_below)
    return _compare_with_texts(sample, cells, rows_below)


def _compare_with_numbers(sample: Sample, cells: list[str], rows_below: list[list[str]]) -> RowKind:
    """A header has words above the numeric columns, or else it numbers them."""
    numbers, words = [], []
    for index in sample.numeric_indices:
        cell = cells[index]
        is_recurring = cell in sample.lower_columns[index] and cells not in rows_below
        if NUMBER.fullmatch(cell):
            numbers.append(cell)
        elif cell not in sample.schema.missing and not is_recurring:
            words.append(cell)

    if cells in (["", "0"], ["", "0", "1"]) and all(sample.lower_columns[0]):
        return RowKind.HEADER  # pandas' default, with an index
    if cells in (["0"], ["0", "1"]) and all("." in row[-1] for row in rows_below):
        return RowKind.UNKNOWN  # the same without an index, or a first point
    if _numbers_the_columns(cells) and not any(map(_numbers_the_columns, rows_below)):
        return RowKind.HEADER
    if not all(number.isdigit() for number in numbers):
        return RowKind.DATA
    if _is_scale(cells) and words:  # dose,1,5
        return RowKind.HEADER
    if words:
        return RowKind.HEADER if len(words) > len(numbers) else RowKind.UNKNOWN
    may_be_scale = len(numbers) > 2 and _is_scale(cells) and not any(map(_is_scale, rows_below))
    return RowKind.UNKNOWN if may_be_scale else RowKind.DATA


def _is_scale(cells: list[str]) -> bool:
    """Return whether a label is followed by two or more rising whole numbers."""
    label, *others = cells
    if NUMBER.fullmatch(label) or len(others) < 2 or not all(map(str.isdecimal, others)):
        return False
    values = list(map(int, others))
    return values == sorted(set(values))


def _numbers_the_columns(cells: list[str]) -> bool:
    return bool(COLUMN_NUMBERING.fullmatch(" ".join(select_numbers(cells))))


def _compare_with_texts(sample: Sample, cells: list[str], rows_below: list[list[str]]) -> RowKind:
    """Each column votes: for data if its cell recurs below, for a header if it is atypical."""
    other_rows = [row for row in rows_below if row != cells]  # the header may be repeated
    columns = [
        (cell, values)
        for cell, *values in zip(cells, *other_rows, strict=True)
        if cell not in sample.schema.missing
    ]
    data_votes = sum(cell in values for cell, values in columns)
    header_votes = sum(_is_atypical(cell, values) for cell, values in columns)
    if data_votes > header_votes:
        return RowKind.DATA
    if data_votes or cells in rows_below or not select_words(cells, sample.schema.missing):
        return RowKind.UNKNOWN
    differs_in_case = len(other_rows) * len(cells) > 5 and all(
        cell.isalpha() and all(value[:1].isupper() == cell.islower() for value in values)
        for cell, values in columns
    )
    return RowKind.HEADER if header_votes or differs_in_case else RowKind.UNKNOWN


def _is_atypical(cell: str, values: list[str]) -> bool:
    """Return whether `cell` is new among repeating `values`, or is a word among digits."""
    singleton_count = list(Counter(values).values()).count(1)
    is_categorical = len(values) > 3 and singleton_count < 0.1 * len(values)
    has_digits = len(values) > 2 and all(map(LEADING_DIGIT.match, values))
    return (is_categorical and cell not in values) or (has_digits and cell[:1].isalpha())
