"""Following a student's kernel from cell to cell."""

import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from coursework.checking.answer import find_misspelling, is_student_function
from coursework.checking.cell_roles import GIVEN_CELL_ID, is_given_cell
from coursework.checking.namespace import MISSING, NameTracker, is_setting
from coursework.checking.statements import find_cell_inputs, split_statements

SHADOWING_NOTE = (
    "`{name}` is also a name that this notebook gives. Your cells and answers use yours, and the "
    "given cells keep theirs."
)
OVERWRITING_NOTE = (
    "This cell has changed `{name}`, which the given cells use. If you did not mean to, rename "
    "yours and Run All."
)


@dataclass(frozen=True)
class UndefinedAnswer:
    """Stands for a task's function during its check cell, if it has never been defined."""

    task_name: str


def get_shell() -> Any:
    """Return the running IPython shell, or None, without importing IPython."""
    module = sys.modules.get("IPython.core.getipython")
    return module.get_ipython() if module else None


class KernelSession:
    """Makes sure that a given cell calls only answers that have passed as they are now.

    `prepare_answer(name, function)` checks a function, and returns what may be called for it.
    """

    current: ClassVar["KernelSession | None"] = None

    def __init__(self, shell: Any) -> None:
        self.tracker = NameTracker(shell.user_ns)
        self.task_names: Collection[str] = ()
        self.given_digests: Collection[str] = ()
        self.prepare_answer: Callable[[str, Any], Any] = lambda name, function: function
        self.syntax_errors: dict[str, SyntaxError] = {}
        self._given_cell_ids: set[str] = set()
        self._cell_id: str | None = None
        self._has_entered_cell = False
        self._bound_in_cell: dict[str, Any] = {}
        self._defining_cell_ids: dict[str, str | None] = {}
        self._renamed: dict[str, str] = {}
        self._checked_inputs: dict[str, tuple[Any, dict[str, Any]]] = {}
        shell.events.register("pre_run_cell", self._enter_cell)
        shell.events.register("post_run_cell", self._leave_cell)

    @classmethod
    def start(
        cls,
        task_names: Collection[str],
        given_digests: Collection[str],
        prepare_answer: Callable[[str, Any], Any],
    ) -> "KernelSession | None":
        """Return the kernel's one session, now serving these tasks, or None outside IPython."""
        if (shell := get_shell()) is None:
            return None
        if cls.current is None or cls.current.tracker.namespace is not shell.user_ns:
            cls.current = cls(shell)
        session = cls.current
        session.task_names, session.given_digests = task_names, given_digests
        session.prepare_answer = prepare_answer
        return session

    @staticmethod
    def get_execution_count() -> int | None:
        return getattr(get_shell(), "execution_count", None)

    def record_bindings(self) -> None:
        """Take note of what the running cell has bound so far."""
        if not self._has_entered_cell:  # this is the cell that imports the checks
            self.tracker.adopt_imports()
        bound = self.tracker.record_bindings()
        if self.tracker.is_in_given_cell:
            return
        self._bound_in_cell |= bound
        for name, value in bound.items():
            if name in self.task_names and callable(value):
                self._defining_cell_ids[name] = self._cell_id
                self.syntax_errors.pop(name, None)
                self._renamed.pop(name, None)

    def store_answer(self, name: str, answer: Any) -> None:
        """Keep a checked answer under its task's name, whatever later cells assign to that name."""
        if not isinstance(getattr(answer, "original", None), UndefinedAnswer):
            self.tracker.set_helper(name, answer)

    def record_inputs(self, name: str, function: Any, inputs: Mapping[str, Any]) -> None:
        helpers = {
            key: value
            for key, value in inputs.items()
            if callable(value) and key not in self.task_names
        }
        self._checked_inputs[name] = function, helpers

    def is_current(self, name: str, function: Any) -> bool:
        """Return whether `function`, and each helper that it uses, is the one last checked."""
        checked_function, helpers = self._checked_inputs.get(name, (MISSING, {}))
        if function is not checked_function or name in self.syntax_errors or name in self._renamed:
            return False
        layers = self.tracker.helpers, self.tracker.given, self.tracker.namespace
        return all(
            next((layer[key] for layer in layers if key in layer), None) is value
            for key, value in helpers.items()
        )

    def find_misspelling(self, name: str, is_unwritten: bool) -> str | None:
        """Return the function that replaced `name`, or that resembles it if it is unwritten."""
        if name in self._renamed or not is_unwritten:
            return self._renamed.get(name)
        return find_misspelling(name, self._find_own_functions(self.tracker.helpers))

    def _find_own_functions(self, values: Mapping[str, Any]) -> list[str]:
        return [
            name
            for name, value in values.items()
            if is_student_function(value, self.tracker.namespace) and name not in self.task_names
        ]

    def _enter_cell(self, cell: Any) -> None:
        source, self._cell_id = cell.raw_cell, getattr(cell, "cell_id", None)
        is_given = is_given_cell(source, self._cell_id, self.given_digests, self.task_names)
        if is_given and self._cell_id:  # so that it stays given when it is edited
            self._given_cell_ids.add(self._cell_id)
        is_given = is_given or self._cell_id in self._given_cell_ids
        self._has_entered_cell, self._bound_in_cell = True, {}
        self.tracker.separates_variables |= bool(GIVEN_CELL_ID.fullmatch(self._cell_id or ""))
        self.tracker.enter_cell(is_given)
        checks = [each for each in split_statements(source) if each.is_check]
        for name in {name for check in checks for name in check.bound_names} & {*self.task_names}:
            current = self.tracker.namespace.get(name, UndefinedAnswer(name))
            self.tracker.install({name: self.tracker.helpers.get(name, current)})
        if is_given and not checks and "checked" in self.tracker.namespace:
            self._install_answers(source)

    def _install_answers(self, source: str) -> None:
        inputs = find_cell_inputs(source, self.tracker.namespace)
        for name in self.task_names:
            if name in inputs and name in self.tracker.helpers and name not in self.tracker.given:
                answer = self.tracker.helpers[name]
                if not self.is_current(name, getattr(answer, "original", None)):
                    self.store_answer(name, answer := self.prepare_answer(name, answer))
                self.tracker.install({name: answer})

    def _leave_cell(self, result: Any) -> None:
        self.record_bindings()
        if result and isinstance(error := result.error_before_exec, SyntaxError):
            for statement in split_statements(result.info.raw_cell):
                if statement.is_definition:
                    names = statement.bound_names.intersection(self.task_names)
                    self.syntax_errors |= dict.fromkeys(names, error)
        self._detect_renaming()
        self._report_shared_names()
        for name in self.task_names:
            if isinstance(self.tracker.namespace.get(name), UndefinedAnswer):
                del self.tracker.namespace[name]
        self.tracker.leave_cell()

    def _report_shared_names(self) -> None:
        if not self._has_entered_cell or "checked" not in self.tracker.namespace:
            return
        for name, value in self._bound_in_cell.items():
            if name not in self.tracker.given or (is_setting(name) and not callable(value)):
                continue
            if is_student_function(value, self.tracker.namespace):
                print(SHADOWING_NOTE.format(name=name))
            elif self.tracker.given[name] is value and not callable(value):
                print(OVERWRITING_NOTE.format(name=name))

    def _detect_renaming(self) -> None:
        """Note a task whose cell now defines a similar name, and no longer the task's."""
        functions = self._find_own_functions(self._bound_in_cell)
        for name, cell_id in self._defining_cell_ids.items():
            if cell_id != self._cell_id or name in self._bound_in_cell:
                continue
            # Without cell ids, a longer name may be a helper in another cell.
            candidates = [
                other for other in functions if cell_id or abs(len(other) - len(name)) < 2
            ]
            if misspelling := find_misspelling(name, candidates):
                self._renamed[name] = misspelling
