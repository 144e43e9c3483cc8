"""Writing a student's copies of the notebooks."""

from pathlib import Path

from coursework.bundled import PATHS_BY_ID, resolve_ids
from coursework.errors import UserError
from coursework.files import create_file


def collect_walkthroughs(only: list[str] | None) -> dict[str, bytes]:
    """Return the content of the bundled walkthroughs, by file name."""
    paths = [PATHS_BY_ID[key] for key in resolve_ids(only or list(PATHS_BY_ID))]
    return {path.name: path.read_bytes() for path in paths}


def collect_handouts(sources: list[Path], only: list[str] | None, hints: bool) -> dict[str, bytes]:
    """Return the practice copies and their data by file name, and print what was removed."""
    from coursework.course import Course  # loads numpy, which plain copies do not need
    from coursework.release import release_assignment

    files: dict[str, bytes] = {}
    for assignment in Course(sources, only).assignments:
        release = release_assignment(assignment, hints)
        for description in release.removed:
            print(f"removed from {assignment.path.name}: {description}")
        for name, content in release.files.items():
            if files.setdefault(name, content) != content:
                raise UserError(f"two different files would both be called {name}. Rename one")
    return files


def add_missing_files(directory: Path, files: dict[str, bytes]) -> None:
    """Write the files that `directory` lacks, and overwrite none."""
    try:
        for name, content in files.items():
            (path := directory / name).parent.mkdir(parents=True, exist_ok=True)
            print("added" if create_file(path, content) else "kept ", path)
    except OSError as error:
        raise UserError(f"cannot write to {directory}: {error.strerror}") from None
