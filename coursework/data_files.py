"""The data files that a walkthrough reads. Students get a copy of each, beside the notebook."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coursework.checking.statements import find_cell_outputs, split_statements
from coursework.errors import UserError
from coursework.notebook import Node, get_tags
from coursework.parameters import evaluate_parameter, replace_parameter, replace_string
from coursework.privacy import MODEL_TAGS, find_public_cells

READER_NAME = re.compile(r"read_\w+|load\w*|genfromtxt|imread|open")
WRITER_NAME = re.compile(r"to_\w+|save\w*|write\w*|dump")
PATH_METHODS = {"open", "read_text", "read_bytes", "write_text", "write_bytes"}
WRITE_MODE = re.compile(r"[wax][bt+]*")


@dataclass(frozen=True)
class DataFile:
    path: Path
    written_path: str  # as the notebook has it
    setting: str = ""  # empty if a call names the file by a string literal

    @property
    def has_directory(self) -> bool:
        return self.written_path != self.path.name

    def is_named_in(self, source: str) -> bool:
        return self.path.name in source or bool(self.setting and self.setting in source)

    def remove_directory(self, source: str) -> str:
        """Make the code `source` name the copy, as the teacher's path is private."""
        if not self.has_directory:
            return source
        if self.setting:
            source = replace_parameter(source, self.setting, self.path.name)
        return replace_string(source, self.written_path, self.path.name)


def find_data_files(notebook: Node, directory: Path) -> list[DataFile]:
    """Return the files that given cells name, in a `*_FILE` setting or in a call that reads one.

    A file that the notebook writes is left out, since it holds the teacher's results.
    """
    cells = [cell for cell in find_public_cells(notebook) if cell.cell_type == "code"]
    given_sources = [cell.source for cell in cells if MODEL_TAGS.isdisjoint(get_tags(cell))]
    output_names = {
        _get_operand_text(operand)
        for call in _find_calls([cell.source for cell in cells])
        if _is_write(call)
        for operand in _list_operands(call)
    }
    files = []
    for name in sorted(set().union(*map(find_cell_outputs, given_sources))):
        if name == "DATA_FILE" or (name.endswith("_FILE") and name not in output_names):
            value = evaluate_parameter(notebook, name, directory)
            if value and isinstance(value, str | Path):
                files.append(_locate_file(directory, str(value), name))
    for call in _find_calls(given_sources):
        match _list_operands(call):
            case [ast.Constant(str(text)), *_] if READER_NAME.fullmatch(_get_function_name(call)):
                if text not in output_names:
                    files.append(_locate_file(directory, text))
    # Unlike Path.is_file, this does not raise on a string that is too long for a path.
    existing = [file for file in dict.fromkeys(files) if os.path.isfile(file.path)]  # noqa: PTH113
    for file in files:
        if file.setting == "DATA_FILE" and file not in existing:
            raise UserError(f"DATA_FILE names {file.path}, which is not a file")
    return existing


def _locate_file(directory: Path, written_path: str, setting: str = "") -> DataFile:
    return DataFile(directory / os.path.expanduser(written_path), written_path, setting)  # noqa: PTH111


def _find_calls(sources: list[str]) -> Iterator[ast.Call]:
    for source in sources:
        for statement in split_statements(source):
            if statement.node:
                yield from (node for node in ast.walk(statement.node) if isinstance(node, ast.Call))


def _get_function_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", "") or getattr(call.func, "id", "")


def _list_operands(call: ast.Call) -> list[ast.expr]:
    """Return the expressions that may be a path or a mode, without `Path(…)` around them."""
    operands = [*call.args, *(keyword.value for keyword in call.keywords)]
    if isinstance(call.func, ast.Attribute) and call.func.attr in PATH_METHODS:
        is_path_call = isinstance(call.func.value, ast.Call)
        operands.insert(0 if is_path_call else len(operands), call.func.value)
    return list(map(_unwrap_path, operands))


def _unwrap_path(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(ast.Name("Path") | ast.Attribute(attr="Path"), [argument]):
            return argument
    return node


def _get_operand_text(node: ast.expr) -> str:
    """Return the value of a literal or the name of a variable, or else ""."""
    return str(node.value) if isinstance(node, ast.Constant) else getattr(node, "id", "")


def _is_write(call: ast.Call) -> bool:
    if (name := _get_function_name(call)) != "open":
        return bool(WRITER_NAME.fullmatch(name))
    literals = [node.value for node in _list_operands(call) if isinstance(node, ast.Constant)]
    return any(WRITE_MODE.fullmatch(str(literal)) for literal in literals)
