"""Detecting calls to the library's version of a task, from any thread and under any name."""

import contextlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any


def get_qualified_name(function: Callable[..., Any]) -> str:
    function = inspect.unwrap(function)
    return f"{function.__module__}:{function.__qualname__}"


class LibraryWatch:
    """Records in `violation` the first call to a listed function, or to its package's internals."""

    def __init__(self, qualified_names: Sequence[str]) -> None:
        self.qualified_names = set(qualified_names)
        self.packages = {_get_package(name.partition(":")[0]) for name in qualified_names}
        self.thread_id = threading.get_ident()
        self.violation = ""

    @contextlib.contextmanager
    def observe(self) -> Iterator[None]:
        if not self.qualified_names:
            yield
            return
        previous, previous_for_threads = sys.gettrace(), threading.gettrace()
        threading.settrace(self._trace_call)
        sys.settrace(self._trace_call)
        try:
            yield
            if not sys.gettrace() == threading.gettrace() == self._trace_call:
                self.violation = self.violation or "It switches off the tracing of library calls."
        finally:
            sys.settrace(previous)
            threading.settrace(previous_for_threads)

    def _trace_call(self, frame: FrameType, event: str, argument: Any) -> None:
        if not self._is_in_library(frame):
            return
        module, name = frame.f_globals["__name__"], frame.f_code.co_qualname
        package = _get_package(module)
        if f"{module}:{name}" in self.qualified_names:
            reason = f"This is, or calls, `{name}` from {package}, which does the task."
        elif _is_private(module, name):
            reason = f"This calls `{name}`, which is internal to {package}."
        else:
            return
        if self._has_library_caller(frame):
            return
        self.violation = self.violation or reason
        raise PermissionError(reason)  # so that a call in a child process fails too

    def _is_in_library(self, frame: FrameType) -> bool:
        return _get_package(frame.f_globals.get("__name__") or "") in self.packages

    def _has_library_caller(self, frame: FrameType) -> bool:
        """A function for another job may use any other, also from threads that it has started."""
        callers = [frame.f_back]
        if threading.get_ident() != self.thread_id:
            callers.append(sys._current_frames().get(self.thread_id))
        for caller in filter(None, callers):
            for outer, _ in traceback.walk_stack(caller):
                is_wrapper = "<locals>" in outer.f_code.co_qualname  # a decorator is no caller
                if self._is_in_library(outer) and not is_wrapper:
                    return True
                if outer.f_globals.get("__name__") == "__main__":
                    return False
        return False


def _get_package(module_name: str) -> str:
    return module_name.partition(".")[0]


def _is_private(module_name: str, function_name: str) -> bool:
    """Module bodies and nested functions, such as a decorator's wrapper, are not counted."""
    return "<" not in function_name and ("._" in module_name or function_name.startswith("_"))
