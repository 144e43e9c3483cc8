"""Loading the checks file beside a walkthrough."""

import hashlib
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from coursework.checking.function_source import CHECKS_PACKAGE
from coursework.checking.task import Function, Task
from coursework.errors import UserError


class Reference:
    """The functions of a walkthrough, as attributes. Each is loaded when it is first used."""

    def __init__(self, load_function: Callable[[str], Function]) -> None:
        self._load_function = load_function

    def __call__(self) -> None:
        raise TypeError("`reference` is not a function. Call reference.NAME(…)")

    def __getattr__(self, name: str) -> Function:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._load_function(name)


def get_checks_path(walkthrough_path: Path) -> Path:
    return walkthrough_path.parent / "checks" / f"{walkthrough_path.stem}.py"


def load_tasks(checks_path: Path, reference: Reference) -> dict[str, Task]:
    """Return what `define_tasks(reference)` in `checks_path` returns, or {} if there is no file."""
    if not checks_path.is_file():
        return {}
    # The directory is a package, so that its files can share code by relative imports.
    directory, file_name = checks_path.resolve().parent, str(checks_path.resolve())
    package = ModuleType(CHECKS_PACKAGE + hashlib.sha256(bytes(directory)).hexdigest()[:8])
    package.__path__ = [str(directory)]
    sys.modules.setdefault(package.__name__, package)
    namespace: dict[str, Any] = {"__name__": package.__name__, "__file__": file_name}
    namespace["__package__"] = package.__name__
    try:
        exec(compile(checks_path.read_bytes(), file_name, "exec"), namespace)
        tasks = namespace["define_tasks"](reference) if "define_tasks" in namespace else None
    except UserError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == file_name]
        location = f"{checks_path}{''.join(lines[-1:])}"
        raise UserError(f"{location}: {type(error).__name__}: {error}") from None
    if not isinstance(tasks, dict) or not all(isinstance(task, Task) for task in tasks.values()):
        raise UserError(
            f"{checks_path} needs a define_tasks(reference) that returns {{name: Task}}"
        )
    return tasks
