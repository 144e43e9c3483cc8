"""Giving written answers their typed marks, and listing new answers in a new sheet."""

import json
from collections import defaultdict
from pathlib import Path

from coursework.files import create_file, find_unused_path
from coursework.grading.attempts import Attempt
from coursework.grading.grouping import group_by
from coursework.grading.pages.similarity import DATA_URL
from coursework.grading.scoring import AnswerScore, EarlierAnswer
from coursework.grading.sheets.answer_keys import compute_keys, compute_student_owners
from coursework.grading.sheets.spreadsheets import Row, parse_mark, serialise_csv
from coursework.grading.storage import write_json
from coursework.notebook import Node

SHEET_COLUMNS = "student notebook question out_of mark comment key answer earlier".split()
MAX_ANSWER_CELL_LENGTH = 1000
MAX_CELL_LENGTH = 30_000  # Excel's limit is 32,767


class AnswerHistory:
    """The cells of each version of each student's answers, by owner and key."""

    def __init__(self, path: Path) -> None:
        self.path, self.is_changed = path, False
        self.versions: dict[str, dict[str, list[Node]]] = {}
        try:
            self.versions = json.loads(path.read_bytes(), object_hook=Node)
        except FileNotFoundError:
            pass
        except ValueError:  # no mark depends on it
            path.rename(find_unused_path(path.with_suffix(".damaged")))

    def add(self, owner: str, score: AnswerScore) -> None:
        versions = self.versions.setdefault(owner, {})
        if score.key not in versions:
            cells = [cell for cell in score.answer.cells if cell.source.strip()]
            versions[score.key] = [Node(cell, metadata={}, outputs=[]) for cell in cells]
            self.is_changed = True

    def save(self) -> None:
        if self.is_changed:
            write_json(self.path, self.versions)


def apply_typed_marks(
    attempts: list[Attempt], rows: list[Row], output_directory: Path
) -> list[str]:
    """Set each answer's key, mark, comment and earlier versions. Return warnings."""
    typed_marks = _TypedMarks(rows, AnswerHistory(output_directory / "earlier" / "answers.json"))
    answers = [(attempt, score) for attempt in attempts for score in attempt.score.answers]
    for attempt, score in answers:
        typed_marks.set_mark(attempt, score)
    for attempt, score in answers:
        typed_marks.set_earlier_answers(attempt, score)
    typed_marks.history.save()
    unused = [
        row for row in rows if row["mark"] and row["key"].lower() not in typed_marks.used_keys
    ]
    unmarked_locations = {score.location for _, score in answers if score.mark is None}
    rejected = [row for row in rows if row["mark"] and row.location in unmarked_locations]
    rows_by_problem = {
        "fit no submission": unused,
        "are invalid, or on which two sheets disagree": rejected,
    }
    return [
        f"Typed marks that {problem}: {len(found)}, first in {found[0].location}."
        for problem, found in rows_by_problem.items()
        if found
    ]


class _TypedMarks:
    def __init__(self, rows: list[Row], history: AnswerHistory) -> None:
        self.history = history
        self.rows_by_key = group_by(rows, lambda row: row["key"].lower())
        self.keys_by_owner = group_by(self.rows_by_key, lambda key: key.partition("-")[0])
        self.current_keys: dict[tuple[str, str], set[str]] = defaultdict(set)  # by student, item
        self.used_keys: set[str] = set()

    def set_mark(self, attempt: Attempt, score: AnswerScore) -> None:
        keys = compute_keys(attempt, score)
        score.key = keys[-1]
        self.used_keys.update(keys)
        self.current_keys[attempt.student, score.item.name].update(keys)
        row_groups = [self.rows_by_key[key] for key in keys if key in self.rows_by_key]
        marked_groups = [rows for rows in row_groups if _get_typed_marks(rows)]
        if row_groups:
            _set_mark(score, (marked_groups or row_groups)[0], attempt.score.flags)

    def set_earlier_answers(self, attempt: Attempt, score: AnswerScore) -> None:
        if not score.item.points:
            return
        owners = compute_student_owners(attempt, score)
        self.history.add(owners[-1], score)
        versions: dict[str, list[Node]] = {}
        for owner in owners:
            for key in self.keys_by_owner.get(owner, []):
                text = self.rows_by_key[key][0]["answer"]
                versions[key] = [Node(cell_type="markdown", source=text)]
            versions |= self.history.versions.get(owner, {})
        current_keys = self.current_keys[attempt.student, score.item.name]
        for key, cells in versions.items():
            rows = self.rows_by_key.get(key, [])
            marks, comment = _get_typed_marks(rows), _join_comments(rows)
            if (marks or comment) and key not in current_keys:
                self.used_keys.add(key)
                score.earlier_answers.append(EarlierAnswer(cells, " and ".join(marks), comment))


def _set_mark(score: AnswerScore, rows: list[Row], flags: list[str]) -> None:
    marked_rows = [row for row in rows if row["mark"]]
    score.location, score.comment = (marked_rows or rows)[0].location, _join_comments(rows)
    if not marked_rows:
        return
    mark, *others = {parse_mark(row["mark"]) for row in marked_rows}
    if not others and mark is not None and mark <= score.item.points:
        score.typed_mark = mark
    elif score.mark is None:  # an override settles it
        typed = " and ".join(f"{row['mark']} ({row.location})" for row in marked_rows)
        flags.append(
            f"check the mark for {score.item.name}: {typed} is not one number from 0 to "
            f"{score.item.points:g}"
        )


def _get_typed_marks(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(row["mark"] for row in rows if row["mark"]))


def _join_comments(rows: list[Row]) -> str:
    return "\n\n".join(dict.fromkeys(row["comment"] for row in rows if row["comment"]))


def write_new_sheet(attempts: list[Attempt], output_directory: Path) -> Path | None:
    """List the answers that no sheet has in a new one, so that the teacher's are never changed."""
    groups = defaultdict(list)
    for attempt in attempts:
        for score in attempt.score.answers:
            if score.item.points and not score.location:
                is_blank = not score.answer.text
                position = attempt.score.assignment_id, score.item.name, is_blank
                groups[position, score.key].append((attempt, score))
    if not groups:
        return None
    path, rows = find_unused_path(output_directory / "written-marks.csv"), []
    for number, group_key in enumerate(sorted(groups, key=lambda key: key[0]), 2):
        rows.append(_build_row(groups[group_key]))
        for _, score in groups[group_key]:
            score.location = Row(path.name, number, {}).location
    create_file(path, serialise_csv(SHEET_COLUMNS, rows))
    return path


def _build_row(group: list[tuple[Attempt, AnswerScore]]) -> dict[str, object]:
    attempt, score = group[0]
    students = dict.fromkeys(member.student for member, _ in group)
    earlier = [
        f"({each.mark or 'no mark'}) {_summarise_cells(each.cells)}"
        for _, member_score in group
        for each in member_score.earlier_answers
    ]
    return {
        "student": "; ".join(students)[:MAX_CELL_LENGTH],
        "notebook": attempt.score.assignment_id,
        "question": score.item.name,
        "out_of": score.item.points,
        "key": score.key,
        "answer": _summarise_cells(score.answer.cells),
        "earlier": " ".join(dict.fromkeys(earlier))[:MAX_CELL_LENGTH],
    }


def _summarise_cells(cells: list[Node]) -> str:
    text = " ".join(word for cell in cells for word in DATA_URL.sub("…", cell.source).split())
    if len(text) > MAX_ANSWER_CELL_LENGTH:
        return f"{text[:MAX_ANSWER_CELL_LENGTH]}… (continued on the question's page)"
    return text
