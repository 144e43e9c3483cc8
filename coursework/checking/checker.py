"""The calls that a practice copy makes: check, checked, passed and progress."""

from __future__ import annotations

import ast
import base64
import dataclasses
import json
import lzma
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from coursework.checking.answer import (
    CheckedFunction,
    decode_request,
    describe_misspelling,
    is_student_function,
    run_answer,
)
from coursework.checking.borrowing import LibraryWatch
from coursework.checking.cell_roles import compute_cell_digest
from coursework.checking.kernel import KernelSession, UndefinedAnswer
from coursework.checking.namespace import NameTracker
from coursework.checking.record import TaskRecord
from coursework.checking.result import CheckResult, Status
from coursework.checking.runner import is_empty_function
from coursework.checking.snapshot import Snapshot
from coursework.checking.statements import split_statements
from coursework.checking.task import Function
from coursework.errors import UserError
from coursework.notebook import get_code_sources

if TYPE_CHECKING:
    from coursework.assignment import Assignment

RECORD_VERSION = 1


@dataclass(frozen=True)
class TaskSet:
    """The tasks of one assignment. A handout's have no references."""

    task_names: Sequence[str]
    get_record: Callable[[str], TaskRecord]
    given_cell_digests: Collection[str]
    given_names: Collection[str]
    optional_names: Collection[str]
    load_reference: Callable[[str], Function] | None = None


class PrintedResult(CheckResult):
    """A result that has been printed, and so is not echoed as the value of the same cell."""

    def _ipython_display_(self) -> None:
        if vars(self).get("execution_count") != KernelSession.get_execution_count():
            print(self)


class FailedFunction:
    """Stands for an answer that does not pass, so that no result comes from it."""

    def __init__(self, original: Function, result: CheckResult) -> None:
        self.original = self.__wrapped__ = original
        self.result, self.__name__ = result, result.name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        raise UserError(f"{self.result.headline}. Run its check to see why.")


def encode_records(assignment: Assignment) -> str:
    """Run the solutions, and return the text from which `Checker.from_record` checks answers."""
    data = {
        "version": RECORD_VERSION,
        "tasks": {name: assignment.record_task(name).to_json() for name in assignment.task_names},
        "given_cells": sorted(assignment.given_cell_digests),
        "given_names": sorted(_find_given_names(assignment)),
        "optional": [item.name for item in assignment.items if item.is_optional],
    }
    return base64.b64encode(lzma.compress(json.dumps(data).encode())).decode()


def _find_given_names(assignment: Assignment) -> set[str]:
    """Return the functions that the given cells define."""
    return {
        statement.node.name
        for source in get_code_sources(assignment.notebook)
        if "def " in source and compute_cell_digest(source) in assignment.given_cell_digests
        for statement in split_statements(source)
        if isinstance(statement.node, ast.FunctionDef)
    }


