"""Marking one submission inside a Gradescope container: `python -m … /autograder`."""

import functools
import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path

from coursework.checking.result import CheckResult
from coursework.course import Course, Match
from coursework.errors import UserError
from coursework.grading.attempts import UNKNOWN_NOTEBOOK, Attempt, create_attempt, score_attempts
from coursework.grading.download.archive import generate_entries
from coursework.grading.download.submissions import read_submission
from coursework.grading.sandbox.policy import INSTALL_DIRECTORY, SandboxError
from coursework.grading.scoring import TaskScore, round_mark
from coursework.grading.storage import write_json
from coursework.grading.verdicts import check_submissions
from coursework.grading.workers.limits import Limits
from coursework.notebook import Node

# Gradescope gives 768 MB, half a CPU and 10 minutes, whatever number of CPUs it reports.
LIMITS = Limits(cpu_seconds=10, idle_seconds=10, memory_megabytes=400, worker_count=1)
STUDENT_USER_ID = 65534  # nobody
PRIVATE_NAMES = ("source", "results", "submission", "submission_metadata.json")
HIDDEN_DETAILS_NOTE = "The details appear once the earlier tasks pass, or in your notebook's check."


def run_autograder(root: Path) -> None:
    """Write results/results.json for the notebooks in submission/."""
    (root / "results").mkdir(exist_ok=True)
    private_paths = [root / name for name in PRIVATE_NAMES if (root / name).exists()]
    for path in private_paths:
        os.chown(path, 0, 0)
        path.chmod(0o700)
    manifest_path = root / "source" / "course.json"
    manifest = json.loads(manifest_path.read_bytes())
    course = Course([root / "source" / name for name in manifest["sources"]], manifest["only"])
    attempts, messages = find_attempts(root, course)
    private_paths += [manifest_path, *INSTALL_DIRECTORY.glob("coursework/notebooks/*.ipynb")]
    score_attempts(attempts, lambda jobs: check_notebooks(jobs, private_paths))
    write_json(root / "results" / "results.json", build_report(course, attempts, messages))


def find_attempts(root: Path, course: Course) -> tuple[list[Attempt], list[str]]:
    """Return an attempt for each notebook, and why any of them is left out."""
    try:
        entries = list(generate_entries(root / "submission", root / "results"))
    except UserError as error:
        return [], [str(error)]
    submissions = filter(None, map(read_submission, entries))
    attempts = [create_attempt(submission, course) for submission in submissions]
    messages = []
    for attempt in attempts:
        if reason := attempt.problem.replace(
            UNKNOWN_NOTEBOOK, "it is no notebook of this assignment"
        ):
            messages.append(f"{attempt.submission.file} was not marked: {reason}")
    return attempts, messages


def check_notebooks(
    jobs: list[tuple[Match, Node]], private_paths: list[Path]
) -> list[dict[str, CheckResult]]:
    """Run the code under another account and, where the container allows it, in the sandbox."""
    # Equal code gets equal inputs, and outputs copied from earlier feedback change the inputs.
    code = "".join(sorted(match.assignment.build_job(notebook) for match, notebook in jobs))
    seed = int.from_bytes(hashlib.sha256(code.encode()).digest()[:8])
    with tempfile.TemporaryDirectory() as cache_directory:
        check = functools.partial(
            check_submissions,
            jobs,
            seed,
            Path(cache_directory),
            private_paths=private_paths,
            limits=LIMITS,
            user_id=STUDENT_USER_ID,
        )
        try:
            return check(confined=True)
        except SandboxError as error:
            print(f"No sandbox ({error.reason}). The code runs under another account only.")
            return check(confined=False)


def build_report(course: Course, attempts: list[Attempt], messages: list[str]) -> dict[str, object]:
    """Return the content of results.json. Of several copies of a notebook, the best counts."""
    total, tests, lines = 0.0, [], list(messages)
    for assignment in course.assignments:
        copies = [attempt for attempt in attempts if attempt.marked_assignment is assignment]
        if not copies:
            lines.append(f"No copy of {assignment.path.name} was submitted.")
            continue
        best = max(copies, key=lambda attempt: attempt.score.task_marks)
        file_name, score = best.submission.file, best.score
        # Optional tasks make up for other tasks, but must not raise the total past its maximum.
        maximum = sum(task.item.points for task in score.tasks if not task.item.is_optional)
        marks = min(score.task_marks, maximum)
        total += marks
        tests += _build_tests(score.tasks, assignment.id)
        lines += [f"{file_name}: {marks:g} of {maximum:g} marks for the tasks.", *score.flags]
        copies.remove(best)
        lines += [f"{each.submission.file} was ignored: {file_name} counts." for each in copies]
    return {
        "score": round_mark(total),
        "output": "\n".join(lines),
        "output_format": "text",  # the default format would render a student's text as HTML
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _build_tests(tasks: list[TaskScore], assignment_id: str) -> list[dict[str, object]]:
    """A task that runs after a failed one has that task's solution, and could print it."""
    tests: list[dict[str, object]] = []
    has_solution = False
    for task in tasks:
        result = task.result
        lines = [result.headline]
        if not has_solution:
            lines += result.details
        elif not result.passed:
            lines += [result.mistake, HIDDEN_DETAILS_NOTE]
        tests.append(
            {
                "name": f"Notebook {assignment_id}: {task.item.name}",
                "score": task.mark,
                "max_score": 0 if task.item.is_optional else task.item.points,
                "status": "passed" if result.passed else "failed",
                "output": "\n".join(filter(None, [*lines, result.credit_reason])),
                "output_format": "text",
            }
        )
        has_solution = has_solution or not result.is_complete
    return tests


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]))
