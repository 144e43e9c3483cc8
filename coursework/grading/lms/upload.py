"""Writing the grades and the feedback in the form that Moodle or Canvas imports."""

import csv
import io
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from coursework.errors import UserError
from coursework.grading.download.tree import Platform
from coursework.grading.lms.feedback import create_canvas_entry, create_moodle_entry
from coursework.grading.lms.grades import StudentGrade
from coursework.grading.lms.matching import SheetIndex, is_same_name
from coursework.grading.lms.sheet import LmsSheet, SheetStudent
from coursework.grading.sheets.spreadsheets import parse_mark
from coursework.grading.storage import build_zip, read_json, write_file, write_json

HISTORY_FILE = ".history.json"  # the grades that earlier runs wrote, by column and student id


def write_upload(sheet: LmsSheet, grades: list[StudentGrade], upload_directory: Path) -> list[str]:
    """Write grades.csv and feedback.zip. Return lines on who was left out, and why."""
    grades_path = upload_directory / "grades.csv"
    if grades_path.resolve() == sheet.path.resolve():
        raise UserError(f"--lms-sheet {sheet.path} is the output file. Give the downloaded sheet")
    upload = _Upload(sheet, read_json(upload_directory / HISTORY_FILE))
    index = SheetIndex(sheet)
    matches = {grade.student: index.match_rows(grade.owner) for grade in grades}
    claimants = defaultdict(list)
    for student, (rows, _) in matches.items():
        for row in rows:
            claimants[row.platform_id].append(student)
    for grade in grades:
        rows, mismatch = matches[grade.student]
        rivals = {name for row in rows for name in claimants[row.platform_id]} - {grade.student}
        upload.add_student(grade, rows, mismatch, sorted(rivals))
    for reason, students in upload.withheld_students.items():
        upload.lines.append(f"No grade for {'; '.join(students)}: {reason}")
    if absent := [row.label for row in sheet.students if not claimants[row.platform_id]]:
        upload.lines.append(f"No submission matched, so no grade: {'; '.join(absent)}")
    write_json(upload_directory / HISTORY_FILE, upload.history)
    write_file(grades_path, _serialise_grades(sheet, upload.new_grades))
    write_file(upload_directory / "feedback.zip", build_zip(upload.feedback_files))
    return upload.lines


class _Upload:
    """Collects the grades, feedback files and report lines of one upload."""

    def __init__(self, sheet: LmsSheet, history: dict[str, list[float]]) -> None:
        self.sheet = sheet
        self.history = history
        self.new_grades: dict[str, str] = {}
        self.feedback_files: dict[str, bytes] = {}
        self.lines: list[str] = []
        self.withheld_students: dict[str, list[str]] = defaultdict(list)  # by reason

    def add_student(
        self, grade: StudentGrade, rows: list[SheetStudent], mismatch: str, rivals: list[str]
    ) -> None:
        reason = grade.withheld_reason or ("" if grade.maximum else "the notebook has no marks")
        if rivals:
            reason = f"{', '.join(rivals)} matches the same row. Remove one of the submissions"
        if reason:
            self.withheld_students[reason].append(grade.student)
            return
        value = _scale_marks(grade, self.sheet.maximum)
        for row in rows:
            self._set_grade(row, value)
        if not rows:
            self.lines.append(f"Not matched: {grade.student} (grade {value}): {mismatch}")
        elif self.sheet.platform is Platform.CANVAS:
            self._report_canvas_group(grade, rows[0])
        self._add_feedback(grade, rows)

    def _set_grade(self, row: SheetStudent, value: str) -> None:
        """Replace an existing grade only if an earlier run wrote it."""
        existing = row.cells[self.sheet.grade_column].strip()
        key = f"{self.sheet.header[self.sheet.grade_column]}/{row.platform_id}"
        written = self.history.setdefault(key, [])
        if parse_mark(existing) != float(value):
            if row.is_locked:
                self.lines.append(f"No grade for {row.label}: locked in Moodle (computed {value})")
                return
            if existing and parse_mark(existing) not in written:
                self.lines.append(
                    f"Kept the existing grade {existing} of {row.label}. "
                    f"To replace it with {value}, clear that cell in {self.sheet.path.name}"
                )
                return
            if existing:
                self.lines.append(f"Regraded {row.label}: {existing} becomes {value}")
        self.new_grades[row.platform_id] = value
        if float(value) not in written:
            written.append(float(value))

    def _report_canvas_group(self, grade: StudentGrade, row: SheetStudent) -> None:
        name = grade.owner.platform_name
        if name and not is_same_name(row.names[0], name):
            self.lines.append(
                f"{grade.student} has the id of {row.label}, but another name. "
                "If it is a group, enter the other members' grades in Canvas"
            )

    def _add_feedback(self, grade: StudentGrade, rows: list[SheetStudent]) -> None:
        owner, entry = grade.owner, None
        if self.sheet.platform is Platform.CANVAS:
            entry = create_canvas_entry(grade.submissions, grade.feedback_html)
        elif rows and owner.platform_id:
            entry = create_moodle_entry(owner.platform_name, owner.platform_id, grade.feedback_html)
        elif rows and not owner.platform and not rows[0].groups:
            entry = create_moodle_entry(grade.student, rows[0].platform_id, grade.feedback_html)
        if entry:
            self.feedback_files.update([entry])
        elif rows:
            self.lines.append(
                f"No feedback file for {grade.student}: {self.sheet.platform.value} has no "
                "submitted notebook or id to attach it to. Send the page yourself"
            )


def _scale_marks(grade: StudentGrade, sheet_maximum: float) -> str:
    """Return the grade with a decimal point, which both importers read in every language."""
    maximum = Decimal(str(sheet_maximum))
    value = Decimal(str(grade.marks)) * maximum / Decimal(str(grade.maximum))
    rounded = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return f"{min(rounded, maximum).normalize():f}"


def _serialise_grades(sheet: LmsSheet, new_grades: dict[str, str]) -> bytes:
    rows = [sheet.header]
    for student in sheet.students:
        cells = student.cells.copy()
        if student.platform_id in new_grades:
            cells[sheet.grade_column] = new_grades[student.platform_id]
        elif sheet.platform is Platform.CANVAS:
            continue  # A blank cell would erase a grade that was entered since the export.
        rows.append(cells)
    text = io.StringIO()
    csv.writer(text).writerows([row[index] for index in sheet.upload_columns] for row in rows)
    return text.getvalue().encode()
