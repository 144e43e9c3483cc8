"""Give each column of a text table its heading."""

import numpy as np
import pandas as pd

from coursework.tables.cells import select_numbers
from coursework.tables.header import Header
from coursework.tables.sample import Sample


def choose_headings(sample: Sample, header: Header) -> list[str]:
    """Return a heading for each column: the caller's, the schema's, the file's, or else ""."""
    schema = sample.schema
    if schema.header_row and not header.cells:
        raise ValueError(f"header_row={schema.header_row} is blank")
    columns = sample.get_columns(header.first_data_row)
    has_rows = bool(columns[0])
    while len(columns) > max(1, len(schema.names)) and not any(columns[-1]):
        columns.pop()  # a separator ends each row
    names = list(schema.names) or _infer_names(sample, header, columns)

    if has_rows and header.is_ambiguous and (names or not schema.columns):
        number = header.first_data_row - 1
        raise ValueError(
            f"row {number} could be a header, a title or data; delete a title or name the "
            f"columns, or give read_table header_row={number}, skip_rows=[{number}] or names=[…]"
        )
    if names and len(names) != len(columns):
        raise ValueError(f"there are {len(columns)} columns, but {len(names)} names")
    _require_titles_only(sample, header, is_named=bool(names or header.cells))

    headings = names or header.cells
    width = len(header.cells) or sample.width
    return headings + [""] * (width - len(headings))


def _infer_names(sample: Sample, header: Header, columns: list[tuple[str, ...]]) -> list[str]:
    """Return the schema's names for columns that the file does not name, or [] if none apply."""
    schema = sample.schema
    if schema.renames:
        return []
    if not header.cells and len(columns) == len(schema.order):
        return list(schema.order)
    names = schema.order_by_cardinality
    if len(columns) == len(names) > schema.count_matches(header.cells):
        cardinalities = [len(set(column)) for column in columns]
        if len(set(cardinalities)) == len(names):
            return [names[sorted(cardinalities).index(count)] for count in cardinalities]
    return []


def _require_titles_only(sample: Sample, header: Header, is_named: bool) -> None:
    """Raise if a row above the table, of another width, could be a header or data."""
    for number, cells in sample.rows.items():
        if number >= header.first_data_row - bool(header.cells):
            return
        is_narrow = bool(sample.numeric_indices) and 2 * len(cells) < sample.width
        is_title = is_named or is_narrow or cells[0].startswith(("#", "%"))
        if not is_title or select_numbers(cells) == cells:
            raise ValueError(
                f"row {number} has {len(cells)} values, but the rows below have {sample.width}; "
                "name every column, and put quotes around values that hold the separator. "
                f"Or give read_table names=[…], or skip_rows=[{number}] if the row is a title"
            )


def name_unnamed_columns(headings: list[str], cells: pd.DataFrame, has_header: bool) -> list[str]:
    """Name the columns without a heading `column1`, … by position, unless they hold no data."""
    headings = list(headings)
    for index, heading in enumerate(headings):
        if heading or cells[index].isna().all():
            continue
        is_first = index < 2 and not any(headings[:index])  # a Markdown row starts with a separator
        if not (is_first and has_header and _is_row_index(cells[index])):
            name = f"column{index + 1}"
            headings[index] = f"{name}_unnamed" if name in headings else name
    return headings


def _is_row_index(column: pd.Series) -> bool:
    """Return whether `column` holds row names, or row numbers of which a few may be absent."""
    if column.hasnans or not column.is_unique:
        return False
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.isna().all():
        return not column.str.match(r"\s*[-+−]?\d").all()  # dates are data
    return bool(numbers.isin(np.arange(2 * len(column) + 1)).all())
