"""Convert columns to floats or to text, and report the first invalid value."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from coursework.tables.cells import ALPHANUMERIC, AMBIGUOUS_NUMBER, GROUPED_NUMBER, NUMBER
from coursework.tables.schema import TableSchema

TEXT_DTYPE = pd.Series([""]).dtype  # `object` before pandas 3
INFINITIES = {"inf", "+inf", "-inf", "infinity", "-infinity"}
# A column that has no more words than this is numeric, and its words are errors.
FEW_WORDS_COUNT = 3
FEW_WORDS_FRACTION = 0.1


class NumberFormat(NamedTuple):
    decimal_mark: str = "."  # "" if no number in the file shows which it is
    separator: str = ""


class InvalidValueError(ValueError):
    """A cell holds something other than `expected`."""

    def __init__(self, row_number: int, name: str, value: object, expected: str) -> None:
        self.row_number = row_number
        self.name = name
        self.value = str(value)
        found = "a missing value" if pd.isna(value) else repr(self.value.removesuffix(".0")[:40])
        super().__init__(f"row {row_number}, column {name!r}: expected {expected}, found {found}")


def require_values(column: pd.Series, is_valid: pd.Series, expected: str) -> None:
    """Raise `InvalidValueError` for the first row of `column` where `is_valid` is False."""
    invalid = column[~is_valid]
    if not invalid.empty:
        raise InvalidValueError(invalid.index[0], str(column.name), invalid.iloc[0], expected)


def convert_column(column: pd.Series, schema: TableSchema, style: NumberFormat) -> pd.Series:
    """Return `column` as text if `schema` or its contents say so, and otherwise as floats."""
    name = str(column.name)
    if schema.is_text(name):
        return normalise_text(column)
    if column.dtype.kind not in "biuf":
        column = normalise_text(column)
        cells = column[~column.isin(schema.missing)].dropna()
        if not schema.columns and not _is_numeric(cells):
            return column
        values = _parse_numbers(cells.drop_duplicates(), schema.codes.get(name, {}), style)
        column = column.map(values)
    column = column.astype(float)
    if schema.columns:
        require_values(column, ~np.isinf(column), "a finite number")
    return column


def normalise_text(column: pd.Series) -> pd.Series:
    """Strip each cell, and compose its accents so that equal texts compare equal."""
    codes, values = pd.factorize(column)
    texts = [unicodedata.normalize("NFC", str(text).strip()) or np.nan for text in values.tolist()]
    texts.append(np.nan)  # selected by -1, the code of a missing value
    return pd.Series(texts, name=column.name, dtype=TEXT_DTYPE).take(codes).set_axis(column.index)


def _is_numeric(cells: pd.Series) -> bool:
    """Return whether `cells` are numbers but for a few, or but for a few distinct markers."""
    counts = cells.value_counts(sort=False)
    numbers = list(filter(NUMBER.fullmatch, counts.index.tolist()))
    if not numbers:
        return all(map(GROUPED_NUMBER.fullmatch, counts.index))
    others = counts.drop(numbers)
    words = others[[_is_word(cell) for cell in others.index]]
    word_count, number_count = words.sum(), counts[numbers].sum()
    return bool(
        word_count <= min(FEW_WORDS_COUNT, number_count)
        or word_count <= FEW_WORDS_FRACTION * len(cells)
        or len(words) <= FEW_WORDS_FRACTION * len(numbers)
    )


def _is_word(cell: str) -> bool:
    return bool(ALPHANUMERIC.search(cell)) and not GROUPED_NUMBER.fullmatch(cell)


def _parse_numbers(cells: pd.Series, codes: Mapping[str, int], style: NumberFormat) -> pd.Series:
    """Return the value of each of the distinct `cells`, indexed by its text."""
    cells = cells.astype(str)
    mark = style.decimal_mark or ("," if style.separator == ";" else ".")
    # "!" makes a number with the other mark invalid.
    translation = str.maketrans({",": "!", ".": "!", "−": "-"} | {mark: "."})
    literals = cells.str.lower().replace({word: str(code) for word, code in codes.items()})
    literals = literals.str.translate(translation)
    is_valid = literals.str.fullmatch(NUMBER) | literals.isin(INFINITIES)

    if not style.decimal_mark:
        # A program that separates with commas and writes 875 may write 1.125, but not 1.150.
        may_be_grouped = cells.str.endswith("0") | (style.separator != ",")
        is_doubtful = ~is_valid | (may_be_grouped & cells.str.isdigit().any())
        is_ambiguous = is_doubtful & cells.str.fullmatch(AMBIGUOUS_NUMBER)
        expected = "no mark that could be either a decimal or a thousands separator"
        require_values(cells, ~is_ambiguous, expected)
    require_values(cells, is_valid, " or ".join([f"a number like 1234{mark}5", *codes]))
    return literals.astype(float).set_axis(cells)
