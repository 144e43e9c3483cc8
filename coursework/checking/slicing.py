"""Selecting the statements of a notebook that one function needs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from coursework.checking.statements import Statement, split_statements


@dataclass(frozen=True, eq=False)
class CellStatement:
    cell_index: int
    is_given: bool
    statement: Statement


def index_statements(cells: Sequence[tuple[str, bool]]) -> list[CellStatement]:
    """Split code cells, each a source and whether it is given, into their statements."""
    return [
        CellStatement(cell_index, is_given, statement)
        for cell_index, (source, is_given) in enumerate(cells)
        for statement in split_statements(source)
    ]


def select_statements(
    notebook: Sequence[CellStatement], name: str, provided_names: Collection[str] = ()
) -> list[CellStatement]:
    """Return, in order, the statements that `name` needs apart from `provided_names`.

    A name means what it did at the last definition or check of `name`, as later cells may reuse it.
    """
    binding = [entry for entry in notebook if name in entry.statement.bound_names]
    anchors = [e for e in binding if e.statement.is_definition or e.statement.is_check] or binding
    last_index = anchors[-1].cell_index if anchors else len(notebook)
    usable = [entry for entry in notebook if not entry.statement.is_check]
    selected = {e for e in usable if "*" in e.statement.bound_names and e.cell_index <= last_index}
    pending, visited = {name}, set(provided_names)
    while pending:
        visited.add(needed_name := pending.pop())
        for entry in _find_bindings(usable, needed_name, last_index):
            selected.add(entry)
            pending |= entry.statement.read_names - visited
    return [entry for entry in notebook if entry in selected]


def _find_bindings(
    notebook: list[CellStatement], name: str, last_index: int
) -> list[CellStatement]:
    binding = [entry for entry in notebook if name in entry.statement.bound_names]
    binding = [entry for entry in binding if entry.cell_index <= last_index] or binding
    if any(entry.statement.is_definition and not entry.is_given for entry in binding):
        # The student's helper wins, so a given variable of that name need not be computed.
        return [entry for entry in binding if entry.statement.is_definition or not entry.is_given]
    return binding