class Checker:
    """Checks functions against the tasks of the same names."""

    def __init__(self, task_sets: Iterable[TaskSet]) -> None:
        task_sets = list(task_sets)
        self._task_sets = {name: tasks for tasks in task_sets for name in tasks.task_names}
        self._requests: dict[str, dict[str, Any]] = {}
        digests = {digest for tasks in task_sets for digest in tasks.given_cell_digests}
        self._session = KernelSession.start(self._task_sets, digests, self._prepare_answer)

    @classmethod
    def from_assignments(cls, assignments: Iterable[Assignment]) -> Checker:
        return cls(
            TaskSet(
                assignment.task_names,
                assignment.record_task,
                assignment.given_cell_digests,
                _find_given_names(assignment),
                [item.name for item in assignment.items if item.is_optional],
                assignment.load_function,
            )
            for assignment in assignments
        )

    @classmethod
    def from_record(cls, text: str) -> Checker:
        """Return the checker of a handout, given the text of `encode_records`."""
        try:
            data = json.loads(lzma.decompress(base64.b64decode(text)))
        except (ValueError, lzma.LZMAError):
            raise UserError("This cell was edited. Copy it again from the handout.") from None
        if data["version"] > RECORD_VERSION:
            raise UserError("This notebook needs a later ml-coursework. Upgrade the package.")
        records = {name: TaskRecord.from_json(task) for name, task in data["tasks"].items()}
        return cls(
            [
                TaskSet(
                    list(records),
                    records.__getitem__,
                    data["given_cells"],
                    data["given_names"],
                    data["optional"],
                )
            ]
        )

    def check(self, function: Function) -> CheckResult:
        """Check `function` against the task of the same name. Print the result and return it."""
        name = self._find_task_name(function)
        result = PrintedResult(**vars(self._check_answer(name, function)[0]))
        vars(result)["execution_count"] = KernelSession.get_execution_count()
        print(result)
        return result

    def checked(self, function: Function, optional: bool = False) -> Function:
        """Check `function`, and unless it passes or is `optional`, stop with the result.

        Return a version that works with whatever the later cells give it.
        """
        name = self._find_task_name(function)
        result, answer = self._check_answer(name, function)
        if self._session:
            self._session.store_answer(name, answer)
        if not result.passed and (not optional or _is_autograding()):  # nbgrader counts only errors
            raise UserError(str(result))
        print(result)
        if not result.passed:
            print("This task is optional, so the notebook goes on without it.")
        return answer

    def passed(self, *functions: Function) -> bool:
        """Return whether these tasks have passed: an optional one at all, any other in full."""
        for function in functions:
            name = self._find_task_name(function)
            is_optional = name in self._task_sets[name].optional_names
            if not isinstance(function, CheckedFunction):
                print(f"Skipped, as this needs the {'optional' if is_optional else 'task'} {name}.")
                return False
            if function.validate_call and not is_optional:
                parameter = self._task_sets[name].get_record(name).variant_parameter
                print(f"Skipped, as this needs {name} to pass for every {parameter}.")
                return False
        return True

    def progress(self, names: str, namespace: dict[str, Any], file: str | None = None) -> None:
        """List the results of the tasks in `names`, as `namespace` holds them.

        Stored practice copies of format 2 pass `file`, which is not used.
        """
        tracker = self._get_tracker(namespace)
        view = tracker.build_view(is_given=False)
        results = [self._check_answer(name, view.get(name), tracker)[0] for name in names.split()]
        print(*(result.headline for result in results), sep="\n")
        if any(result.status is Status.NOT_RUN for result in results):
            print("A task is listed as not run until you run its cell.")
        print(f"{sum(result.passed for result in results)} of {len(results)} tasks pass.")

    def _get_tracker(self, namespace: dict[str, Any] | None) -> NameTracker:
        if self._session and namespace is self._session.tracker.namespace:
            self._session.record_bindings()
            return self._session.tracker
        return NameTracker({} if namespace is None else namespace)

    def _find_namespace(self, function: Any) -> dict[str, Any] | None:
        function = _unwrap(function)
        if self._session:
            namespace = self._session.tracker.namespace
            if not hasattr(function, "__globals__") or is_student_function(function, namespace):
                return namespace
        return getattr(function, "__globals__", None)

    def _find_task_name(self, function: Any) -> str:
        """Go by the variable that holds `function`, since a lambda has no name of its own."""
        variables = self._find_namespace(function) or {}
        if self._session:
            variables = variables | self._session.tracker.namespace
        own_name = getattr(function, "task_name", getattr(function, "__name__", None))
        names = [name for name in self._task_sets if variables.get(name) is function]
        if own_name in self._task_sets and (own_name in names or not names):
            return str(own_name)
        if not names:
            raise UserError(
                f"No task is called {own_name or function!r}. Pass the function itself, under its "
                f"task's name: {', '.join(self._task_sets)}."
            )
        return names[0]

    def _check_answer(
        self,
        name: str,
        function: Any,
        tracker: NameTracker | None = None,
        callers: tuple[str, ...] = (),
    ) -> tuple[CheckResult, Function]:
        """Return the result, and what later cells get. `callers` are waiting for this result."""
        function = _unwrap(function)
        tracker = tracker or self._get_tracker(self._find_namespace(function))
        if result := self._explain_absence(name, function, tracker):
            return result, FailedFunction(function, result)
        tasks, blocking = self._task_sets[name], []
        record = tasks.get_record(name)

        def resolve_task(other_name: str, value: Any) -> Any:
            if other_name in (name, *callers, *record.forbidden_tasks):
                return value
            result, answer = self._resolve_dependency(other_name, value, tracker, (name, *callers))
            if result and not result.passed:
                blocking.append(_describe_dependency(name, result))
            return answer

        snapshot = Snapshot(function, tracker, set(tasks.task_names) - {name}, resolve_task)
        for given_name in sorted(snapshot.undefined_names.intersection(tasks.given_names)):
            blocking.append(_describe_dependency(name, CheckResult(given_name, Status.NOT_RUN)))
        if name not in self._requests:
            self._requests[name] = decode_request(record.build_request())
        request, watch = self._requests[name], LibraryWatch(record.library_functions)
        if blocking:
            result = blocking[0]
        else:
            result = record.check_response(run_answer(snapshot, request, watch))
        if self._session:
            self._session.record_inputs(name, function, snapshot.inputs)
        if not result.passed:
            return result, FailedFunction(function, result)
        validate_call = None if result.is_complete else _build_variant_guard(record, result)
        return result, CheckedFunction(function, snapshot.function, request, validate_call)

    def _explain_absence(
        self, name: str, function: Any, tracker: NameTracker
    ) -> CheckResult | None:
        """Return a result if there is no current attempt at `name` to run."""
        is_missing = function is None or isinstance(function, UndefinedAnswer)
        if self._session and tracker is self._session.tracker:
            if error := self._session.syntax_errors.get(name):
                details = f"line {error.lineno}: {error.msg}", "Mend its cell and run it again."
                return CheckResult(name, Status.SYNTAX_ERROR, details)
            is_unwritten = is_missing or is_empty_function(function)
            if misspelling := self._session.find_misspelling(name, is_unwritten):
                return CheckResult(
                    name, Status.MISSPELT, (describe_misspelling(name, misspelling),)
                )
        if is_missing:
            return CheckResult(name, Status.NOT_RUN, ("Run the cell that defines it.",))
        if not callable(function):
            reason = f"`{name}` holds a value of type {type(function).__name__}, not a function."
            return CheckResult(name, Status.NOT_RUN, (reason, "Run the cell that defines it."))
        if is_empty_function(function):
            advice = "After typing your answer, run that cell, then this check."
            return CheckResult(name, Status.NOT_ATTEMPTED, (advice,))
        return None

    def _resolve_dependency(
        self, name: str, value: Any, tracker: NameTracker, callers: tuple[str, ...]
    ) -> tuple[CheckResult | None, Any]:
        """Return the result of a task that an answer uses, and what stands for it."""
        original = _unwrap(value)
        if callable(original) and not isinstance(original, UndefinedAnswer):
            is_imported = (
                getattr(original, "__globals__", tracker.namespace) is not tracker.namespace
            )
            if is_imported or tracker.is_given(original):
                return None, value
        is_current = not self._session or self._session.is_current(name, original)
        if isinstance(value, CheckedFunction) and is_current:
            return None, value
        result, answer = self._check_answer(name, value, tracker, callers)
        if not result.passed and (reference := self._load_replacement(name)):
            return None, reference
        return result, answer

    def _load_replacement(self, name: str) -> Function | None:
        """Under nbgrader, as in marking, a failed task must not cost the later ones."""
        load_reference = self._task_sets[name].load_reference
        return load_reference(name) if load_reference and _is_autograding() else None

    def _prepare_answer(self, name: str, function: Any) -> Function:
        """Return what a given cell gets for a task that has changed since its last check."""
        return self._check_answer(name, function)[1]


def _is_autograding() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def _unwrap(function: Any) -> Any:
    return function.original if isinstance(function, CheckedFunction | FailedFunction) else function


def _describe_dependency(name: str, result: CheckResult) -> CheckResult:
    if result.dependency:
        return dataclasses.replace(result, name=name)
    if result.status is Status.NOT_RUN:
        status, reason = Status.DEPENDENCY_NOT_RUN, "has not been run"
    else:
        status, reason = Status.DEPENDENCY_FAILS, "does not pass yet"
    details = (f"Your function uses `{result.name}`, which {reason}.",)
    return CheckResult(name, status, details, dependency=result.name)


def _build_variant_guard(
    record: TaskRecord, result: CheckResult
) -> Callable[[Sequence[Any], Mapping[str, Any]], None]:
    def validate_call(arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        if (variant := record.get_variant(arguments, keywords)) not in result.variants:
            raise UserError(
                f"`{record.name}` has passed for {' and '.join(result.variants)} only, so it "
                f"cannot be used with {variant}. Complete it, or change that setting."
            )

    return validate_call
