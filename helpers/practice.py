"""The checks of this course's tasks."""

from coursework import Checker
from coursework.course import load_bundled_assignments

__all__ = ["check", "checked", "passed", "progress"]

_checker = Checker.from_assignments(load_bundled_assignments().values())
check, checked = _checker.check, _checker.checked
passed, progress = _checker.passed, _checker.progress
