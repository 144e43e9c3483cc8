"""Distinguish the header from the titles and comments above it and the data below it."""

import re
from typing import NamedTuple

from coursework.tables.prose import may_be_prose
from coursework.tables.row_kinds import RowKind, classify_row
from coursework.tables.sample import EMPTY_ROW, Sample, is_blank

MAX_PREAMBLE_ROWS = 30
SYMBOL = re.compile(r"[b-z]|[^\W\d]+(\d|[_(\[]\S+)")  # x, x1, unit_cost, t(s)
ALIGNMENT = re.compile(r"\w(\t|  )\s*\w")


class Header(NamedTuple):
    """The result of the search for a header. `cells` is empty if the file has none."""

    cells: list[str]
    first_data_row: int
    is_ambiguous: bool = False  # the row above `first_data_row` could be a title or data instead


def find_header(sample: Sample) -> Header:
    """Return the row that the caller chose, or that names the expected columns, or looks best."""
    schema = sample.schema
    if schema.header_row:
        return Header(_align_cells(sample, schema.header_row), schema.header_row + 1)

    top_rows = {*list(sample.rows)[:MAX_PREAMBLE_ROWS], *sample.full_rows[:MAX_PREAMBLE_ROWS]}
    top_rows |= {n for n, cells in sample.comments.items() if len(cells) == sample.width}
    rows = {number: _align_cells(sample, number) for number in sorted(top_rows)}

    def score_names(number: int) -> tuple[int, bool, bool]:
        is_full = len(rows[number]) == sample.width
        return schema.count_matches(rows[number]), is_full, not may_be_prose(sample, number)

    best = max(rows, key=score_names)
    if 2 * schema.count_matches(rows[best]) > len(schema.columns):  # a title may name a few
        return Header(rows[best], best + 1)
    full_rows = {n: row for n, row in rows.items() if len(row) == sample.width and n in sample.rows}
    return _infer_header(sample, full_rows)


def _infer_header(sample: Sample, rows: dict[int, list[str]]) -> Header:
    """Choose among the `rows` that lie above the first row of data."""
    kinds = _classify_preamble(sample, rows)
    candidates = [number for number, kind in kinds.items() if kind is not RowKind.DATA]
    if sample.schema.names:  # the caller has said that an unclear row is data
        candidates = [number for number in candidates if kinds[number] is not RowKind.UNKNOWN]
    if not candidates:
        return _find_commented_header(sample, sample.full_rows[0])

    def score_row(number: int) -> tuple[int, ...]:
        is_interrupted = any(number < n < max(kinds) and n not in rows for n in sample.rows)
        return (
            kinds[number] is RowKind.HEADER,
            not is_interrupted,
            sum(map(bool, rows[number])),
            not _precedes_empty_row(sample, number),
            not may_be_prose(sample, number),
        )

    # The first of equals wins, so a row of units stays below the header, where it is reported.
    best = max(candidates, key=score_row)
    is_settled = sample.schema.names or sample.schema.count_matches(rows[best])
    return Header(rows[best], best + 1, not is_settled and kinds[best] is not RowKind.HEADER)


def _find_commented_header(sample: Sample, first_data_row: int) -> Header:
    """Return the header among the last comments above the data that have a cell for each column."""
    numbers = [n for n, cells in sample.comments.items() if n < first_data_row and any(cells)]
    candidates: list[tuple[int, RowKind]] = []
    for number in reversed(numbers):
        cells = sample.comments[number]
        is_full = len(cells) == sample.width and (len(cells) > 1 or " " not in cells[0])
        is_title = not is_full or (candidates and may_be_prose(sample, number))
        kind = RowKind.TITLE if is_title else classify_row(sample, number, cells)
        if kind is RowKind.DATA and not sample.numeric_indices:
            first_data_row = number  # a text that starts with "# "
        elif kind in (RowKind.HEADER, RowKind.UNKNOWN) and not sample.schema.names:
            candidates.append((number, kind))
        elif not is_blank("".join(cells)):
            break
    if not candidates:
        return Header([], first_data_row)
    number, kind = candidates[-1]  # of several, the lower ones may hold units
    is_clear = len(candidates) == 1 and kind is RowKind.HEADER and _has_names(sample, number)
    return Header(sample.comments[number], number + 1, not is_clear)


def _has_names(sample: Sample, number: int) -> bool:
    """Return whether a comment holds names, since any remark may have a word for each column."""
    line = sample.lines[number - 1]
    is_split_at_spaces = sample.width == 1 or sample.dialect.separator == " "
    is_delimited = ALIGNMENT.search(line) if is_split_at_spaces else ", " not in line
    decimal_counts = {len(cell.partition(".")[2]) for cell in sample.rows[sample.middle_row]}
    is_from_savetxt = number == 1 and len(decimal_counts) == 1
    has_symbol = any(map(SYMBOL.fullmatch, sample.comments[number]))
    return bool(is_delimited or is_from_savetxt or has_symbol) and not may_be_prose(sample, number)


def _classify_preamble(sample: Sample, rows: dict[int, list[str]]) -> dict[int, RowKind]:
    """Classify `rows` from the top, until one is reached that no header can follow."""
    kinds: dict[int, RowKind] = {}
    filled_count = sum(map(any, sample.lower_columns))
    for number, cells in rows.items():
        kind = kinds[number] = classify_row(sample, number, cells)
        is_sparse = 2 * sum(map(bool, cells)) <= filled_count
        may_be_title = kind is RowKind.TITLE or is_sparse or _precedes_empty_row(sample, number)
        if not may_be_title and (kind is RowKind.DATA or not sample.numeric_indices):
            break
    return kinds


def _precedes_empty_row(sample: Sample, number: int) -> bool:
    is_double_spaced = sample.middle_row - 1 not in sample.rows
    return not is_double_spaced and bool(EMPTY_ROW.fullmatch(sample.raw_rows.get(number + 1, "")))


def _align_cells(sample: Sample, number: int) -> list[str]:
    """Return a row's cells, adjusted for trailing separators and for R's unnamed row names."""
    cells = sample.get_cells(number)
    width = sample.width
    covers_data = not any(map(any, sample.lower_columns[len(cells) :]))
    if len(cells) > 1 and covers_data and not any(cells[width:]):
        return (cells + [""] * width)[:width]

    row_names = sample.lower_columns[0]
    if len(cells) == width - 1 > 1 and len(set(row_names)) == len(row_names):
        middle_index = len(sample.full_rows) // 2
        are_counted = row_names[0] in (str(middle_index), str(middle_index + 1))
        is_r_dialect = re.search('["\t;]', sample.lines[number - 1])
        are_named = is_r_dialect and 0 not in sample.numeric_indices
        if (are_counted or are_named) and not sample.pads_separator(sample.raw_rows[number]):
            return ["", *cells]
    return cells
