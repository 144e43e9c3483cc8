"""Refuse totals and footers, which would be read as data."""

import re
from typing import NoReturn

import numpy as np
import pandas as pd

from coursework.tables.rows import NOTE, DataRows

TOTAL_WORDS = ["total", "totals", "subtotal", "sub-total", "sub total", "grand total"]
TOTAL_WORDS += ["totale", "totaal", "summe", "gesamt", "итого", "всего", "合计"]
# The others are also ordinary values ("average", "total cholesterol"), so they need more evidence.
SUMMARY_WORDS = ["sum", "mean", "average", "median", "std ?dev", "all", "mittelwert", "moyenne"]
SUMMARY_WORDS += [r"(?:sub)?total [\w ]+", r"\w++ (?:sub)?total"]
SUMMARY_LABEL = re.compile(rf"(?i)\**(?:{'|'.join(TOTAL_WORDS + SUMMARY_WORDS)})[*:\s]*")
MAX_SUMMED_COLUMNS = 30
MAX_TERM_COUNT = 5
MAX_CHANCE_SUM = 10  # two ratings or counts often add up to a third that is no larger than this


def refuse_footer(rows: DataRows) -> None:
    """Raise if the last row is a note or a remark that is padded to the table's width."""
    label, *values = rows.last_cells
    is_remark = bool(values) and not any(values) and re.search(r"[^\W\d]:? \w", label)
    if is_remark or NOTE.match(label):
        _refuse_row(rows.numbers[-1], "a footer")


def refuse_labelled_totals(cells: pd.DataFrame) -> None:
    """Raise if a row is labelled as a total, or as a summary that is last or adds up."""
    numbers = cells.select_dtypes("number")
    for _, column in cells.select_dtypes(exclude="number").items():
        values = column.dropna().unique().tolist()
        for label in filter(SUMMARY_LABEL.fullmatch, values):
            index, *other_indices = np.flatnonzero(column == label).tolist()
            is_total = label.strip("*: ").lower() in TOTAL_WORDS or index == len(cells) - 1
            if is_total or _is_summary(numbers, index, may_be_mean=not other_indices):
                _refuse_row(column.index[index], "a total")


def _is_summary(numbers: pd.DataFrame, index: int, may_be_mean: bool) -> bool:
    """Return whether the row at `index` holds the rounded sums or means of the rows above."""
    row, above = numbers.iloc[index].dropna(), numbers.iloc[:index]
    if index < 2 or not row.any():
        return False
    is_sum = np.isclose(row, above[row.index].sum(), rtol=0.01) & (row != above[row.index].max())
    is_mean = np.isclose(row, above[row.index].mean(), rtol=0.01)
    return bool(is_sum.any() or (may_be_mean and is_mean.all()))


def refuse_sums(numbers: pd.DataFrame) -> None:
    """Raise if a row, whatever its label, is a sum of the rows above that is unlikely by chance."""
    columns = [numbers[name].to_numpy() for name in numbers.columns[:MAX_SUMMED_COLUMNS]]
    term_counts = [_find_sums(column) for column in columns]
    for index in sorted(set().union(*term_counts)):
        row = np.array([column[index] for column in columns])
        counts = np.array([by_index.get(index, 0) for by_index in term_counts])[~np.isnan(row)]
        required_count = 2 if np.nanmax(row) > MAX_CHANCE_SUM else 3
        is_in_every_column = len(counts) > 1 and counts.min() >= required_count
        is_last_and_long = index == len(numbers) - 1 and counts.max() == MAX_TERM_COUNT
        if is_in_every_column or is_last_and_long:
            _refuse_row(numbers.index[index], "a total")


def _find_sums(column: np.ndarray) -> dict[int, int]:
    """Map each index that holds the sum of all values above it to its number of plausible terms.

    Those are the positive, smaller values among the `MAX_TERM_COUNT` directly above. The third
    step of an evenly rising column, as in 10, 20, 30, has none.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        residuals = np.nancumsum(column[:-1])
        residuals -= column[1:]
        is_sum = np.abs(residuals, out=residuals) < 1e-9 * column[1:]
    indices = np.flatnonzero(is_sum) + 1
    term_counts = {}
    for index in indices[(column[indices - 1] > 0) & (column[indices - 1] < column[indices])]:
        terms = column[max(0, index - MAX_TERM_COUNT) : index]
        terms = terms[(terms > 0) & (terms < column[index])]
        is_progression = len(terms) == 2 and np.isclose(terms[1], 2 * terms[0])
        term_counts[int(index)] = 0 if is_progression else len(terms)
    return term_counts


def _refuse_row(number: int, description: str) -> NoReturn:
    raise ValueError(
        f"row {number} seems to be {description}; delete it, or give read_table "
        f"skip_rows=[{number}]. If it is data, move it, or give read_table allow_totals=True"
    )
