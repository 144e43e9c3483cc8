"""Finding the sheets that the teacher has typed in, by their columns and whatever their names."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from coursework.errors import UserError
from coursework.grading.sheets.overrides import OVERRIDE_COLUMNS
from coursework.grading.sheets.spreadsheets import (
    TEXT_SUFFIXES,
    WORKBOOK_SUFFIXES,
    Row,
    Table,
    UnreadableSheetError,
    find_rows,
    read_tables,
)

KEY = re.compile(r"k[0-9a-f]{10}-[0-9a-f]{10}", re.IGNORECASE)
SHEET_SUFFIXES = TEXT_SUFFIXES | WORKBOOK_SUFFIXES
GENERATED_NAMES = {"gradebook.csv", "index.html", "similarity.html", "seed.txt"}
GENERATED_NAMES |= {"earlier", "feedback", "questions", "upload"}
HIDDEN_PREFIXES = ".", "~$"  # the second is Excel's lock file
OVERRIDE_HEADER = set(OVERRIDE_COLUMNS) - {"comment"}


@dataclass
class TypedSheets:
    mark_rows: list[Row] = field(default_factory=list)
    override_rows: list[Row] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_typed_sheets(output_directory: Path, excluded_path: Path | None = None) -> TypedSheets:
    """Read every sheet in `output_directory`, with a warning for each file that does not count."""
    sheets = TypedSheets()
    for path in sorted(output_directory.iterdir()):
        if path.name in GENERATED_NAMES or path.name.startswith(HIDDEN_PREFIXES):
            continue
        if excluded_path and path.resolve() == excluded_path.resolve():
            continue
        if path.is_dir():  # it may hold students' files, which must never set a mark
            nested = [file for file in path.rglob("*") if file.suffix.lower() in SHEET_SUFFIXES]
            sheets.warnings += [f"Ignored {file}: it is in a subdirectory." for file in nested]
            continue
        try:
            _read_sheet(path, sheets)
        except UnreadableSheetError as error:
            sheets.warnings.append(f"Ignored {path}: {error}.")
    return sheets


def _read_sheet(path: Path, sheets: TypedSheets) -> None:
    if path.suffix.lower() not in SHEET_SUFFIXES:
        raise UnreadableSheetError("it is not a CSV file, or an Excel or OpenDocument workbook")
    has_header = [_read_table(path, table, sheets) for table in read_tables(path)]
    if not any(has_header):
        raise UnreadableSheetError(
            "it has neither the columns `key` and `mark`, nor `student`, `notebook`, `item` and "
            "`mark`"
        )


def _read_table(path: Path, table: Table, sheets: TypedSheets) -> bool:
    """Add the rows of `table` to `sheets`. Return whether it has a known header."""
    if (rows := find_rows(path, table, {"key", "mark"})) is not None:
        sheets.mark_rows += [row for row in rows if _has_key(row)]
    elif (rows := find_rows(path, table, OVERRIDE_HEADER)) is not None:
        for row in rows:
            if row.has_extra_cells:
                raise UserError(f"{row.location} has more cells than the header. Quote its commas")
        sheets.override_rows += rows
    elif any(KEY.search(cell) for cells in table for cell in cells):
        raise UserError(f"{path} has keys, but no header row with `mark` and `key`. Restore it")
    return rows is not None


def _has_key(row: Row) -> bool:
    """Raise a UserError if a typed mark would be lost. Notes and totals have no key."""
    if KEY.search(row["mark"] + row["comment"]):
        raise UserError(f"{row.location}: its cells have shifted, or a quote is not closed")
    if KEY.fullmatch(row["key"]):
        return True
    has_shifted_key = any(map(KEY.search, row.values.values()))
    if has_shifted_key or (row["question"] and (row["mark"] or row["comment"])):
        raise UserError(f"{row.location} has no key under `key`. Restore it")
    return False
