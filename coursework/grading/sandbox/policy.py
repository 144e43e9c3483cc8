"""The sandbox policy: which paths a worker may read. The platform modules enforce it."""

import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from coursework.errors import UserError

PROJECT_PACKAGES = ("coursework", "helpers")
# site-packages, or the checkout
INSTALL_DIRECTORY = Path(__file__).resolve().parents[3]
SHARED_LIBRARY_DIRECTORIES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store"),
    *("/System/Library", "/System/Volumes/Preboot/Cryptexes", "/opt/homebrew/Cellar"),
    "/usr/local/Cellar",
)
SYSTEM_DATA_PATHS = (
    *("/dev/random", "/dev/urandom", "/dev/zero", "/etc/ld.so.cache", "/etc/localtime"),
    *("/etc/mime.types", "/etc/apache2/mime.types", "/usr/share/zoneinfo"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    *("/sys/fs/cgroup/cpu", "/sys/fs/cgroup/cpu.max"),  # joblib counts CPUs with these
)
# Another environment below a readable directory may have its own copy of the walkthroughs.
BUNDLED_NOTEBOOK_PATTERNS = (
    "coursework/notebooks",
    "*-packages/coursework/notebooks",
    "python*/*-packages/coursework/notebooks",
)


class SandboxError(UserError):
    """The sandbox cannot be applied on this machine, or it failed its self-test."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Cannot confine the submissions' code on this machine: {reason}. Nothing was run. "
            "With --unconfined, the code runs with your access to files and the network."
        )
        self.reason = reason


@dataclass(frozen=True)
class ReadPolicy:
    """Resolved paths. The longest one that contains a file decides whether it is readable."""

    allowed_paths: frozenset[Path]
    denied_paths: frozenset[Path]


def build_read_policy(package_names: Iterable[str], private_paths: Iterable[Path]) -> ReadPolicy:
    """Allow Python, its libraries and the packages `package_names`. Deny `private_paths`."""
    library_directories = find_library_directories()
    allowed_paths = _resolve_existing(
        [
            *library_directories,
            *find_package_paths([*PROJECT_PACKAGES, *package_names]),
            *_find_loader_path_libraries(),
            *INSTALL_DIRECTORY.glob("data/*.csv"),  # in a checkout, outside the packages
            *map(Path, SYSTEM_DATA_PATHS),
        ]
    )
    bundled_notebooks = [
        path
        for directory in library_directories
        for pattern in BUNDLED_NOTEBOOK_PATTERNS
        for path in directory.glob(pattern)
    ]
    denied_paths = _resolve_existing(
        [*private_paths, *bundled_notebooks, INSTALL_DIRECTORY / "coursework" / "notebooks"]
    )
    return ReadPolicy(allowed_paths - denied_paths, denied_paths)


def find_library_directories() -> frozenset[Path]:
    """Return the directories of the standard library, installed packages and shared libraries.

    Other entries of sys.path, such as a checkout, may hold anything and are left out.
    """
    standard_library = Path(sysconfig.get_path("stdlib"))
    return _resolve_existing(
        [
            standard_library,
            *(Path(entry) for entry in sys.path if any(Path(entry).glob("*.dist-info"))),
            *(Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
            *map(Path, SHARED_LIBRARY_DIRECTORIES),
        ]
    )


def find_package_paths(package_names: Iterable[str]) -> list[Path]:
    """Return the directory of each importable package, or the file of a single module."""
    specs = filter(None, map(importlib.util.find_spec, package_names))
    origins = [Path(spec.origin).resolve() for spec in specs if spec.has_location and spec.origin]
    return [path.parent if path.stem == "__init__" else path for path in origins]


def _find_loader_path_libraries() -> list[Path]:
    directories = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [path for directory in directories for path in Path(directory).glob("*.so*")]


def _resolve_existing(paths: Iterable[Path]) -> frozenset[Path]:
    # Unlike Path.exists, os.path.exists does not raise for an inaccessible path.
    return frozenset(path.resolve() for path in paths if os.path.exists(path))  # noqa: PTH110
