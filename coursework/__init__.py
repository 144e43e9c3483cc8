"""Release, check, mark and export any assignment that is written as a notebook."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coursework.checking.checker import Checker
    from coursework.checking.task import Task

__all__ = ["Checker", "Task"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `coursework --help` does not load numpy."""
    if name not in __all__:
        raise AttributeError(f"module 'coursework' has no attribute {name!r}")
    return getattr(import_module(f"coursework.checking.{name.lower()}"), name)
