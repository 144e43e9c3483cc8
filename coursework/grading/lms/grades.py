"""Adding up each student's notebooks into one grade for a learning-management system."""

from collections import Counter
from dataclasses import dataclass

from coursework.assignment import Assignment
from coursework.course import Course
from coursework.grading.attempts import Attempt
from coursework.grading.download.submissions import Submission
from coursework.grading.download.tree import Owner
from coursework.grading.grouping import group_by
from coursework.grading.scoring import compute_full_marks, round_mark


@dataclass(frozen=True)
class StudentGrade:
    """One student's total over all notebooks."""

    submissions: list[Submission]  # those that count
    marks: float
    maximum: float  # with the marks of notebooks that were not handed in
    feedback_html: str
    withheld_reason: str = ""  # why the student gets no grade yet

    @property
    def student(self) -> str:
        return self.owner.student

    @property
    def owner(self) -> Owner:
        """All of a student's submissions have the same platform, name and id."""
        return self.submissions[0].owner


def find_set_assignments(attempts: list[Attempt], course: Course) -> list[Assignment]:
    """Return those that at least half of the students handed in or, with `--only`, that any did.

    One student's wrong notebook must not raise everyone's maximum.
    """
    marked = [attempt for attempt in attempts if not attempt.problem]
    counts = Counter(filter(None, (attempt.marked_assignment for attempt in marked)))
    minimum_count = 1 if course.is_restricted else len({each.student for each in marked}) / 2
    return [assignment for assignment, count in counts.items() if count >= minimum_count]


def build_student_grades(
    attempts: list[Attempt], assignments: list[Assignment], feedback_pages: dict[str, bytes]
) -> list[StudentGrade]:
    attempts_by_student = group_by(attempts, lambda attempt: attempt.student)
    full_marks = {each.id: compute_full_marks(each.items) for each in assignments}
    return [
        _build_grade(own_attempts, full_marks, feedback_pages[student].decode())
        for student, own_attempts in attempts_by_student.items()
    ]


def _build_grade(attempts: list[Attempt], full_marks: dict[str, float], page: str) -> StudentGrade:
    marked = [attempt for attempt in attempts if not attempt.problem]
    own_full_marks = {attempt.score.assignment_id: attempt.score.out_of for attempt in marked}
    return StudentGrade(
        submissions=[attempt.submission for attempt in marked or attempts],
        marks=round_mark(sum(attempt.score.marks for attempt in marked)),
        maximum=round_mark(sum((full_marks | own_full_marks).values())),
        feedback_html=page,
        withheld_reason=_find_withheld_reason(attempts, set(full_marks)),
    )


def _find_withheld_reason(attempts: list[Attempt], assignment_ids: set[str]) -> str:
    marked_ids = {attempt.score.assignment_id for attempt in attempts if not attempt.problem}
    if extra_ids := marked_ids - assignment_ids:
        return (
            f"most students did not hand in notebook {', '.join(sorted(extra_ids))}. "
            "Name the notebooks that you set with --only"
        )
    for attempt in attempts:
        if attempt.problem and (marked_ids != assignment_ids or not marked_ids):
            return f"{attempt.submission.file}: {attempt.problem}"
        if attempt.may_have_misplaced_answers:
            return "an answer is blank, but may be elsewhere. Type its mark, even if that is 0"
    if unmarked_count := sum(attempt.unmarked_count for attempt in attempts):
        return f"written answers still to mark: {unmarked_count}"
    return ""
