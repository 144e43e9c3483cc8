"""Reading a Moodle grading worksheet or a Canvas gradebook."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

from coursework.errors import UserError
from coursework.grading.download.tree import Platform
from coursework.grading.sheets.spreadsheets import parse_mark, read_text

MAX_SHEET_MEGABYTES = 50
MAX_HEADER_ROW = 20
SEPARATORS = ",;\t|:"
MOODLE_IDENTIFIER = re.compile(r"\D+\d+")
MOODLE_REQUIRED_HEADINGS = ["Identifier", "Grade", "Maximum grade", "Last modified (grade)"]
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL)
CANVAS_ID_HEADINGS = [
    "Student",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
]
KNOWN_HEADINGS = [
    *MOODLE_REQUIRED_HEADINGS,
    *CANVAS_ID_HEADINGS,
    "Full name",
    "Group",
    "Grade can be changed",
]

Row = list[str]


@dataclass(frozen=True)
class SheetStudent:
    """A student's row.

    Attributes:
        names: The cells that may hold a name, an e-mail address or a student number.
        groups: The cells that may hold the name of the student's Moodle group.
    """

    platform_id: str
    label: str
    cells: Row
    names: list[str]
    groups: list[str] = field(default_factory=list)
    is_locked: bool = False


@dataclass(frozen=True)
class LmsSheet:
    """The teacher's sheet. `upload_columns` are the indices of the columns to upload."""

    path: Path
    platform: Platform
    header: Row
    students: list[SheetStudent]
    grade_column: int
    maximum: float
    upload_columns: list[int]


def read_lms_sheet(path: Path, column_title: str | None = None) -> LmsSheet:
    """Return the sheet at `path`. `column_title` selects one of a gradebook's assignments."""
    try:
        sheet = _parse_sheet(path, column_title)
        _check_students(sheet.students)
    except (UserError, csv.Error) as error:
        raise UserError(f"--lms-sheet {path}: {error}") from None
    return sheet


def _parse_sheet(path: Path, column_title: str | None) -> LmsSheet:
    if path.stat().st_size > MAX_SHEET_MEGABYTES * 10**6:
        raise UserError(f"the file is larger than {MAX_SHEET_MEGABYTES} MB")
    text = read_text(path)
    csv.field_size_limit(MAX_SHEET_MEGABYTES * 10**6)  # A cell may hold a whole typed submission.
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        rows = [row for row in reader if "".join(row).strip()]
        for index, row in enumerate(rows[:MAX_HEADER_ROW]):
            header = list(map(_normalise_heading, row))
            body = [other for other in rows[index + 1 :] if other != row]
            if {"Student", "ID"} <= set(header):
                return _parse_gradebook(path, *_align_rows(header, body), column_title)
            if {"Identifier", "Grade"} <= set(header) or _find_maximum_column(header, body):
                if column_title:
                    raise UserError("a Moodle worksheet has one grade column. Omit --lms-column")
                return _parse_worksheet(path, *_align_rows(header, body))
    raise UserError(
        "expected the CSV file of a Moodle grading worksheet (Identifier, Grade, Maximum grade) "
        "or of a Canvas gradebook (Student, ID, Section)"
    )


def _normalise_heading(heading: str) -> str:
    """Restore the spelling of a known heading, since the importers compare headings exactly."""
    known = (known for known in KNOWN_HEADINGS if _fold(known) == _fold(heading))
    return next(known, heading.strip())


def _fold(text: str) -> str:
    return " ".join(text.split()).casefold()


def _align_rows(header: Row, rows: list[Row]) -> tuple[Row, list[Row]]:
    """Return rows of equal length, without the empty columns that a spreadsheet may add."""
    for row in rows:
        has_extra_cells = "".join(row[len(header) :]).strip()
        # A row with one cell is a note. In any other, a missing cell shifts the columns.
        lacks_cells = len(row) > 1 and "".join(header[len(row) :])
        if has_extra_cells or lacks_cells:
            raise UserError(
                f"the row of {row[0]!r} has {len(row)} cells, and the header {len(header)}"
            )
    padded = [row + [""] * len(header[len(row) :]) for row in [header, *rows]]
    columns = [index for index in range(len(header)) if any(row[index].strip() for row in padded)]
    header, *rows = ([row[index] for index in columns] for row in padded)
    for heading in KNOWN_HEADINGS:
        if header.count(heading) > 1:
            raise UserError(f"two columns have the heading {heading!r}. Remove one")
    return header, rows


def _check_students(students: list[SheetStudent]) -> None:
    if not students:
        raise UserError("no row has a student's id")
    seen_ids = set()
    for student in students:
        if student.platform_id in seen_ids:
            raise UserError(f"two rows have the id {student.platform_id}. Remove one")
        seen_ids.add(student.platform_id)


