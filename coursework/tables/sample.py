"""The first rows of a text file, from which its dialect, header and column types are inferred."""

import re
from statistics import mode

from coursework.tables.cells import select_numbers, select_words
from coursework.tables.schema import TableSchema
from coursework.tables.splitting import CELL_SEPARATOR, COMMENT, Dialect, split_cells, split_rows

MAX_SAMPLE_ROWS = 500
EMPTY_ROW = re.compile(r"[\s\x1a,;]*")  # \s includes CELL_SEPARATOR; \x1a ends a DOS file
HORIZONTAL_RULE = re.compile(r"\s*(?:[-=_+:|]\s*){2,}|```\w*\s*")  # or a Markdown fence
UNSPACED_COMMENT = re.compile(r"[#%]+[^\W\d]")


class EmptySampleError(ValueError):
    """The file has no rows other than blank ones and comments."""


def is_blank(row: str) -> bool:
    return bool(EMPTY_ROW.fullmatch(row) or HORIZONTAL_RULE.fullmatch(row))


class Sample:
    """The first rows of a file, as one dialect splits them. Rows are numbered from 1.

    Attributes:
        lines: The lines before splitting.
        raw_rows: Every row as `split_rows` yields it.
        rows: The cells of each row that is not blank, a comment, or ignored by the caller.
        comments: The cells of each comment.
        width: The most common number of cells in a row.
        full_rows: The numbers of the rows that have `width` cells.
        middle_row: The number of the middle one of those, which is taken to be typical data.
        lower_columns: Each column's cells from that row on.
        numeric_indices: The indices of the columns that hold mostly numbers there.
    """

    def __init__(self, lines: list[str], dialect: Dialect, schema: TableSchema) -> None:
        self.lines = lines
        self.dialect = dialect
        self.schema = schema
        self.raw_rows: dict[int, str] = {}
        self.rows: dict[int, list[str]] = {}
        self.comments: dict[int, list[str]] = {}
        for number, row in enumerate(split_rows(lines, dialect, strict=False), 1):
            is_ignored = number in schema.skip_rows or number < (schema.header_row or 1)
            self._add_row(number, "" if is_ignored else row)
            if len(self.rows) == MAX_SAMPLE_ROWS:
                break
        if not self.rows:
            raise EmptySampleError

        self.width = mode([len(row) for row in self.rows.values() if len(row) > 1] or [1])
        self.full_rows = [number for number, row in self.rows.items() if len(row) == self.width]
        self.middle_row = self.full_rows[len(self.full_rows) // 2]
        self.lower_columns = self.get_columns(self.middle_row)
        self.numeric_indices = [
            index
            for index, column in enumerate(self.lower_columns)
            if len(select_numbers(column)) > len(select_words(column, schema.missing))
        ]

    def get_cells(self, number: int) -> list[str]:
        """Return the cells of a row or comment, or [] if it is blank or not in the sample."""
        return self.comments.get(number) or self.rows.get(number, [])

    def get_rows(self, first_row: int) -> list[list[str]]:
        """Return the cells of the full rows whose number is at least `first_row`."""
        return [self.rows[number] for number in self.full_rows if number >= first_row]

    def get_columns(self, first_row: int) -> list[tuple[str, ...]]:
        return list(zip(*self.get_rows(first_row), strict=True)) or [()] * self.width

    def pads_separator(self, row: str) -> bool:
        """Return whether a space follows a separator in `row`, as in prose, but not in the data."""
        padded = CELL_SEPARATOR + " "
        return padded in row and padded not in self.raw_rows[self.middle_row]

    def _add_row(self, number: int, row: str) -> None:
        self.raw_rows[number] = row
        if is_blank(row):
            return
        marker = COMMENT.match(row)
        cells = split_cells(row)
        is_spaced = self.dialect.separator == " "
        if is_spaced and marker:
            self.comments[number] = cells[1:]
        elif is_spaced and UNSPACED_COMMENT.match(row) and not select_numbers(cells):
            self.comments[number] = cells
        elif marker and (cells[0] != marker[0].strip() or len(cells) == 1):  # unlike "#,name"
            # `np.savetxt` writes a header as "# x,y". "# of rooms" and "% change" are names.
            self.comments[number] = [re.sub("^# (?!of )", "", cells[0]), *cells[1:]]
        else:
            self.rows[number] = cells
