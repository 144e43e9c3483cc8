"""The marks of one notebook, whoever submitted it."""

import ast
import re
from dataclasses import dataclass, field
from functools import cache

from coursework.assignment import Assignment
from coursework.checking.result import CheckResult, Status
from coursework.checking.statements import split_statements
from coursework.course import Match
from coursework.grading.answers import Answer, AnswerExtractor, Handout
from coursework.items import Item
from coursework.notebook import (
    Node,
    get_code_sources,
    get_tags,
    is_practice_copy,
)

TOTAL_MARKS = re.compile(r"There are \*\*([\d.]+) marks\*\* in all")
OTHER_POINTS_FLAG = "shows other marks than the teacher's copy (see --from)"
# The code may be right all the same.
STATUSES_TO_REVIEW = Status.IMPORT_FAILS, Status.NOT_EXECUTABLE
WALKTHROUGH_DETAILS = ("This is the walkthrough's own solution. Hand in the practice edition.",)


@dataclass(frozen=True)
class Override:
    mark: float | None
    comment: str
    location: str


@dataclass(frozen=True)
class EarlierAnswer:
    cells: list[Node]
    mark: str  # as typed
    comment: str


@dataclass
class TaskScore:
    item: Item
    result: CheckResult
    override: Override | None = None

    @property
    def automatic_mark(self) -> float:
        return round_mark(self.item.points * self.result.credit)

    @property
    def mark(self) -> float:
        if self.override and self.override.mark is not None:
            return self.override.mark
        return self.automatic_mark


@dataclass
class AnswerScore:
    item: Item
    answer: Answer
    key: str = ""  # equal for the answers that are marked together
    location: str = ""  # the sheet and row that hold its mark
    typed_mark: float | None = None
    comment: str = ""
    earlier_answers: list[EarlierAnswer] = field(default_factory=list)
    override: Override | None = None

    @property
    def mark(self) -> float | None:
        if self.override and self.override.mark is not None:
            return self.override.mark
        return self.typed_mark

    @property
    def is_unmarked(self) -> bool:
        return self.mark is None and bool(self.item.points and self.answer.text)


@dataclass
class NotebookScore:
    assignment_id: str = ""
    out_of: float = 0
    tasks: list[TaskScore] = field(default_factory=list)
    answers: list[AnswerScore] = field(default_factory=list)
    other_text: list[Node] = field(default_factory=list)  # cells that belong to no question
    flags: list[str] = field(default_factory=list)

    @property
    def item_scores(self) -> list[TaskScore | AnswerScore]:
        return [*self.tasks, *self.answers]

    @property
    def passed_count(self) -> int:
        return sum(task.result.passed for task in self.tasks)

    @property
    def task_marks(self) -> float:
        return round_mark(sum(task.mark for task in self.tasks))

    @property
    def written_marks(self) -> float:
        return round_mark(sum(answer.mark or 0 for answer in self.answers))

    @property
    def marks(self) -> float:
        """Optional items make up for marks lost elsewhere, up to `out_of`."""
        return min(round_mark(self.task_marks + self.written_marks), self.out_of)


def round_mark(mark: float) -> float:
    return round(mark, 4)


def compute_full_marks(items: list[Item]) -> float:
    return round_mark(sum(item.points for item in items if not item.is_optional))


def score_notebook(
    match: Match, notebook: Node, check_results: dict[str, CheckResult]
) -> NotebookScore:
    """Return the marks of the tasks, and the written answers, still unmarked.

    `check_results` has the results for `remove_copied_tasks(match, notebook)`.
    """
    score = NotebookScore(match.assignment.id, compute_full_marks(match.items))
    for item in match.items:
        if not item.question:
            copied = CheckResult(item.name, Status.BORROWED, WALKTHROUGH_DETAILS)
            score.tasks.append(TaskScore(item, check_results.get(item.name, copied)))
    extractor = AnswerExtractor(notebook, match.items, get_handout(match.assignment))
    answers, score.other_text = extractor.extract_answers()
    score.answers = [AnswerScore(item, answers[item.name]) for item in extractor.questions]
    score.flags = _find_flags(score, notebook)
    return score


@cache
def get_handout(assignment: Assignment) -> Handout:
    return Handout(assignment)


def is_walkthrough(notebook: Node) -> bool:
    """No practice copy has worked examples, but its stubs keep the `solution` tag."""
    tags = {tag for cell in notebook.cells for tag in get_tags(cell)}
    return "worked" in tags or ("solution" in tags and not is_practice_copy(notebook))


def remove_copied_tasks(match: Match, notebook: Node) -> Match:
    """A handed-in walkthrough's own solutions earn nothing, so they need not run."""
    if not is_walkthrough(notebook):
        return match
    code = _remove_whitespace("".join(get_code_sources(notebook)))
    items = [
        item for item in match.items if _remove_whitespace(_get_solution_body(item)) not in code
    ]
    return Match(match.assignment, items)


def _get_solution_body(item: Item) -> str:
    """Empty for a walkthrough that imported its solutions, all of whose tasks are its own."""
    for node in (statement.node for statement in split_statements(item.source)):
        if isinstance(node, ast.FunctionDef) and node.name == item.name:
            first = node.body[:2][-1] if ast.get_docstring(node) else node.body[0]
            return "\n".join(item.source.splitlines()[first.lineno - 1 : node.end_lineno])
    return item.source


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _find_flags(score: NotebookScore, notebook: Node) -> list[str]:
    flags = []
    borrowed = [task.item.name for task in score.tasks if task.result.status is Status.BORROWED]
    if borrowed:
        flags.append(f"borrowed solution: {' '.join(borrowed)}")
    for status in STATUSES_TO_REVIEW:
        if names := [task.item.name for task in score.tasks if task.result.status is status]:
            flags.append(f"{status}: {' '.join(names)}")
    if is_walkthrough(notebook):
        flags.append("a walkthrough, with its model answers")
    if _shows_other_points(score, notebook):
        flags.append(OTHER_POINTS_FLAG)
    return flags


def _shows_other_points(score: NotebookScore, notebook: Node) -> bool:
    """Return whether the student was shown other points than those that `score` uses."""
    expected = [(each.item.name, each.item.points) for each in score.item_scores]
    for cell in notebook.cells:
        metadata = cell.metadata.get("nbgrader", {})
        if (
            metadata.get("points")
            and (metadata.get("grade_id"), metadata["points"]) not in expected
        ):
            return True
        if (total := TOTAL_MARKS.search(cell.source)) and total[1] != f"{score.out_of:g}":
            return True
    return False
