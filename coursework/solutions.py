"""Loading a walkthrough's functions, each with only the statements that it needs."""

import contextlib
import functools
import inspect
from pathlib import Path
from typing import Any

from coursework.checking.runner import call_function
from coursework.checking.saved import load_reference
from coursework.checking.slicing import CellStatement, index_statements, select_statements
from coursework.checking.task import Function
from coursework.errors import UserError
from coursework.notebook import Node, get_code_sources, get_tags
from coursework.parameters import join_statements


class Solutions:
    """If `may_read_files`, each function runs in the directory of `path`, as in the notebook."""

    def __init__(self, path: Path, notebook: Node, may_read_files: bool) -> None:
        self._path, self._notebook, self._may_read_files = path, notebook, may_read_files
        self._functions: dict[str, Function] = {}

    @functools.cached_property
    def _statements(self) -> list[CellStatement]:
        return index_statements([(source, True) for source in get_code_sources(self._notebook)])

    def _select_statements(self, name: str) -> list[CellStatement]:
        """A worked example further down may define `name` again, and must not replace it."""
        code_cells = [cell for cell in self._notebook.cells if cell.cell_type == "code"]
        definitions = [entry for entry in self._statements if name in entry.statement.bound_names]
        solutions = [
            entry for entry in definitions if "solution" in get_tags(code_cells[entry.cell_index])
        ]
        excluded = set(definitions) - set(solutions or definitions)
        return select_statements([each for each in self._statements if each not in excluded], name)

    def get_source(self, name: str) -> str:
        """Return the statements that define `name` and what it needs, or ""."""
        return join_statements(self._select_statements(name))

    def find_used_names(self, name: str) -> set[str]:
        """Return the global names that `get_source(name)` binds."""
        return set().union(*(each.statement.bound_names for each in self._select_statements(name)))

    def load_function(self, name: str) -> Function:
        if name not in self._functions:
            if not (source := self.get_source(name)):
                raise UserError(f"{self._path} defines no `{name}`, which its checks file uses")
            with contextlib.chdir(self._path.parent):
                call = call_function(load_reference, [name, source])
            if call.error_status:
                raise UserError(f"{self._path}: the solution `{name}` does not load: {call.error}")
            self._functions[name] = self._bind_directory(call.output)
        return self._functions[name]

    def _bind_directory(self, function: Function) -> Function:
        if not (self._may_read_files and inspect.isroutine(function)):
            return function

        @functools.wraps(function)
        def call_in_directory(*arguments: Any, **keywords: Any) -> Any:
            with contextlib.chdir(self._path.parent):
                return function(*arguments, **keywords)

        return call_in_directory
