"""Running a student's answer on a request, and using it after it has passed."""

import difflib
import functools
import inspect
import json
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from coursework.checking.borrowing import LibraryWatch
from coursework.checking.conversion import convert_arguments, convert_output
from coursework.checking.result import Status
from coursework.checking.runner import Call, is_empty_function, run_cases
from coursework.checking.serialization import decode_value
from coursework.checking.snapshot import Snapshot
from coursework.checking.task import Function

MIN_NAME_SIMILARITY = 0.8


class CheckedFunction:
    """A function that has passed, with the helpers that it passed with.

    It is given the types that it was checked on, and its lists and (n, 1) columns are returned as
    plain arrays. `validate_call` may refuse the arguments of a variant that did not pass.
    """

    def __init__(
        self,
        original: Function,
        function: Function,
        request: Mapping[str, Any],
        validate_call: Callable[[Sequence[Any], Mapping[str, Any]], None] | None = None,
    ) -> None:
        functools.update_wrapper(self, original, updated=())
        self.original, self.function, self.validate_call = original, function, validate_call
        self.argument_prototype = max(request["cases"], key=len)
        self.output_prototype = request["output_prototype"]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self.validate_call:
            self.validate_call(arguments, keywords)
        converted = convert_arguments(arguments, self.argument_prototype)
        return convert_output(self.function(*converted, **keywords), self.output_prototype)


def decode_request(request: str | bytes) -> dict[str, Any]:
    """Return the fields of `TaskRecord.build_request`."""
    return decode_value(json.loads(request), is_trusted=True)


def build_response(
    status: Status | None, details: Sequence[str] = (), calls: Sequence[Call] = ()
) -> str:
    """Return what `TaskRecord.check_response` reads: a status, or else the calls."""
    try:
        encoded_calls = [call.to_json() for call in calls]
        return json.dumps({"status": status, "details": details, "calls": encoded_calls})
    except (RecursionError, ValueError) as error:  # a list that contains itself, a huge integer
        return build_response(Status.WRONG_SHAPE, [f"Its output cannot be compared: {error}"])


def run_answer(snapshot: Snapshot, request: Mapping[str, Any], watch: LibraryWatch) -> str:
    """Run a function on the cases of a decoded request, and return the response."""
    if is_empty_function(snapshot.function):
        return build_response(Status.NOT_ATTEMPTED)
    if snapshot.inputs.keys() & set(request["forbidden_tasks"]):
        return build_response(
            Status.BORROWED, ["This one is for pencil and paper. Type your numbers."]
        )
    calls = run_cases(snapshot.function, request["cases"], watch)
    if watch.violation:
        return build_response(Status.BORROWED, [watch.violation, "Write the calculation yourself."])
    hints = []
    arrays = [name for name, value in snapshot.inputs.items() if _is_table(value)]
    if arrays and any(request["cases"]):
        hints.append(f"It reads the notebook's `{arrays[0]}`. Did you mean one of its arguments?")
    return build_response(None, hints, calls)


def _is_table(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, np.ndarray) or bool(pandas and isinstance(value, pandas.DataFrame))


def find_misspelling(name: str, candidates: Collection[str]) -> str | None:
    """Return the candidate that looks like a misspelling of `name`."""
    lowered = {candidate.lower(): candidate for candidate in candidates if candidate != name}
    matches = difflib.get_close_matches(name.lower(), lowered, 1, MIN_NAME_SIMILARITY)
    return lowered[matches[0]] if matches else None


def describe_misspelling(name: str, misspelling: str) -> str:
    return f"You defined `{misspelling}`, but the task's function must be called `{name}`."


def is_student_function(value: Any, namespace: Mapping[str, Any]) -> bool:
    return inspect.isfunction(value) and value.__globals__ is namespace
