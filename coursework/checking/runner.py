"""Calling a function on a task's inputs. Nothing here sees an expected value."""

import ast
import contextlib
import copy
import dis
import inspect
import io
import textwrap
import traceback
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coursework.checking.borrowing import LibraryWatch
from coursework.checking.result import Status
from coursework.checking.serialization import decode_value, encode_value, have_same_encoding
from coursework.checking.task import Case, Function
from coursework.checking.time_limit import CallTimeout, limit_time

MAX_PRINTED_CHARACTERS, MAX_LINE_CHARACTERS = 2000, 500
ERROR_STATUSES: dict[type[BaseException], Status] = {
    CallTimeout: Status.TIMEOUT,
    MemoryError: Status.MEMORY_LIMIT,
    ImportError: Status.IMPORT_FAILS,
    NotImplementedError: Status.NOT_ATTEMPTED,
    BaseException: Status.RAISES,
}


@dataclass(frozen=True)
class Call:
    """What one call returned, mutated, printed or raised."""

    output: Any = None
    changed_arguments: dict[int, Any] = field(default_factory=dict)  # by index, after the call
    printed: str = ""
    error_status: Status | None = None
    error: str = ""
    error_line: str = ""

    def to_json(self, is_trusted: bool = False) -> list[Any]:
        output = encode_value(self.output, is_trusted)
        texts = self.printed, self.error_status, self.error, self.error_line
        return [output, encode_value(self.changed_arguments), *texts]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Call":
        output, changed_arguments, printed, status, error, line = data
        if status not in (None, *ERROR_STATUSES.values()):
            raise ValueError(f"{status!r} is not the status of an error")
        return cls(
            decode_value(output),
            dict(decode_value(changed_arguments)),
            str(printed)[:MAX_PRINTED_CHARACTERS],
            status and Status(status),
            str(error)[:MAX_LINE_CHARACTERS],
            str(line)[:MAX_LINE_CHARACTERS],
        )


class _TruncatingOutput(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_PRINTED_CHARACTERS - self.tell(), 0)])
        return len(text)


def call_function(function: Function, arguments: Case, watch: LibraryWatch | None = None) -> Call:
    """Call `function` under the time limit, with its printed text and its error captured."""
    printed = _TruncatingOutput()
    try:
        with (
            contextlib.redirect_stdout(printed),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            limit_time(),
            watch.observe() if watch else contextlib.nullcontext(),
        ):
            output = function(*arguments)
    except (Exception, SystemExit, CallTimeout) as error:
        message = "".join(traceback.format_exception_only(error)[-1:]).strip()
        return Call(
            None, {}, printed.getvalue(), _classify_error(error), message, _find_line(error)
        )
    return Call(output, printed=printed.getvalue())


def run_cases(
    function: Function, cases: Sequence[Case], watch: LibraryWatch | None = None
) -> list[Call]:
    """Call `function` on a deep copy of each case. After a timeout, the rest time out too."""
    calls: list[Call] = []
    for case in cases:
        if calls and (calls[-1].error_status is Status.TIMEOUT or (watch and watch.violation)):
            calls.append(calls[-1])
            continue
        arguments = copy.deepcopy(list(case))
        call = call_function(function, arguments, watch)
        for index, argument in enumerate(arguments):
            if not have_same_encoding(argument, case[index]):
                call.changed_arguments[index] = argument
        calls.append(call)
    return calls


def _classify_error(error: BaseException) -> Status:
    return next(status for kind, status in ERROR_STATUSES.items() if isinstance(error, kind))


def _find_line(error: BaseException) -> str:
    """Return the student's innermost line or, after a timeout, the outermost."""
    steps = list(traceback.walk_tb(error.__traceback__))[1:]
    modules = [frame.f_globals.get("__name__") for frame, _ in steps]
    own_module = "__main__" if "__main__" in modules else next(iter(modules), None)
    own_steps = [step for step, module in zip(steps, modules, strict=True) if module == own_module]
    lines = [frame.line or "" for frame in traceback.StackSummary.extract(iter(own_steps))]
    if not lines:
        return ""
    return lines[0] if isinstance(error, CallTimeout) else lines[-1]


def is_empty_function(function: Any) -> bool:
    """Return whether the body is only a docstring, `...` or `pass`."""
    if not inspect.isfunction(function):
        return False
    ignored = "RESUME", "NOP", "LOAD_CONST", "LOAD_COMMON_CONSTANT", "RETURN"
    for step in dis.get_instructions(function):
        if not step.opname.startswith(ignored):
            return False
        if step.opname not in ("RESUME", "NOP") and step.argval not in (None, ...):
            return False
    # The compiler drops a constant expression, such as `0.95 * 0.01` with no `return`.
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return True
    return isinstance(node, ast.FunctionDef) and all(map(_is_placeholder, node.body))


def _is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(value)):
            return value is ... or isinstance(value, str)
    return isinstance(statement, ast.Pass)
