"""`gradebook.csv`: a row for each student and assignment."""

from pathlib import Path

from coursework.grading.attempts import Attempt
from coursework.grading.sheets.spreadsheets import serialise_csv
from coursework.grading.storage import back_up_file, write_file

MAX_SETTING_LENGTH = 200


def write_gradebook(attempts: list[Attempt], output_directory: Path) -> Path | None:
    """If another gradebook is replaced, return the path of its backup: it may have been edited."""
    rows = list(map(_build_row, attempts))
    by_assignment = sorted(rows, key=lambda row: str(row["notebook"]))
    columns = dict.fromkeys(column for row in by_assignment for column in row)
    path, content = output_directory / "gradebook.csv", serialise_csv(list(columns), rows)
    backup_path = back_up_file(path) if path.exists() and path.read_bytes() != content else None
    write_file(path, content)
    return backup_path


def _build_row(attempt: Attempt) -> dict[str, object]:
    score, signature = attempt.score, attempt.submission.signature
    row: dict[str, object] = {
        "student": attempt.student,
        "notebook": score.assignment_id,
        "passed": score.passed_count,
        "marks": score.marks,
        "flags": "; ".join(score.flags),
        "out_of": score.out_of,
        "task_marks": score.task_marks,
        "written_marks": score.written_marks,
        "unmarked": attempt.unmarked_count,
        "name": signature.name[:MAX_SETTING_LENGTH],
        "student_number": signature.student_number[:MAX_SETTING_LENGTH],
        "file": attempt.submission.file,
        "late": attempt.lateness,
    }
    for task in score.tasks:
        row[_get_column(task.item.name, row)] = task.mark
    for answer in score.answers:
        if answer.item.points:
            row[_get_column(answer.item.name, row)] = "" if answer.is_unmarked else answer.mark or 0
    return row


def _get_column(item_name: str, row: dict[str, object]) -> str:
    """An item may have the name of a fixed column, such as `marks`."""
    return f"item {item_name}" if item_name in row else item_name
