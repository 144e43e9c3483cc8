"""Building the zip of a Gradescope autograder."""

import contextlib
import json
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from coursework.assignment import Assignment
from coursework.checking.loader import get_checks_path
from coursework.course import Course
from coursework.errors import UserError
from coursework.grading.package_files import find_package_files, name_files
from coursework.grading.sandbox.policy import (
    PROJECT_PACKAGES,
)
from coursework.grading.storage import build_zip, write_file
from coursework.notebook import get_code_sources
from coursework.release import release_assignment

DISTRIBUTION_NAME = "ml-coursework"
SCRIPTS_DIRECTORY = Path(__file__).with_name("autograder_scripts")
SCRIPT_NAMES = ("setup.sh", "run_autograder")
MANIFEST_NAME = "course.json"
IMPORTED_PACKAGE = re.compile(r"^\s*(?:import|from) (\w+)", re.MULTILINE)


def build_autograder(course: Course, output_path: Path) -> None:
    """Write the autograder for `course` to `output_path`, replacing only an earlier autograder."""
    if output_path.exists() and not _is_autograder(output_path):
        raise UserError(
            f"Cannot write {output_path}: it was not created by `coursework autograder`. "
            "Remove it or change --out"
        )
    files = {
        # Bash rejects the line ends that a checkout on Windows may have.
        **{name: (SCRIPTS_DIRECTORY / name).read_text("utf-8").encode() for name in SCRIPT_NAMES},
        **_build_environment_files(course),
        **{f"packages/{name}": path.read_bytes() for name, path in find_package_files().items()},
        **_collect_course_files(course),
    }
    write_file(output_path, build_zip(files, executable_names=SCRIPT_NAMES))
    print(f"Wrote {output_path}. It holds the solutions, so give it only to Gradescope.")
    points = sum(
        item.points
        for assignment in course.assignments
        for item in assignment.items
        if not item.question and not item.is_optional
    )
    print(f"Set Autograder Points to {points:g}. Written answers are not included.")


def _is_autograder(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {MANIFEST_NAME, *SCRIPT_NAMES} <= set(archive.namelist())


def _build_environment_files(course: Course) -> dict[str, bytes]:
    """Request this machine's Python and library versions, so that both give the same marks."""
    dependencies = metadata.requires(DISTRIBUTION_NAME) or []
    requirements = [line for line in dependencies if "extra ==" not in line]
    requirements += _find_imported_distributions(course)
    constraints = []
    for name in {re.split(r"[^\w.-]", line)[0] for line in requirements}:
        with contextlib.suppress(metadata.PackageNotFoundError):  # not for this platform
            constraints.append(f"{name}=={metadata.version(name).partition('+')[0]}")
    return {
        "python-version.txt": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        "requirements.txt": "\n".join(requirements).encode(),
        "constraints.txt": "\n".join(sorted(constraints)).encode(),
    }


def _find_imported_distributions(course: Course) -> list[str]:
    """Return the installed distributions that the walkthroughs and their checks import."""
    sources = []
    for assignment in course.assignments:
        sources += get_code_sources(assignment.notebook)
        sources += [path.read_text("utf-8") for path in _find_checks_files(assignment)]
    packages = set(IMPORTED_PACKAGE.findall("\n".join(sources))) - set(PROJECT_PACKAGES)
    distributions = metadata.packages_distributions()
    return sorted({name for package in packages for name in distributions.get(package, [])})


def _collect_course_files(course: Course) -> dict[str, bytes]:
    """Return the teacher's own walkthroughs with their checks and data, and the manifest."""
    files: dict[str, bytes] = {}
    sources = []
    for assignment in course.assignments:
        if assignment.is_bundled:
            continue
        prefix = f"assignments/{assignment.id}"
        handout = release_assignment(assignment).files  # which also validates the solutions
        files |= {f"{prefix}/{name}": content for name, content in handout.items()}
        paths = [assignment.path, *_find_checks_files(assignment)]
        for name, path in name_files(paths, assignment.path.parent, prefix).items():
            files[name] = path.read_bytes()
        sources.append(f"{prefix}/{assignment.path.name}")
    manifest = {"sources": sources, "only": [assignment.id for assignment in course.assignments]}
    return files | {MANIFEST_NAME: json.dumps(manifest).encode()}


def _find_checks_files(assignment: Assignment) -> list[Path]:
    """A checks file may import the others beside it."""
    return sorted(get_checks_path(assignment.path).parent.glob("*.py"))
