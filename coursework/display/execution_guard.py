"""Refusing to show or write a result that rests on the variables of a failed cell.

A front end sends all the cells of a Run All at once, and after an error the kernel drops only
those that have already arrived. So every result goes through `display_result`. Where cell ids give
the order, it refuses below a failed cell. Elsewhere it refuses in each cell that uses, however
indirectly, a variable that the failed cell should have assigned.
"""

import ast
import gc
import inspect
import re
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import clear_output, display

from coursework.checking.statements import find_cell_inputs, find_cell_outputs, split_statements
from coursework.errors import UserError
from coursework.notebook import NUMBERED_CELL_ID

# Run All jumps to the last cell when it is done, so hold the view here until the reader moves.
SCROLL_HERE = """const hold = setInterval(() => element.scrollIntoView({block: "center"}), 100);
for (const move of ["keydown", "pointerdown", "wheel"])
  addEventListener(move, () => clearInterval(hold), {capture: true, once: true});
setTimeout(() => clearInterval(hold), 30000);"""
SKIPPED = "skipped after an earlier failure. Run it, or Run All."


class StaleResultError(UserError):
    """A cell gave no result because another has failed."""

    def __str__(self) -> str:
        return f"No result here until a cell above runs through. It said: {self.args[0]}"


@dataclass(frozen=True)
class Failure:
    message: str
    cell_index: int | None  # if known, every cell below it is refused
    source_names: set[str]  # assigning one of these again resolves a failure without an index
    stale_names: set[str]


class ExecutionGuard:
    """Follows the kernel from cell to cell, and keeps the failures that are not resolved."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.failures: dict[str, Failure] = {}  # by cell id or, without one, by source
        self.history: dict[str, str] = {}  # the sources that have run, oldest first
        self.source, self.key = "", ""
        self.cell_index: int | None = None
        self.has_numbered_ids = False

    def enter_cell(self, cell: Any) -> None:
        cell_id = getattr(cell, "cell_id", None)
        self.source, self.key = cell.raw_cell, cell_id or cell.raw_cell
        numbered = NUMBERED_CELL_ID.fullmatch(cell_id or "")
        self.cell_index = int(numbered[1]) if numbered else None
        self.has_numbered_ids |= bool(numbered)
        request = getattr(self.shell, "parent_header", None) or {}
        for key in [self.key, *request.get("metadata", {}).get("deletedCells", [])]:
            self.failures.pop(key, None)
            self.history.pop(key, None)
        if numbered and re.search(r"(?m)^from \w+\.teaching import", self.source):
            self.failures.clear()  # a run from the top begins

    def leave_cell(self, result: Any) -> None:
        if not result or not self.key or (self.has_numbered_ids and self.cell_index is None):
            return  # a cell that the reader has added stops no other
        if error := result.error_before_exec or result.error_in_exec:
            self._record_failure(error)
        elif self.failures:
            self._resolve_failures()
        self.history[self.key] = self.source

    def find_blocking_failure(self) -> Failure | None:
        if not self.failures or (self.has_numbered_ids and self.cell_index is None):
            return None
        failures = list(self.failures.values())
        cell_index = -1 if self.cell_index is None else self.cell_index
        above = [f for f in failures if f.cell_index is not None and f.cell_index < cell_index]
        if above:
            return min(above, key=lambda failure: failure.cell_index or 0)
        inputs = find_cell_inputs(self.source, self.shell.user_ns)
        return next((f for f in failures if f.cell_index is None and f.stale_names & inputs), None)

    def _resolve_failures(self) -> None:
        outputs, blocking = find_cell_outputs(self.source), self.find_blocking_failure()
        if blocking:
            blocking.stale_names.update(outputs)
            return
        for key, failure in list(self.failures.items()):
            failure.stale_names.difference_update(outputs)
            if failure.cell_index is None and failure.source_names & outputs:
                del self.failures[key]

    def _record_failure(self, error: BaseException) -> None:
        blocking = self.find_blocking_failure()
        is_definition = any(each.is_definition for each in split_statements(self.source))
        if blocking and not is_definition and not isinstance(error, UserError):
            clear_output()  # old variables caused this error, so its traceback would mislead
            print(error := StaleResultError(blocking.message))
        cell_index, names = self.cell_index, self._find_assigned_names()
        if isinstance(error, StaleResultError):
            message, cell_index = SKIPPED, None
        else:
            if isinstance(error, NameError):
                print(
                    "If that name belongs to a cell above, run that cell, or Run ▸ Run All Cells."
                )
            if cell_index is not None and not blocking:
                display({"application/javascript": SCROLL_HERE, "text/plain": ""}, raw=True)
            kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
            message = f"{kind}{error}".partition("\n")[0]
            if not names and isinstance(error, UserError):  # `stop_if` has rejected its inputs
                names = self._find_input_variables()
        self.failures[self.key] = Failure(message, cell_index, names, self._find_dependents(names))

    def _find_assigned_names(self) -> set[str]:
        """Loop variables and `ax` are left out, as many cells use the same ones."""
        statements = split_statements(self.source)
        names = {
            name
            for statement in statements
            if not isinstance(statement.node, ast.For | ast.With)
            for name in statement.bound_names
        }
        if any(statement.error for statement in statements):
            names.update(re.findall(r"(?m)^(\w+) *=", self.source))
        return names

    def _find_input_variables(self) -> set[str]:
        namespace = self.shell.user_ns
        names = find_cell_inputs(self.source, namespace) & namespace.keys()
        return {
            n for n in names if not callable(namespace[n]) and not inspect.ismodule(namespace[n])
        }

    def _find_dependents(self, names: set[str]) -> set[str]:
        """Return `names`, and every name that a cell has computed from them."""
        namespace, stale_names = self.shell.user_ns, set(names)
        cells = [
            (find_cell_inputs(source, namespace), find_cell_outputs(source))
            for source in self.history.values()
        ]
        while new_names := {n for i, o in cells if i & stale_names for n in o} - stale_names:
            stale_names |= new_names
        return stale_names


guard = ExecutionGuard(get_ipython())
if guard.shell:
    guard.shell.events.register("pre_run_cell", guard.enter_cell)
    guard.shell.events.register("post_run_cell", guard.leave_cell)
    # At the default of 700 to 2,000 objects, collections take a tenth of a Run All.
    gc.set_threshold(10_000)


def refuse_if_stale() -> None:
    if failure := guard.find_blocking_failure():
        raise StaleResultError(failure.message)


def display_result(data: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
    refuse_if_stale()
    display(data, metadata=metadata, raw=True)


def stop_if(condition: object, message: str) -> None:
    """End Run All here with one line, if going on would give meaningless results."""
    if condition:
        raise UserError(message)


def seeded(seed: Any) -> np.random.Generator:
    """Return the random generator for the SEED setting, or stop if that is not a valid seed."""
    is_valid = isinstance(seed, Integral) and 0 <= int(seed) < 2**32
    stop_if(not is_valid, f"SEED must be a whole number from 0 to 4 billion, but is {seed!r}.")
    return np.random.default_rng(seed)