def _find_maximum_column(header: Row, rows: list[Row]) -> int | None:
    """Return the index of `Maximum grade` in a worksheet whose headings are translated.

    It has one number throughout, two or three columns before `Last modified (submission)`.
    """
    rows = [row for row in rows if MOODLE_IDENTIFIER.fullmatch(row[0].strip())]
    if any(len(row) != len(header) for row in rows):
        return None
    for index in reversed(range(2, len(header))):
        values = {parse_mark(row[index]) for row in rows}
        precedes_date = re.search("[(（]", "".join(header[index + 2 : index + 4]))
        if precedes_date and len(values) == 1 and all(values):
            return index
    return None


def _parse_worksheet(path: Path, header: Row, rows: list[Row]) -> LmsSheet:
    is_english = {"Identifier", "Grade"} <= set(header)
    if is_english:
        for heading in MOODLE_REQUIRED_HEADINGS:
            if heading not in header:
                raise UserError(
                    f"there is no column {heading!r}. Download the worksheet again, "
                    "from an assignment that is graded in points"
                )
        id_column, grade_column = header.index("Identifier"), header.index("Grade")
        maximum_column = header.index("Maximum grade")
    else:
        maximum_column = _find_maximum_column(header, rows) or 0
        id_column, grade_column = 0, maximum_column - 1
    rows = [row for row in rows if MOODLE_IDENTIFIER.fullmatch(row[id_column].strip())]
    maxima = {_parse_maximum(row[maximum_column], header[maximum_column]) for row in rows}
    if len(maxima) > 1:
        raise UserError(f"the column {header[maximum_column]!r} has several values")
    students = [
        _parse_participant(header, row)
        if is_english
        else _parse_translated_participant(row, grade_column)
        for row in rows
    ]
    columns = list(range(len(header)))
    maximum = max(maxima, default=0)
    return LmsSheet(path, Platform.MOODLE, header, students, grade_column, maximum, columns)


def _parse_participant(header: Row, row: Row) -> SheetStudent:
    cells = {heading: cell.strip() for heading, cell in zip(header, row, strict=True)}
    identifier, name = cells["Identifier"], cells.get("Full name")
    # The site decides which identity columns there are, such as e-mail address and ID number.
    other_names = [cell.strip() for cell in row[: header.index("Grade")]]
    return SheetStudent(
        platform_id=re.sub(r"\D", "", identifier),
        label=f"{name} ({identifier})" if name else identifier,
        cells=row,
        names=[identifier, name, *other_names] if name else [],
        groups=[cells["Group"]] if "Group" in cells else [],
        is_locked=_fold(cells.get("Grade can be changed", "")) == "no",
    )


def _parse_translated_participant(row: Row, grade_column: int) -> SheetStudent:
    names = [cell.strip() for cell in row[:grade_column]]
    label = f"{names[1]} ({names[0]})" if len(names) > 2 else names[0]
    return SheetStudent(re.sub(r"\D", "", names[0]), label, row, names, groups=names[2:])


def _parse_gradebook(path: Path, header: Row, rows: list[Row], title: str | None) -> LmsSheet:
    if "Section" not in header:
        raise UserError("there is no column 'Section'. Export the gradebook again")
    name_column, id_column = header.index("Student"), header.index("ID")
    id_columns = [header.index(heading) for heading in CANVAS_ID_HEADINGS if heading in header]
    grade_column = _select_assignment_column(header, title)
    maxima = [row[grade_column] for row in rows if "points possible" in _fold(row[name_column])]
    if not maxima:
        raise UserError("there is no row 'Points Possible'. Export the gradebook again")
    students = [
        SheetStudent(
            platform_id=row[id_column].strip(),
            label=f"{row[name_column].strip()} ({row[id_column].strip()})",
            cells=row,
            names=[row[index].strip() for index in id_columns if index != id_column],
        )
        for row in rows
        if row[id_column].strip()
    ]
    for student in students:
        if not student.platform_id.isdecimal():
            raise UserError(f"the ID of {student.label} is not an integer")
    maximum = _parse_maximum(maxima[0], header[grade_column])
    # Other assignments' columns would revert every grade that was changed since the export.
    columns = [*id_columns, grade_column]
    return LmsSheet(path, Platform.CANVAS, header, students, grade_column, maximum, columns)


def _select_assignment_column(header: Row, title: str | None) -> int:
    """Return the index of the column `<title> (<id>)`. `title` may omit the id."""
    titles = {
        index: match["title"]
        for index, heading in enumerate(header)
        if (match := CANVAS_ASSIGNMENT.fullmatch(heading))
    }
    matches = list(titles)
    if title:
        matches = [
            index
            for index, heading in enumerate(header)
            if _fold(title) in (_fold(heading), _fold(titles.get(index, heading)))
            and heading not in CANVAS_ID_HEADINGS
        ]
    if len(matches) == 1:
        return matches[0]
    if not titles:
        raise UserError("no column is an assignment's. Create the assignment, and export again")
    choices = ", ".join(repr(header[index]) for index in matches or titles)
    cause = f"{len(matches)} assignments match {title!r}" if title else "it has several assignments"
    raise UserError(f"{cause}. Set --lms-column to one of {choices}")


def _parse_maximum(text: str, heading: str) -> float:
    if not (maximum := parse_mark(text)):
        raise UserError(f"the maximum in column {heading!r} is {text!r}, not a positive number")
    return maximum
