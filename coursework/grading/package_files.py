"""This project's own files, by their paths in a wheel, whether it is installed or a checkout."""

from collections.abc import Iterable
from pathlib import Path

from coursework import bundled
from coursework.grading.sandbox.policy import (
    INSTALL_DIRECTORY,
    PROJECT_PACKAGES,
    find_package_paths,
)

DATA_SUFFIXES = (".csv", ".md", ".txt")  # the data, its credits and its licence


def find_package_files() -> dict[str, Path]:
    files: dict[str, Path] = {}
    for package in find_package_paths(PROJECT_PACKAGES):
        paths = [path for path in package.rglob("*") if bundled.DIRECTORY not in path.parents]
        files |= name_files(paths, package, package.name)
    paths = [path for pattern in ("*.json", "checks/*") for path in bundled.DIRECTORY.glob(pattern)]
    files |= name_files([*paths, *bundled.NOTEBOOKS], bundled.DIRECTORY, "coursework/notebooks")
    if bundled.DIRECTORY.parent == INSTALL_DIRECTORY:  # a checkout
        data_directory = INSTALL_DIRECTORY / "data"
        paths = [path for path in data_directory.iterdir() if path.suffix in DATA_SUFFIXES]
        files |= name_files(paths, data_directory, "helpers/data")
    return files


def name_files(paths: Iterable[Path], root: Path, prefix: str) -> dict[str, Path]:
    """Return the files among `paths`, by their POSIX paths with `prefix` in place of `root`."""
    return {
        f"{prefix}/{path.relative_to(root).as_posix()}": path
        for path in sorted(paths)
        if path.suffix != ".pyc" and path.is_file()
    }
