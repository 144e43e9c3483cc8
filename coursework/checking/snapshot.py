"""Copying a function with the helpers and variables that it uses, so that edits cannot reach it."""

import copy
import enum
import functools
import inspect
from collections.abc import Callable, Collection
from types import CellType, FunctionType, new_class
from typing import Any

import numpy as np

from coursework.checking.namespace import NameTracker
from coursework.checking.statements import find_global_names


class Snapshot:
    """`function` is the copy, and `inputs` the global names that it reads, with their values.

    A name in `task_names` is not followed: `resolve_task(name, value)` gives what stands for it.
    """

    def __init__(
        self,
        function: Any,
        tracker: NameTracker,
        task_names: Collection[str] = (),
        resolve_task: Callable[[str, Any], Any] = lambda name, value: value,
    ) -> None:
        self.inputs: dict[str, Any] = {}
        self.undefined_names: set[str] = set()
        self._tracker, self._task_names, self._resolve_task = tracker, task_names, resolve_task
        self._views = {is_given: tracker.build_view(is_given) for is_given in (False, True)}
        self._globals = {is_given: dict(view) for is_given, view in self._views.items()}
        self._copies: dict[int, Any] = {}
        self.function = self._copy(function)

    def _copy(self, value: Any) -> Any:
        if id(value) in self._copies:
            return self._copies[id(value)]
        if inspect.isfunction(value) and value.__globals__ is self._tracker.namespace:
            return self._copy_function(value)
        if inspect.isclass(value) and value.__module__ == "__main__":
            return self._copy_class(value)
        if isinstance(value, staticmethod | classmethod):
            return type(value)(self._copy(value.__func__))
        if isinstance(value, functools.partial):
            return functools.partial(self._copy(value.func), *value.args, **value.keywords)
        if isinstance(value, functools._lru_cache_wrapper):
            wrapped = self._copy(value.__wrapped__)
            return value if wrapped is value.__wrapped__ else functools.cache(wrapped)
        if isinstance(value, np.vectorize):
            return np.vectorize(self._copy(value.pyfunc), value.otypes, signature=value.signature)
        if type(value) is dict and value is not self._tracker.namespace:
            copied = self._copies[id(value)] = {}
            copied.update({key: self._copy(element) for key, element in value.items()})
            return copied
        if type(value) in (list, tuple) and any(map(callable, value)):
            return type(value)(map(self._copy, value))
        if isinstance(value, np.ndarray | list | set):
            return self._copies.setdefault(id(value), copy.copy(value))
        return value

    def _copy_function(self, function: FunctionType) -> FunctionType:
        is_given = self._tracker.is_given(function)
        view, namespace = self._views[is_given], self._globals[is_given]
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copied = FunctionType(function.__code__, namespace, function.__name__, None, cells)
        self._copies[id(function)] = copied
        copied.__defaults__ = function.__defaults__ and tuple(
            map(self._copy, function.__defaults__)
        )
        copied.__kwdefaults__ = function.__kwdefaults__
        vars(copied).update(vars(function))
        for name, value in inspect.getclosurevars(function).nonlocals.items():
            cell = cells[function.__code__.co_freevars.index(name)]
            cell.cell_contents = value if name == "__class__" else self._copy(value)
        for name in sorted(find_global_names(function.__code__)):
            if name in self._task_names:
                self.inputs[name] = view.get(name)
                namespace[name] = self._resolve_task(name, view.get(name))
            elif name in view:
                self.inputs[name] = view[name]
                namespace[name] = self._copy(view[name])
            else:
                self.undefined_names.add(name)
        return copied

    def _copy_class(self, original: type) -> type:
        """Return a subclass, since a class cannot be copied, with copies of the methods."""
        if issubclass(original, enum.Enum | BaseException):
            return original
        subclass = self._copies[id(original)] = new_class(original.__name__, (original,))
        for name, member in vars(original).items():
            if isinstance(member, FunctionType | staticmethod | classmethod):
                setattr(subclass, name, self._copy(member))
        return subclass
