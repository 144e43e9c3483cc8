"""Running the answers of a saved notebook one at a time, as a marking worker does."""

import base64
import functools
import json
import re
from pathlib import Path
from typing import Any

from coursework.checking.answer import (
    CheckedFunction,
    build_response,
    decode_request,
    describe_misspelling,
    find_misspelling,
    run_answer,
)
from coursework.checking.borrowing import LibraryWatch
from coursework.checking.namespace import NameTracker
from coursework.checking.result import Status
from coursework.checking.runner import Call, call_function, is_empty_function
from coursework.checking.slicing import CellStatement, index_statements, select_statements
from coursework.checking.snapshot import Snapshot
from coursework.checking.task import Function


class _IgnoreCalls:
    """Stands for `display` and `get_ipython`, which only a kernel has."""

    def __call__(self, *arguments: Any, **keywords: Any) -> "_IgnoreCalls":
        return self

    def __getattr__(self, name: str) -> "_IgnoreCalls":
        return self


def create_namespace() -> dict[str, Any]:
    return {"__name__": "__main__", "display": _IgnoreCalls(), "get_ipython": _IgnoreCalls()}


def load_reference(name: str, source: str) -> Function:
    """Return the function `name` that `Assignment.get_reference_source` defines."""
    namespace = create_namespace()
    exec(compile(source, f"the solution {name}", "exec"), namespace)
    return namespace[name]


class SavedNotebook:
    """A submission. Each task runs in a new namespace, with only the statements that it needs."""

    def __init__(self, job: str) -> None:
        data = json.loads(job)
        for file_name, content in data.get("files", {}).items():  # into the worker's own directory
            Path(file_name).write_bytes(base64.b64decode(content))
        self.task_names: list[str] = data["task_names"]
        self.cells: list[tuple[str, str, bool]] = data["cells"]  # type, source, is given
        code = [(source, is_given) for kind, source, is_given in self.cells if kind == "code"]
        self.statements = index_statements(code)
        self.earlier_tasks: dict[str, Function] = {}

    def run_task(self, request_text: str | bytes) -> str:
        """Return the response to `TaskRecord.build_request`."""
        request = decode_request(request_text)
        name, watch = request["name"], LibraryWatch(request["library_functions"])
        tracker, failures = self._run_statements(name, watch)
        function = tracker.build_view(is_given=False).get(name)
        if isinstance(function, SyntaxError):
            return build_response(*_describe_syntax_error(function))
        if watch.violation:
            return build_response(Status.BORROWED, [watch.violation])
        if not callable(function) or is_empty_function(function):
            return build_response(*self._explain_absence(name, failures))
        snapshot = Snapshot(function, tracker)
        for value in snapshot.inputs.values():
            if isinstance(value, SyntaxError):
                return build_response(*_describe_syntax_error(value))
        response = run_answer(snapshot, request, watch)
        cause = _find_failed_statement(response, failures)
        return build_response(*cause) if cause else response

    def keep_task(self, request_text: str | bytes) -> None:
        """Give the later tasks the student's own answer to this request, which has passed."""
        request = decode_request(request_text)
        tracker, _ = self._run_statements(request["name"], None)
        function = tracker.build_view(is_given=False)[request["name"]]
        copied = Snapshot(function, tracker).function
        self.earlier_tasks[request["name"]] = CheckedFunction(function, copied, request)

    def replace_task(self, request_text: str | bytes, reference_source: str) -> None:
        """Give the later tasks a right answer to this request, which has failed."""
        request = decode_request(request_text)
        # Loaded on first use, so that a reference that needs a file costs only its callers.
        load = functools.cache(lambda: load_reference(request["name"], reference_source))

        def function(*arguments: Any, **keywords: Any) -> Any:
            return load()(*arguments, **keywords)

        self.earlier_tasks[request["name"]] = CheckedFunction(function, function, request)

    def _run_statements(
        self, name: str, watch: LibraryWatch | None
    ) -> tuple[NameTracker, list[tuple[CellStatement, Call]]]:
        tracker, failures = NameTracker(create_namespace()), []
        for entry in select_statements(self.statements, name, self.earlier_tasks):
            tracker.enter_cell(entry.is_given)
            tracker.install(self.earlier_tasks)
            code = entry.statement.code
            if isinstance(code, SyntaxError):
                tracker.helpers |= dict.fromkeys(entry.statement.bound_names, code)
                tracker.assigned |= dict.fromkeys(entry.statement.bound_names, code)
            else:
                observer = None if entry.is_given else watch
                call = call_function(exec, [code, tracker.namespace], observer)
                if call.error_status:
                    failures.append((entry, call))
            tracker.leave_cell()
        for task_name, function in self.earlier_tasks.items():
            tracker.given[task_name] = tracker.helpers[task_name] = function
        return tracker, failures

    def _explain_absence(
        self, name: str, failures: list[tuple[CellStatement, Call]]
    ) -> tuple[Status, list[str]]:
        """Return why no attempt at `name` was defined."""
        if any(name in entry.statement.bound_names for entry, _ in failures):
            return _describe_failed_statement(*failures[0])
        definition = re.compile(rf"^\s*def\s+{name}\s*\((?s:.*?)\breturn\b", re.MULTILINE)
        for kind, source, is_given in self.cells:
            if is_given or not definition.search(source):
                continue
            if kind != "code":
                label = "Markdown" if kind == "markdown" else kind
                return Status.NOT_EXECUTABLE, [
                    f"`def {name}` is in a {label} cell, which is not run."
                ]
            if magic := re.match(r"\s*(%%\w+)", source):
                reason = f"`def {name}` is under `{magic[1]}`, which does not define it."
                return Status.NOT_EXECUTABLE, [reason]
        defined = {
            defined_name
            for entry in self.statements
            if entry.statement.is_definition and not entry.is_given
            for defined_name in entry.statement.bound_names
        }
        if misspelling := find_misspelling(name, defined - set(self.task_names)):
            return Status.MISSPELT, [describe_misspelling(name, misspelling)]
        return Status.NOT_ATTEMPTED, []


def _find_failed_statement(
    response: str, failures: list[tuple[CellStatement, Call]]
) -> tuple[Status, list[str]] | None:
    """Return the failed statement that is the cause of a NameError in a call, if any."""
    if not failures:
        return None
    errors = "\n".join(Call.from_json(call).error for call in json.loads(response)["calls"])
    undefined = set(re.findall(r"(?m)^NameError: name '(\w+)'", errors))
    for entry, call in failures:
        if undefined and not entry.statement.bound_names.isdisjoint({*undefined, "*"}):
            is_consequence = call.error.startswith("NameError")
            return _describe_failed_statement(*(failures[0] if is_consequence else (entry, call)))
    return None


def _describe_syntax_error(error: SyntaxError) -> tuple[Status, list[str]]:
    return Status.SYNTAX_ERROR, [error.msg, f"your line: {(error.text or '').strip()}"]


def _describe_failed_statement(entry: CellStatement, call: Call) -> tuple[Status, list[str]]:
    line = entry.statement.text.strip().splitlines()[0]
    status = call.error_status or Status.RAISES
    return status, [f"It needs `{line}`, which fails in marking.", f"raised:   {call.error}"]
