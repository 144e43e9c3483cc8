"""Regrades: marks that the teacher sets in `overrides.csv`, for any task or question."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from coursework.assignment import Assignment
from coursework.checking.result import CheckResult, Status
from coursework.course import Course, Match
from coursework.errors import UserError
from coursework.files import create_file
from coursework.grading.attempts import Attempt
from coursework.grading.download.submissions import Problem
from coursework.grading.scoring import AnswerScore, Override, TaskScore, score_notebook
from coursework.grading.sheets.spreadsheets import Row, parse_mark, serialise_csv
from coursework.notebook import Node

OVERRIDE_COLUMNS = ["student", "notebook", "item", "mark", "comment"]


def create_overrides_sheet(output_directory: Path) -> Path | None:
    """Return the path of the empty sheet, or None if it existed."""
    path = output_directory / "overrides.csv"
    return path if create_file(path, serialise_csv(OVERRIDE_COLUMNS, [])) else None


def apply_overrides(attempts: list[Attempt], rows: list[Row], course: Course) -> list[str]:
    """Set `override` on the items that `rows` name. Return a warning for each row that names none.

    A mark for a notebook of which the student has no readable copy adds a blank one to `attempts`.
    Raise a UserError if a mark is out of range, or two rows give one item different marks.
    """
    students = {
        name: attempt.student
        for attempt in attempts
        for name in (attempt.student, *attempt.submission.owner.aliases)
    }
    submitted = set(filter(None, (attempt.marked_assignment for attempt in attempts)))
    unread_students = {attempt.student for attempt in attempts if attempt.problem}
    warnings = []
    for row in sorted(rows, key=lambda row: not row["mark"]):  # a comment may be for a blank copy
        try:
            student = students[_find_name(row, "student", students)]
            own = [attempt for attempt in attempts if attempt.student == student]
            # An unreadable file may be any notebook.
            others = {*submitted, *course.assignments} if student in unread_students else submitted
            assignment = _find_assignment(row, own, others)
            if all(attempt.marked_assignment is not assignment for attempt in own):
                _find_name(row, "item", [item.name for item in assignment.items])
                own.append(_add_blank_copy(attempts, own, assignment))
            for score in _find_item_scores(row, own, assignment):
                score.override = _build_override(row, score)
        except LookupError as error:
            warnings.append(f"Not applied: {row.location}: {error}")
    return warnings


def _find_assignment(row: Row, own_attempts: list[Attempt], others: set[Assignment]) -> Assignment:
    """Only a row with a mark may name one of `others`, of which the student has no copy."""
    candidates = set(filter(None, (attempt.marked_assignment for attempt in own_attempts)))
    if row["mark"]:
        candidates |= others
    by_id = {assignment.id: assignment for assignment in candidates}
    return by_id[_find_name(row, "notebook", by_id)]


def _add_blank_copy(
    attempts: list[Attempt], own_attempts: list[Attempt], assignment: Assignment
) -> Attempt:
    """In `attempts`, it replaces an attempt of the student's that may be for `assignment`."""
    ids = "", assignment.id
    unread = [each for each in own_attempts if each.problem and each.score.assignment_id in ids]
    if unread:
        attempts.remove(unread[0])
        submission, problem = unread[0].submission, unread[0].problem
    else:
        submission = replace(own_attempts[0].submission, file="", notebook=None)
        problem = Problem.NO_NOTEBOOK.value
    match = Match(assignment, assignment.items)
    results = {name: CheckResult(name, Status.NOT_RUN) for name in assignment.task_names}
    score = score_notebook(match, Node(cells=[], metadata={}), results)
    score.flags.append(problem)
    attempts.append(Attempt(submission, match, score, overridden_problem=problem))
    return attempts[-1]


def _find_item_scores(
    row: Row, attempts: list[Attempt], assignment: Assignment
) -> list[TaskScore | AnswerScore]:
    scores = [
        item_score
        for attempt in attempts
        if attempt.marked_assignment is assignment
        for item_score in attempt.score.item_scores
    ]
    name = _find_name(row, "item", [score.item.name for score in scores])
    return [score for score in scores if score.item.name == name]


def _find_name(row: Row, column: str, candidates: Iterable[str]) -> str:
    """Return the candidate that `row[column]` means, or raise a LookupError that says why not."""
    typed, names = row[column], sorted(set(candidates))
    if typed in names:
        return typed
    matches = [name for name in names if _normalise_name(name) == _normalise_name(typed)]
    if len(matches) == 1:
        return matches[0]
    containing = [name for name in names if typed and typed.casefold() in name.casefold()]
    similar = matches or containing[:3] or difflib.get_close_matches(typed, names)
    hint = f" Did you mean {' or '.join(map(repr, similar))}?" if similar else ""
    raise LookupError(f"{column} {typed!r} matches no submission.{hint}")


def _normalise_name(name: str) -> str:
    """A spreadsheet may write 007 as 7 or 7.0, and the gradebook protects it with a `'`."""
    words = " ".join(unicodedata.normalize("NFKC", name).removeprefix("'").casefold().split())
    number = re.fullmatch(r"0*(\d+)(\.0+)?", words)
    return number[1] if number else words


def _build_override(row: Row, score: TaskScore | AnswerScore) -> Override:
    """A row with an empty mark only adds its comment."""
    mark, item = parse_mark(row["mark"]), score.item
    if row["mark"] and (mark is None or mark > item.points):
        raise UserError(
            f"{row.location}: the mark for {item.name} must be a number from 0 to "
            f"{item.points:g}, not {row['mark']!r}"
        )
    if (previous := score.override) is None:
        return Override(mark, row["comment"], row.location)
    if None not in (mark, previous.mark) and mark != previous.mark:
        raise UserError(
            f"{previous.location} and {row.location} give {row['student']} different marks for "
            f"{item.name}. Delete one"
        )
    comment = "\n\n".join(dict.fromkeys(filter(None, [previous.comment, row["comment"]])))
    return Override(previous.mark if mark is None else mark, comment, row.location)
