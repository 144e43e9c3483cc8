"""What most copies of a handout have in common comes from the teacher, and is no exception."""

from collections import Counter

from coursework.grading.attempts import Attempt
from coursework.grading.grouping import group_by
from coursework.grading.scoring import OTHER_POINTS_FLAG, NotebookScore


def remove_class_wide_findings(attempts: list[Attempt]) -> list[str]:
    """Remove such text and flags from the scores. Return one warning in place of the flags."""
    marked = [attempt for attempt in attempts if not attempt.problem]
    groups = group_by(
        marked, lambda each: each.match and (each.match.assignment, *each.match.items)
    )
    warnings = []
    for group in groups.values():
        majority = max(len({attempt.student for attempt in group}) // 2 + 1, 2)
        _remove_common_text(group, majority)
        warnings += _remove_common_flag([attempt.score for attempt in group], majority)
    return warnings


def _remove_common_text(attempts: list[Attempt], majority: int) -> None:
    """The teacher may have reworded the walkthrough since handing it out."""
    texts = {(each.student, cell.source) for each in attempts for cell in each.score.other_text}
    counts = Counter(source for _, source in texts)
    for attempt in attempts:
        cells = attempt.score.other_text
        attempt.score.other_text = [cell for cell in cells if counts[cell.source] < majority]


def _remove_common_flag(scores: list[NotebookScore], majority: int) -> list[str]:
    flagged = [score for score in scores if OTHER_POINTS_FLAG in score.flags]
    if len(flagged) < majority:
        return []
    for score in flagged:
        score.flags.remove(OTHER_POINTS_FLAG)
    return [
        f"{len(flagged)} of {len(scores)} copies of notebook {scores[0].assignment_id} show other "
        "marks than the teacher's copy, whose marks are used. Is --from missing?"
    ]
