"""A student's attempts at an assignment, and the choice of the one that counts."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from coursework.assignment import Assignment
from coursework.checking.result import CheckResult
from coursework.course import Course, Match
from coursework.errors import UserError
from coursework.grading.download.submissions import Submission
from coursework.grading.grouping import group_by
from coursework.grading.scoring import (
    NotebookScore,
    compute_full_marks,
    remove_copied_tasks,
    score_notebook,
)
from coursework.notebook import Node

UNKNOWN_NOTEBOOK = "not a copy of a known assignment (see --from)"


@dataclass(eq=False)
class Attempt:
    submission: Submission
    match: Match | None
    score: NotebookScore = field(default_factory=NotebookScore)
    problem: str = ""  # why it cannot be marked
    overridden_problem: str = ""  # why it has only the marks that the teacher has set
    # The student's other attempts, which differ from this one and are not known to be older.
    alternatives: list["Attempt"] = field(default_factory=list)

    @property
    def student(self) -> str:
        return self.submission.student

    @property
    def marked_assignment(self) -> Assignment | None:
        return self.match.assignment if self.match and not self.problem else None

    @property
    def versions(self) -> list["Attempt"]:
        return [self, *self.alternatives]

    @property
    def lateness(self) -> str:
        return {True: "yes", False: "no", None: ""}[self.submission.owner.is_late]

    @cached_property
    def pdfs(self) -> dict[str, bytes]:
        """The student's PDFs that can be read, by path in the download."""
        contents = {}
        for file in self.submission.other_files:
            if file.name.lower().endswith(".pdf"):
                with suppress(UserError):
                    contents[file.name] = file.read_bytes()
        return contents

    @property
    def unmarked_keys(self) -> set[str]:
        """An alternative's answers count too, since their marks decide which attempt is best."""
        answers = [answer for each in self.versions for answer in each.score.answers]
        return {answer.key for answer in answers if answer.is_unmarked}

    @property
    def unmarked_count(self) -> int:
        return len(self.unmarked_keys)

    @property
    def may_have_misplaced_answers(self) -> bool:
        """Whether a blank without a typed mark may be answered in other text, or in a PDF."""
        scores = [score for score in self.score.answers if score.item.points]
        blanks = [score for score in scores if not score.answer.text]
        if all(score.mark is not None for score in blanks):
            return False
        return bool(self.score.other_text or (len(blanks) == len(scores) and self.pdfs))


def create_attempt(submission: Submission, course: Course) -> Attempt:
    """Return the attempt with no marks yet."""
    if submission.notebook and (match := course.identify(submission.notebook)):
        score = NotebookScore(match.assignment.id, compute_full_marks(match.items))
        attempt = Attempt(submission, match, score, match.problem)
    else:
        attempt = Attempt(
            submission, None, problem=submission.describe_problem() or UNKNOWN_NOTEBOOK
        )
    if attempt.problem:
        attempt.score.flags.append(attempt.problem)
    return attempt


def score_attempts(
    attempts: list[Attempt],
    check_jobs: Callable[[list[tuple[Match, Node]]], list[dict[str, CheckResult]]],
) -> None:
    """Set the score of each attempt that can be marked, from the results of `check_jobs`."""
    jobs = {
        attempt: (attempt.match, attempt.submission.notebook)
        for attempt in attempts
        if attempt.match and attempt.submission.notebook and not attempt.problem
    }
    results = check_jobs(
        [(remove_copied_tasks(match, notebook), notebook) for match, notebook in jobs.values()]
    )
    for attempt, check_results in zip(jobs, results, strict=True):
        attempt.score = score_notebook(*jobs[attempt], check_results)


def drop_superseded_attempts(attempts: list[Attempt]) -> list[Attempt]:
    """Drop duplicates, and each dated attempt that has a later one which can be marked."""
    remaining = []
    for group in _group_attempts(attempts):
        current = _select_current_attempts([each for each in group if not each.problem])
        remaining += [each for each in group if each.problem or each in current]
    return remaining


def _select_current_attempts(attempts: list[Attempt]) -> list[Attempt]:
    """Of equal copies, return the one with the most outputs."""
    if len(attempts) < 2:
        return attempts
    times = {attempt: attempt.submission.owner.submitted_at for attempt in attempts}
    latest = max(filter(None, times.values()), default=None)
    current = [attempt for attempt in attempts if times[attempt] in (None, latest)]
    return [
        max(copies, key=_count_outputs) for copies in group_by(current, _serialise_work).values()
    ]


def _serialise_work(attempt: Attempt) -> str:
    """Return what the student wrote, without outputs and metadata, which change on every run."""
    cells = attempt.submission.cells
    return json.dumps(
        [(cell.cell_type, cell.source, cell.get("attachments") or {}) for cell in cells]
    )


def _count_outputs(attempt: Attempt) -> int:
    return sum(len(cell.get("outputs") or []) for cell in attempt.submission.cells)


def select_best_attempts(attempts: list[Attempt]) -> list[Attempt]:
    """Return the attempt with the most marks for each student and assignment, with its flags."""
    selected = []
    for group in _group_attempts(attempts):
        best, *others = sorted(group, key=_rank_attempt, reverse=True)
        if best.may_have_misplaced_answers:
            best.score.flags.append("a blank answer may be elsewhere: see the question's page")
        for other in others:
            _add_other_attempt(best, other)
        selected.append(best)
    _flag_equal_signatures(selected)
    return selected


def _group_attempts(attempts: list[Attempt]) -> list[list[Attempt]]:
    groups = group_by(attempts, lambda attempt: (attempt.student, attempt.score.assignment_id))
    return [groups[key] for key in sorted(groups)]


def _rank_attempt(attempt: Attempt) -> tuple[bool, float, int]:
    answer_count = sum(bool(each.answer.text) for each in attempt.score.answers)
    return not attempt.problem, attempt.score.marks, answer_count


def _add_other_attempt(best: Attempt, other: Attempt) -> None:
    file = other.submission.file
    if other.problem:
        best.score.flags.append(f"second copy: {file}, {other.problem}")
    else:
        best.alternatives.append(other)
        description = f"second copy: {file} differs, and has {other.score.marks:g} marks"
        best.score.flags.append(", ".join([description, *other.score.flags]))


def _flag_equal_signatures(attempts: list[Attempt]) -> None:
    """One student's two loose files may have been taken for two students."""
    groups = group_by(attempts, lambda each: (_get_signature(each), each.score.assignment_id))
    for (signature, _), group in groups.items():
        if signature and len(group) > 1:
            for attempt in group:
                flag = f"second copy? {len(group)} rows are signed {signature[:50]}"
                attempt.score.flags.append(flag)


def _get_signature(attempt: Attempt) -> str:
    return attempt.submission.signature.student_number or attempt.submission.signature.name
