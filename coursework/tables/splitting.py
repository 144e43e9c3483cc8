"""Split text into rows and cells.

A row is one string with `CELL_SEPARATOR` between its unquoted cells. For a million rows that is
much faster to validate, and to pass to pandas, than a list of cells would be.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import TextIO

CELL_SEPARATOR = "\x1f"  # ASCII's unit separator
BYTE_ORDER_MARK = "\ufeff"
BLOCK_SIZE = 100_000  # characters
COMMENT = re.compile(r"\s*(?:[#%]+|//)(?=\s|$)")


@dataclass(frozen=True)
class Dialect:
    separator: str  # " " stands for any run of whitespace
    quote: str | None = '"'  # None if quotation marks are ordinary characters
    escape: str | None = None


class QuoteError(ValueError):
    """A row has a stray or unclosed quotation mark."""


@contextmanager
def allow_long_cells() -> Iterator[None]:
    """Lift the csv module's process-wide limit on a cell's length, and restore it on exit."""
    previous_limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)


def read_lines(file: TextIO) -> Iterator[str]:
    """Iterate over the lines of `file` from its start, without line ends."""
    return chain.from_iterable(_read_blocks(file))


def _read_blocks(file: TextIO) -> Iterator[list[str]]:
    file.seek(0)
    line_count = 0
    while block := file.read(BLOCK_SIZE) + file.readline():
        if "\0" in block:
            line_number = line_count + block.count("\n", 0, block.index("\0")) + 1
            raise ValueError(f"line {line_number} holds zero bytes; the file is damaged")
        # Concatenated files have a byte-order mark each.
        block = block.replace(BYTE_ORDER_MARK, "").replace(CELL_SEPARATOR, " ")
        lines = block.removesuffix("\n").split("\n")
        line_count += len(lines)
        yield lines


def split_rows(lines: Iterable[str], dialect: Dialect, strict: bool = True) -> Iterator[str]:
    """Yield each row. If `strict`, a stray or unclosed quotation mark raises `QuoteError`."""
    separator, quote = dialect.separator, dialect.quote
    lines = iter(lines)
    feed = _LineFeed(lines, dialect)
    reader = csv.reader(
        feed,
        delimiter=separator,
        quotechar=quote or '"',
        escapechar=dialect.escape,
        skipinitialspace=True,
        strict=strict,
    )
    for number, line in enumerate(lines, 1):  # counts rows, since `feed` takes their other lines
        if quote and quote in line and not (COMMENT.match(line) and line.count(quote) % 2):
            feed.first_line = line
            try:
                yield CELL_SEPARATOR.join(next(reader))
            except csv.Error:
                raise QuoteError(f"row {number} has a stray or unclosed quotation mark") from None
        elif separator == " ":
            yield CELL_SEPARATOR.join(line.split())
        else:
            yield line.replace(separator, CELL_SEPARATOR)


def split_cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split(CELL_SEPARATOR)]


class _LineFeed:
    """Gives `csv.reader` the first line of a row, and further `lines` while a quote is open."""

    def __init__(self, lines: Iterator[str], dialect: Dialect) -> None:
        self.lines = lines
        self.dialect = dialect
        self.first_line = ""

    def __iter__(self) -> "_LineFeed":
        return self

    def __next__(self) -> str:
        is_continuation = not self.first_line
        line = next(self.lines) if is_continuation else self.first_line
        self.first_line = ""
        if self.dialect.separator == " " and self.dialect.quote:
            line = _normalise_whitespace(line, self.dialect.quote, is_continuation)
        return line + "\n"


def _normalise_whitespace(line: str, quote: str, starts_in_quotes: bool) -> str:
    """Outside quotes, replace tabs with spaces and remove trailing whitespace."""
    parts = line.split(quote)
    for index in range(1 if starts_in_quotes else 0, len(parts), 2):
        parts[index] = parts[index].replace("\t", " ")
        if index == len(parts) - 1:
            parts[index] = parts[index].rstrip()
    return quote.join(parts)
