"""The figures behind the class page's charts."""

from collections import Counter, defaultdict

from coursework.checking.result import CheckResult, Status
from coursework.grading.scoring import NotebookScore

BIN_COUNT = 10
BLANK_STATUSES = Status.NOT_ATTEMPTED, Status.NOT_RUN


def count_task_outcomes(scores: list[NotebookScore]) -> dict[str, Counter[str]]:
    """Count the checks' results, before overrides, in the order of the copy with most tasks."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for score in sorted(scores, key=lambda score: -len(score.tasks)):
        for task in score.tasks:
            outcomes[task.item.name][_classify_result(task.result)] += 1
    return outcomes


def _classify_result(result: CheckResult) -> str:
    """Return the name of the outcome's CSS class."""
    if result.credit:
        return "passed" if result.passed else "partial"
    return "blank" if result.status in BLANK_STATUSES else "failed"


def count_mistakes(scores: list[NotebookScore]) -> list[tuple[tuple[str, str], int]]:
    """Return ((task name, mistake), student count), the most frequent first."""
    return Counter(
        (task.item.name, task.result.mistake or task.result.status.value)
        for score in scores
        for task in score.tasks
        if not task.result.passed and task.result.status not in BLANK_STATUSES
    ).most_common()


def compute_histogram(scores: list[NotebookScore]) -> list[int]:
    """Count the marks in each tenth of `out_of`. The last bin includes full marks."""
    counts = [0] * BIN_COUNT
    for score in scores:
        index = int(BIN_COUNT * score.marks / score.out_of) if score.out_of else 0
        counts[min(index, BIN_COUNT - 1)] += 1
    return counts
