"""Reading a download into one submission for each notebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from pathlib import Path

from coursework.errors import UserError
from coursework.grading.download.archive import Entry, SubmittedFile, generate_entries
from coursework.grading.download.owners import assign_owners
from coursework.grading.download.tree import Owner, Signature, Tree, read_signature
from coursework.notebook import Node, get_code_sources, parse_notebook

BRIGHTSPACE_INDEX = "index.html"
UNKNOWN_OWNER = Owner("")


class Problem(Enum):
    NO_NOTEBOOK = "no notebook"
    UNREADABLE = "unreadable file"


@dataclass
class Submission:
    """One notebook of a student, or the absence of any."""

    file: str  # the path within the download
    notebook: Node | None = None
    problem: Problem | None = None
    problem_detail: str = ""
    owner: Owner = UNKNOWN_OWNER
    other_files: Sequence[SubmittedFile] = ()  # the student's files that are not notebooks

    @property
    def student(self) -> str:
        return self.owner.student

    @property
    def cells(self) -> list[Node]:
        return self.notebook.cells if self.notebook else []

    @property
    def code(self) -> list[str]:
        return get_code_sources(self.notebook) if self.notebook else []

    @cached_property
    def signature(self) -> Signature:
        return read_signature(self.notebook) if self.notebook else Signature()

    def describe_problem(self) -> str:
        if self.problem is None:
            return ""
        return ": ".join(filter(None, [self.problem.value, self.problem_detail]))


def find_submissions(
    root: Path, output_directory: Path, notebook_stems: list[str]
) -> list[Submission]:
    """Return a submission for each notebook in `root`, and for each student who has none.

    `root` is a directory, a zip or one notebook. `notebook_stems` are the walkthroughs' file
    stems, which are no part of a student's name.
    """
    tree, submissions, files = Tree(""), [], []
    for entry in generate_entries(root, output_directory):
        node = tree.add_path(entry.name)
        node.is_directory = entry.is_directory or bool(node.children)
        if submission := read_submission(entry):
            submissions.append(submission)
            node.signature = submission.signature
        elif entry.file:
            files.append(entry.file)
    if not submissions:
        raise UserError(f"Found no notebook in {root}")
    owners = assign_owners(tree, notebook_stems)
    other_files, ignored = defaultdict(list), []
    for file in files:
        if file.name in owners:
            other_files[owners[file.name].student].append(file)
        elif not file.name.endswith(BRIGHTSPACE_INDEX):
            ignored.append(repr(file.name))
    if ignored:
        print(f"Ignored, as neither a notebook nor a student's file: {', '.join(ignored)}")
    submissions += _create_missing_submissions(submissions, owners, other_files)
    for submission in submissions:
        submission.owner = owners[submission.file]
        submission.other_files = other_files[submission.student]
    return submissions


def read_submission(entry: Entry) -> Submission | None:
    """Return None unless `entry` is a notebook, or an unreadable zip that may hold one."""
    unreadable = Submission(entry.name, problem=Problem.UNREADABLE)
    if entry.content is None:
        return replace(unreadable, problem_detail=entry.error) if entry.error else None
    try:
        notebook = parse_notebook(entry.content, entry.name)
    except UserError:
        if ".ipynb" not in entry.name.rpartition("/")[2].lower():
            return None  # JSON data that only starts like a notebook.
        return replace(unreadable, problem_detail="damaged")
    if not notebook.cells:
        return replace(unreadable, problem_detail="it has no cells")
    return Submission(entry.name, notebook)


def _create_missing_submissions(
    submissions: list[Submission],
    owners: dict[str, Owner],
    other_files: dict[str, list[SubmittedFile]],
) -> list[Submission]:
    paths = {owner.student: path for path, owner in owners.items()}
    paths |= {student: files[-1].name for student, files in other_files.items()}
    students_with_notebook = {owners[submission.file].student for submission in submissions}
    return [
        Submission(path, problem=Problem.NO_NOTEBOOK)
        for student, path in paths.items()
        if student not in students_with_notebook
    ]
