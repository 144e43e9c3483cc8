"""Recognising a run that would repeat the last one, without parsing any submission."""

from pathlib import Path

from coursework.bundled import DIRECTORY
from coursework.checking.loader import get_checks_path
from coursework.course import Course
from coursework.grading.cache import CACHE_DIRECTORY, compute_key
from coursework.grading.pages.model_answers import find_input_files
from coursework.grading.sheets.typed_sheets import GENERATED_NAMES
from coursework.grading.storage import read_json, write_json


class RunRecord:
    """The summary of the last run, under a digest of its inputs and of the files that it left.

    A sheet is described before it is read, so a sheet that is saved during a run is a change.
    """

    def __init__(
        self, input_paths: list[Path], output_directory: Path, course: Course, options: list[object]
    ) -> None:
        self.output_directory = output_directory
        self.path = output_directory / CACHE_DIRECTORY / "last-run.json"
        paths = [*input_paths, *_find_course_paths(course)]
        selection = [course.is_restricted, *(str(each.path) for each in course.assignments)]
        self.inputs = [options, selection, list(map(str, paths)), _describe_files(paths)]
        ignored_names = {CACHE_DIRECTORY, *GENERATED_NAMES}
        entries = [path for path in output_directory.glob("*") if path.name not in ignored_names]
        self.sheets = _describe_files(entries)

    def add_new_sheet(self, path: Path) -> None:
        self.sheets |= _describe_files([path])

    def load_summary(self) -> str | None:
        """Return None if anything has changed since `save_summary`."""
        return read_json(self.path).get(self._compute_key())

    def save_summary(self, summary: str) -> None:
        write_json(self.path, {self._compute_key(): summary})

    def _compute_key(self) -> str:
        generated = [self.output_directory / name for name in sorted(GENERATED_NAMES)]
        sheets = sorted(self.sheets.items())
        return compute_key(self.inputs, sheets, _describe_files(generated))


def _find_course_paths(course: Course) -> list[Path]:
    paths = [DIRECTORY]
    for assignment in course.assignments:
        paths += [assignment.path, get_checks_path(assignment.path).parent]
        paths += find_input_files(assignment)
    return paths


def _describe_files(roots: list[Path]) -> dict[str, tuple[int, ...]]:
    """Return what changes with every write. Hashing a whole download would take too long."""
    descriptions: dict[str, tuple[int, ...]] = {}
    for root in roots:
        for path in [root, *sorted(root.rglob("*"))]:
            if path.exists() and "__pycache__" not in path.parts:
                status = path.stat()
                version = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                # A student's empty directory has a row in the gradebook, so its name counts.
                descriptions[str(path)] = () if path.is_dir() else version
    return descriptions
