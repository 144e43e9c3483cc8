"""Read a table from delimited text."""

import csv
import warnings
from collections.abc import Collection
from itertools import chain
from typing import TextIO

import pandas as pd

from coursework.tables.cells import detect_decimal_mark, select_numbers, select_words
from coursework.tables.columns import InvalidValueError, NumberFormat, convert_column
from coursework.tables.dialect import detect_dialect
from coursework.tables.header import Header
from coursework.tables.naming import choose_headings, name_unnamed_columns
from coursework.tables.rows import ROW_TERMINATOR, DataRows, select_data_rows
from coursework.tables.sample import Sample
from coursework.tables.schema import Table, TableSchema
from coursework.tables.splitting import CELL_SEPARATOR, read_lines, split_rows
from coursework.tables.totals import refuse_footer, refuse_labelled_totals, refuse_sums

SEPARATORS = "\t;|, "


def read_delimited(file: TextIO, schema: TableSchema, separators: str = SEPARATORS) -> Table:
    """Read the columns of `schema` from `file`, whose separator is one of `separators`."""
    sample, header = detect_dialect(file, schema, separators)
    headings = choose_headings(sample, header)
    if schema.columns and all(headings):
        schema.locate_columns(headings)  # report a missing column before any faulty row
    rows = split_rows(read_lines(file), sample.dialect)
    data_rows = select_data_rows(rows, sample, header, len(headings))
    cells, decimal_mark = _parse_cells(data_rows, sample, header, headings)
    data_rows.buffer.close()  # it is as large as the file

    headings = name_unnamed_columns(headings, cells, has_header=bool(header.cells))
    indices = schema.locate_columns(headings)
    is_all_text = all(map(schema.is_text, indices))  # then "Total" is a text like any other
    check_totals = not (schema.allow_totals or is_all_text)
    if check_totals:
        refuse_footer(data_rows)
    if check_totals and sample.numeric_indices:
        refuse_labelled_totals(cells)
    style = NumberFormat(decimal_mark, sample.dialect.separator)
    frame = _convert_columns(cells, indices, schema, style)
    if check_totals:
        refuse_sums(frame.select_dtypes(float))
    used_headings = {name: headings[index] for name, index in indices.items()}
    return Table(frame, used_headings if header.cells else {})


def _parse_cells(
    rows: DataRows, sample: Sample, header: Header, headings: list[str]
) -> tuple[pd.DataFrame, str]:
    """Return each column as numbers if it plainly is, else as text; and the decimal mark."""
    schema = sample.schema
    columns = sample.get_columns(header.first_data_row)[: len(headings)]
    numeric_indices = set(sample.numeric_indices)
    text_indices, number_cells = set(), []
    for index, column in enumerate(columns):
        match = schema.match_heading(headings[index])
        is_declared_text = match is not None and schema.is_text(match.name)
        if is_declared_text or select_words(column, schema.missing):
            text_indices.add(index)
        is_selected = match is not None or not schema.columns
        if is_selected and not is_declared_text and index in numeric_indices:
            number_cells.append(column)
    decimal_mark = detect_decimal_mark(chain.from_iterable(number_cells))

    cells = _run_parser(rows, len(headings), text_indices, decimal_mark, schema.missing)
    non_numeric = set(cells.select_dtypes(exclude="number"))
    if non_numeric - text_indices:  # pandas has converted part of these, and may have lost zeros
        cells = _run_parser(rows, len(headings), non_numeric, decimal_mark, schema.missing)
    if not decimal_mark:
        distinct = [cells[index].dropna().unique() for index in non_numeric - text_indices]
        decimal_mark = detect_decimal_mark(map(str.strip, chain.from_iterable(distinct)))
    for index in list(cells.select_dtypes("integer")):  # one at a time, to limit the peak memory
        cells[index] = cells[index].astype(float)
    return cells, decimal_mark


def _run_parser(
    rows: DataRows, width: int, text_indices: set[int], decimal_mark: str, missing: Collection[str]
) -> pd.DataFrame:
    rows.buffer.seek(0)
    # In a column of text only an empty cell is missing, since NA may be Namibia.
    markers = {index: [""] if index in text_indices else missing for index in range(width)}
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        cells = pd.read_csv(
            rows.buffer,
            sep=CELL_SEPARATOR,
            lineterminator=ROW_TERMINATOR,
            quoting=csv.QUOTE_NONE,
            skipinitialspace=True,
            skip_blank_lines=False,
            header=None,
            dtype=dict.fromkeys(text_indices, object) or None,
            decimal=decimal_mark or "\x01",  # with no known mark, pandas may convert only integers
            na_values=markers if text_indices else missing,
            keep_default_na=False,
        )
    return cells.set_axis(rows.numbers)


def _convert_columns(
    cells: pd.DataFrame, indices: dict[str, int], schema: TableSchema, style: NumberFormat
) -> pd.DataFrame:
    frame = cells[list(indices.values())].set_axis(list(indices), axis=1)
    # Skipping the columns that need no work keeps a table of thousands of columns fast.
    pending = frame if schema.columns else frame.select_dtypes(exclude=float)
    try:
        for name in list(pending):
            frame[name] = convert_column(frame[name], schema, style)
    except InvalidValueError as error:
        raise ValueError(f"{error}; {_advise_on_value(error, cells)}") from None
    return frame


def _advise_on_value(error: InvalidValueError, cells: pd.DataFrame) -> str:
    """Return the arguments of `read_table` that would resolve `error`."""
    number = error.row_number
    if select_numbers([error.value]):
        return f"correct the column, or give read_table text={error.name!r}"
    arguments = f"skip_rows=[{number}], missing={error.value[:40]!r} or text={error.name!r}"
    first_row = cells.iloc[0].dropna().astype(str).str.strip()
    if number == cells.index[0] and not select_numbers(first_row):
        return (
            "delete the row if it holds units or types, or give read_table "
            f"{arguments}. If it is the header, give header_row={number}"
        )
    return f"correct it, or give read_table {arguments}"
