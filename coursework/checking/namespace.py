"""Keeping a student's helpers and the given cells' names apart in one global namespace."""

import inspect
from collections.abc import Mapping
from typing import Any

MISSING = object()


class NameTracker:
    """Records who bound each name, and shows each cell its own side's value of a shared name.

    A setting in capitals is always shared. Other variables are kept apart only if
    `separates_variables`, since an edited given cell may otherwise be taken for the student's.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.given: dict[str, Any] = {}
        self.helpers: dict[str, Any] = {}  # the last function, class or module under each name
        self.assigned: dict[str, Any] = {}  # the last value that a student's cell bound
        self.is_in_given_cell = self.separates_variables = False
        self._shadowing: set[str] = set()  # given variables that the student assigned last
        self._recorded = dict(namespace)

    def adopt_imports(self) -> None:
        """Treat what was bound before tracking began as given, apart from definitions."""
        for name, value in self.namespace.items():
            if getattr(value, "__module__", None) != "__main__" and not _is_history(name, value):
                self.given[name] = self._recorded[name] = value

    def enter_cell(self, is_given: bool) -> None:
        self.is_in_given_cell = is_given
        if not is_given:
            names = self.helpers.keys() | self._shadowing
            self.namespace.update({name: self.assigned[name] for name in names})
        self._recorded = dict(self.namespace)

    def leave_cell(self) -> None:
        """Restore the given values, which widget callbacks use between cells."""
        self.record_bindings()
        shared = (self.helpers.keys() | self._shadowing) & self.given.keys()
        self.install({name: self.given[name] for name in shared})

    def install(self, values: Mapping[str, Any]) -> None:
        """Put `values` in the namespace without counting them as any cell's bindings."""
        self.namespace.update(values)
        self._recorded.update(values)

    def record_bindings(self) -> dict[str, Any]:
        """Record, and return, what the current cell has bound since the last call."""
        bound = {
            name: value
            for name, value in self.namespace.items()
            if self._recorded.get(name, MISSING) is not value and not _is_history(name, value)
        }
        for name in self._recorded.keys() - self.namespace.keys():
            for layer in (self.given, self.helpers, self.assigned):
                layer.pop(name, None)
            self._shadowing.discard(name)
        self._recorded = dict(self.namespace)
        for name, value in bound.items():
            if not self.is_in_given_cell:
                self._record_student_binding(name, value)
            elif value is not self.helpers.get(name, MISSING):
                self.given[name] = value
                self._shadowing.discard(name)
        return bound

    def _record_student_binding(self, name: str, value: Any) -> None:
        if _is_helper(value):
            self.helpers[name] = value
        elif is_setting(name):
            self.given[name] = value
        elif name in self.given and (self.separates_variables or name in self.assigned):
            self._shadowing.add(name)
        elif name in self.given:
            self.given[name] = value
            return
        self.assigned[name] = value

    def set_helper(self, name: str, function: Any) -> None:
        """Replace a student's function by an equivalent one."""
        if self.assigned.get(name) is self.helpers.get(name):
            self.assigned[name] = function
        self.helpers[name] = function

    def build_view(self, is_given: bool) -> dict[str, Any]:
        """Return the global names as a given function, or else a student's, should see them."""
        if is_given:
            return self.namespace | self.helpers | self.given
        return self.namespace | self.assigned | self.helpers

    def is_given(self, function: Any) -> bool:
        return self.given.get(getattr(function, "__name__", "")) is function


def is_setting(name: str) -> bool:
    return name.isupper() and len(name) > 2


def _is_helper(value: Any) -> bool:
    return callable(value) or inspect.ismodule(value)


def _is_history(name: str, value: Any) -> bool:
    """Return whether IPython keeps earlier inputs or outputs under `name`."""
    is_definition = inspect.isfunction(value) and value.__name__ == name
    return name.startswith("_") and not name.strip("_i0123456789") and not is_definition
