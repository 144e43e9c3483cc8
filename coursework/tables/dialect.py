"""Detect the separator and the quoting of a text file."""

from contextlib import suppress
from typing import TextIO

from coursework.tables.header import Header, find_header
from coursework.tables.sample import EmptySampleError, Sample
from coursework.tables.schema import TableSchema
from coursework.tables.splitting import (
    BLOCK_SIZE,
    COMMENT,
    Dialect,
    QuoteError,
    read_lines,
    split_rows,
)

MIN_SAMPLE_LINES = 8


def detect_dialect(file: TextIO, schema: TableSchema, separators: str) -> tuple[Sample, Header]:
    """Return the sample and header of the best of `separators`. An earlier one wins a tie."""
    lines = _read_first_lines(file)
    present = [separator for separator in separators if any(separator in line for line in lines)]
    if "\t" in present and " " not in present:
        present.append(" ")  # columns may be aligned with runs of tabs
    candidates = []
    for separator in dict.fromkeys([separators[0], *present]):
        has_literal_quotes = separator == "\t" and _has_literal_quotes(file, lines)
        dialect = Dialect(separator, None if has_literal_quotes else '"')
        with suppress(EmptySampleError):
            sample = Sample(lines, dialect, schema)
            candidates.append((sample, find_header(sample)))
    if not candidates:
        where = f" from header_row={schema.header_row} on" if schema.header_row else ""
        raise ValueError(f"the file is empty{where}, apart from any comments")
    return max(candidates, key=lambda candidate: _score_split(*candidate))


def _read_first_lines(file: TextIO) -> list[str]:
    """Return about `BLOCK_SIZE` characters of lines, not counting comments."""
    lines, size, line_count = [], 0, 0
    for line in read_lines(file):
        lines.append(line)
        if line.strip() and not COMMENT.match(line):
            size += len(line)
            line_count += 1
        if size > BLOCK_SIZE and line_count > MIN_SAMPLE_LINES:
            break
    return lines


def _score_split(sample: Sample, header: Header) -> tuple[int, bool, int]:
    """Score how evenly the lines are split, and then how many columns of numbers appear."""
    footer_row = max(5, len(sample.raw_rows))
    evenness = sum(
        1 + sample.raw_rows[number].count("\n") if len(cells) == sample.width else -1
        for number, cells in sample.rows.items()
        if header.first_data_row <= number < footer_row
    )
    numeric_count = len(sample.numeric_indices)
    is_all_numeric = numeric_count == sample.width
    # Spaces occur in any title or text, so they need more evidence than other separators.
    if sample.dialect.separator != " ":
        evenness = max(1, evenness + (header.first_data_row - 1 in sample.full_rows))
    elif "  " not in sample.lines[sample.middle_row - 1]:
        numeric_count = 0
    return evenness if sample.width > 1 else 0, is_all_numeric, numeric_count


def _has_literal_quotes(file: TextIO, first_lines: list[str]) -> bool:
    """Return whether a tab-separated file was written without quoting, as texts often are."""
    tab_counts = {line.count("\t") for line in first_lines if line.strip()}
    if not any(tab_counts) or all('"' in line for line in first_lines):
        return False
    if not any('"' in line for line in read_lines(file)):
        return False
    try:
        multiline_count = sum("\n" in row for row in split_rows(read_lines(file), Dialect("\t")))
    except QuoteError:
        return True
    if multiline_count and len(tab_counts) == 1:
        raise ValueError("quotation marks enclose lines that look like rows; save the file as CSV")
    return False
