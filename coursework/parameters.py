"""Evaluating and replacing the settings of a walkthrough."""

import ast
import contextlib
from pathlib import Path
from typing import Any

from coursework.checking.runner import call_function
from coursework.checking.saved import load_reference
from coursework.checking.slicing import CellStatement, index_statements, select_statements
from coursework.checking.statements import Statement, split_statements
from coursework.errors import UserError
from coursework.notebook import Node, get_code_sources


def join_statements(entries: list[CellStatement]) -> str:
    """Return the source of `entries`, without comments or magics."""
    statements = [entry.statement for entry in entries]
    return "\n".join(ast.unparse(each.node) if each.node else each.text for each in statements)


def evaluate_parameter(notebook: Node, name: str, directory: Path) -> Any:
    """Run, in `directory`, only the statements that the variable `name` needs."""
    statements = index_statements([(source, True) for source in get_code_sources(notebook)])
    source = join_statements(select_statements(statements, name))
    with contextlib.chdir(directory):
        call = call_function(load_reference, [name, source])
    if call.error_status:
        raise UserError(f"the setting {name} cannot be evaluated: {call.error}")
    return call.output


def replace_parameter(source: str, name: str, value: str) -> str:
    """Make each top-level assignment to `name` assign the string `value`."""
    for statement in split_statements(source):
        match statement.node:
            case ast.Assign([ast.Name(target)], old) | ast.AnnAssign(ast.Name(target), _, old):
                if target == name and old:
                    head, _, tail = statement.text.partition("=")
                    tail = tail.replace(_get_segment(statement, old), _format_string(value), 1)
                    source = source.replace(statement.text, f"{head}={tail}")
    return source


def replace_string(source: str, old_value: str, new_value: str) -> str:
    """Replace each string literal whose value is `old_value`."""
    for statement in split_statements(source):
        for node in ast.walk(statement.node) if statement.node else ():
            if isinstance(node, ast.Constant) and node.value == old_value:
                source = source.replace(_get_segment(statement, node), _format_string(new_value))
    return source


def _get_segment(statement: Statement, node: ast.expr) -> str:
    assert statement.node
    padded_text = "\n" * (statement.node.lineno - 1) + statement.text  # lines count from the cell
    return str(ast.get_source_segment(padded_text, node))


def _format_string(value: str) -> str:
    return repr(value) if '"' in value else f'"{repr(value)[1:-1]}"'
