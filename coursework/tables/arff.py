"""Read Weka's ARFF format: a list of attributes, then delimited rows.

`scipy.io.arff` rejects string attributes and non-ASCII values, and reports no row numbers.
"""

import re
from collections.abc import Iterator
from typing import TextIO

import pandas as pd

from coursework.tables.cells import NUMBER
from coursework.tables.columns import NumberFormat, convert_column, normalise_text
from coursework.tables.schema import Table, TableSchema
from coursework.tables.splitting import Dialect, read_lines, split_cells, split_rows

ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('.*?(?<!\\)'|".*?"|[^\s{]+)\s*(.*)""")
NUMERIC_TYPES = ("numeric", "real", "integer")


def is_arff(file: TextIO) -> bool:
    """Return whether the first line that is not a comment declares a relation."""
    lines = (line.strip().lower() for line in read_lines(file))
    first_line = next((line for line in lines if line and not line.startswith("%")), "")
    return first_line.split()[:1] == ["@relation"]


def read_arff(file: TextIO, schema: TableSchema) -> Table:
    """Read the columns of `schema`. Nominal attributes are text, unless they are all numbers."""
    stripped = enumerate(map(str.strip, read_lines(file)), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _read_attributes(lines)
    rows = {
        number: _split_row(number, line, len(attributes))
        for number, line in lines
        if number not in schema.skip_rows
    }
    if not rows:
        raise ValueError("the table is empty: no rows follow @data")
    if schema.names and len(schema.names) != len(attributes):
        raise ValueError(f"there are {len(attributes)} columns, but {len(schema.names)} names")

    headings = list(schema.names) or [name for name, _ in attributes]
    indices = schema.locate_columns(headings)
    cells = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
    columns = {}
    for name, index in indices.items():
        column = cells[index].mask(cells[index] == "?").rename(name)
        is_numeric = attributes[index][1] or all(map(NUMBER.fullmatch, column.dropna()))
        if schema.columns or is_numeric:
            columns[name] = convert_column(column, schema, NumberFormat())
        else:
            columns[name] = normalise_text(column)
    return Table(pd.DataFrame(columns), {name: headings[i] for name, i in indices.items()})


def _read_attributes(lines: Iterator[tuple[int, str]]) -> list[tuple[str, bool]]:
    """Consume `lines` up to @data. Return each attribute's name, and whether it is numeric."""
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := ATTRIBUTE.match(line):
            name, kind = match[1].strip("'\""), match[2].lower()
            if kind.startswith("relational"):
                raise ValueError(f"row {number}: relational ARFF attributes are not supported")
            attributes.append((name, kind.startswith(NUMERIC_TYPES)))
    return attributes


def _split_row(number: int, line: str, width: int) -> list[str]:
    """Split a row at commas, or else at tabs or spaces. Its first quotation mark is its quote."""
    if line.startswith("{"):
        raise ValueError(f"row {number}: sparse ARFF is not supported; save the file as CSV")
    opening = re.search(r"""(?:^|[,\s])(['"])""", line)
    quote = opening[1] if opening else None
    line = re.sub(r"(?<!\\)\\[nrt]", " ", line)  # the csv module would unescape \n to n
    line = re.sub(r"""\s%[^'"]*$""", "", line)  # a trailing comment
    for separator in ", ":
        row = next(split_rows([line], Dialect(separator, quote, "\\"), strict=False))
        cells = split_cells(row)
        if len(cells) >= width and not any(cells[width:]):
            return cells[:width]
    raise ValueError(f"row {number} does not have {width} values, one for each @attribute")
