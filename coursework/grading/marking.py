"""`coursework mark`: from a class's submissions to its gradebook, sheets and pages."""

import contextlib
import gc
import re
import secrets
from collections.abc import Iterator
from pathlib import Path

from coursework.bundled import NOTEBOOKS
from coursework.course import Course
from coursework.grading.attempts import (
    Attempt,
    create_attempt,
    drop_superseded_attempts,
    score_attempts,
    select_best_attempts,
)
from coursework.grading.cache import CACHE_DIRECTORY, JsonCache, compute_checks_key
from coursework.grading.class_wide import remove_class_wide_findings
from coursework.grading.download.submissions import find_submissions
from coursework.grading.lms.grades import build_student_grades, find_set_assignments
from coursework.grading.lms.sheet import LmsSheet, read_lms_sheet
from coursework.grading.lms.upload import write_upload
from coursework.grading.pages.writer import PageWriter
from coursework.grading.run_record import RunRecord
from coursework.grading.sheets.gradebook import write_gradebook
from coursework.grading.sheets.overrides import apply_overrides, create_overrides_sheet
from coursework.grading.sheets.typed_sheets import TypedSheets, read_typed_sheets
from coursework.grading.sheets.written_marks import apply_typed_marks, write_new_sheet
from coursework.grading.storage import back_up_file, write_file
from coursework.grading.verdicts import check_submissions

SEED = re.compile(rb"[0-9a-f]{16}")


@contextlib.contextmanager
def _collect_garbage_rarely() -> Iterator[None]:
    """The notebooks live to the end, and scanning them repeatedly takes a third of a rerun."""
    thresholds = gc.get_threshold()
    gc.set_threshold(5_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collect_garbage_rarely()
def mark_submissions(
    submissions: Path,
    output_directory: Path,
    course: Course,
    *,
    confined: bool = True,
    lms_sheet: Path | None = None,
    lms_column: str | None = None,
) -> None:
    """Mark the directory, zip or notebook `submissions`, and print a summary.

    With `lms_sheet`, also write the files to upload. No sheet in `output_directory` is changed.
    """
    input_paths = [submissions, *filter(None, [lms_sheet])]
    seed_text = _read_seed(seed_path := output_directory / "seed.txt")
    seed = int.from_bytes(seed_text)
    checks_keys = [compute_checks_key(assignment, seed) for assignment in course.assignments]
    record = RunRecord(input_paths, output_directory, course, [confined, lms_column, checks_keys])
    if summary := record.load_summary():
        print("Nothing has changed since the last run.", summary, sep="\n")
        return
    sheet = read_lms_sheet(lms_sheet, lms_column) if lms_sheet else None
    attempts = _find_attempts(submissions, output_directory, course)
    _store_seed(seed_path, seed_text)
    read_typed_sheets(output_directory, lms_sheet)  # refuse a broken sheet before the checks run
    cache_directory = output_directory / CACHE_DIRECTORY / "verdicts"
    private_paths = [*input_paths, output_directory]
    score_attempts(
        attempts,
        lambda jobs: check_submissions(jobs, seed, cache_directory, confined, private_paths),
    )
    typed_sheets = read_typed_sheets(output_directory, lms_sheet)
    attempts, warnings = _apply_typed_sheets(attempts, typed_sheets, course, output_directory)
    _write_sheets(attempts, output_directory, record)
    feedback_pages = _write_pages(attempts, output_directory, warnings)
    lines = _summarise_run(attempts, warnings, output_directory)
    if sheet:
        lines += _write_upload(sheet, attempts, course, feedback_pages, output_directory / "upload")
    print(summary := "\n".join(lines))
    record.save_summary(summary)


def _find_attempts(root: Path, output_directory: Path, course: Course) -> list[Attempt]:
    stems = [path.stem for path in [*NOTEBOOKS, *(each.path for each in course.assignments)]]
    submissions = find_submissions(root, output_directory, stems)
    return drop_superseded_attempts([create_attempt(each, course) for each in submissions])


def _read_seed(path: Path) -> bytes:
    """Draw a seed if need be. Nobody knows the inputs beforehand, yet each run has the same."""
    match = SEED.search(path.read_bytes()) if path.exists() else None
    return match[0] if match else secrets.token_hex(8).encode()


def _store_seed(path: Path, seed_text: bytes) -> None:
    if path.exists():
        if seed_text in path.read_bytes():
            return
        print(f"{path} is damaged, and is kept as {back_up_file(path)}. A new seed replaces it.")
    write_file(path, seed_text)


def _apply_typed_sheets(
    attempts: list[Attempt], sheets: TypedSheets, course: Course, output_directory: Path
) -> tuple[list[Attempt], list[str]]:
    """Return the attempts that count, and warnings."""
    warnings = [
        *sheets.warnings,
        *apply_overrides(attempts, sheets.override_rows, course),
        *apply_typed_marks(attempts, sheets.mark_rows, output_directory),
        *remove_class_wide_findings(attempts),
    ]
    return select_best_attempts(attempts), warnings


def _write_sheets(attempts: list[Attempt], output_directory: Path, record: RunRecord) -> None:
    if overrides_path := create_overrides_sheet(output_directory):
        record.add_new_sheet(overrides_path)
    if backup_path := write_gradebook(attempts, output_directory):
        print(
            f"The gradebook has changed, and the last one is kept as {backup_path}. "
            "To set a mark yourself, use overrides.csv."
        )
    versions = [version for attempt in attempts for version in attempt.versions]
    if sheet_path := write_new_sheet(versions, output_directory):
        record.add_new_sheet(sheet_path)
        print(f"To mark written answers, type in {sheet_path} and run this again.")


def _write_pages(
    attempts: list[Attempt], output_directory: Path, warnings: list[str]
) -> dict[str, bytes]:
    """Return the feedback pages by student. `warnings` may be extended."""
    cache = JsonCache(output_directory / CACHE_DIRECTORY / "pages.json")
    writer = PageWriter(attempts, output_directory, cache)
    feedback_pages = writer.write_feedback_pages()
    writer.write_teacher_pages(warnings)
    writer.remove_stale_pages()
    cache.save()
    return feedback_pages


def _write_upload(
    sheet: LmsSheet,
    attempts: list[Attempt],
    course: Course,
    feedback_pages: dict[str, bytes],
    upload_directory: Path,
) -> list[str]:
    assignments = find_set_assignments(attempts, course)
    grades = build_student_grades(attempts, assignments, feedback_pages)
    ids = ", ".join(sorted(assignment.id for assignment in assignments)) or "none"
    lines = write_upload(sheet, grades, upload_directory)
    return [f"Wrote {upload_directory}. Notebooks in the grade: {ids}.", *lines]


def _summarise_run(
    attempts: list[Attempt], warnings: list[str], output_directory: Path
) -> list[str]:
    lines = []
    if len(attempts) == 1:
        score = attempts[0].score
        lines += [task.result.headline for task in score.tasks]
        lines += [*score.flags, f"{score.marks:g} of {score.out_of:g} marks."]
    flagged_count = sum(bool(attempt.score.flags) for attempt in attempts)
    unmarked_count = len({key for attempt in attempts for key in attempt.unmarked_keys})
    return [
        *lines,
        *warnings,
        f"Flagged: {flagged_count} of {len(attempts)}. "
        f"Written answers still to mark: {unmarked_count}.",
        f"Wrote {output_directory / 'gradebook.csv'}. Open {output_directory / 'index.html'}",
    ]
