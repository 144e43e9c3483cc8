"""The files that students get: a practice copy or a walkthrough with nothing private, and data."""

import ast
import builtins
import copy
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from coursework.assignment import Assignment
from coursework.checking.checker import encode_records
from coursework.checking.statements import find_cell_inputs, find_cell_outputs, split_statements
from coursework.course import FORMAT_VERSION
from coursework.data_files import DataFile, find_data_files
from coursework.errors import UserError
from coursework.metadata import remove_private_metadata
from coursework.notebook import (
    KERNEL_METADATA,
    Node,
    find_tagged_cells,
    get_code_sources,
    get_coursework_metadata,
    get_tags,
    is_practice_copy,
    read_notebook,
    serialise_notebook,
)
from coursework.parameters import evaluate_parameter, replace_parameter
from coursework.practice_cells import build_practice_cells
from coursework.privacy import (
    describe_private_cell,
    find_private_cells,
    find_public_cells,
    get_normalised_tags,
    remove_comments,
    remove_marking_regions,
)

PUBLIC_COURSEWORK_KEYS = "assignment", "format", "practice", "walkthrough"


@dataclass
class Release:
    files: dict[str, bytes] = field(default_factory=dict)  # by name; the notebook is first
    removed: list[str] = field(default_factory=list)


def release_assignment(assignment: Assignment, hints: bool = True) -> Release:
    """Return the practice copy of `assignment`. Refuse if a solution raises or would be exposed."""
    name = f"practice_{assignment.path.stem}.ipynb"
    release, notebook = Release({name: b""}), copy.deepcopy(assignment.notebook)
    metadata = {"assignment": assignment.id, "format": FORMAT_VERSION, "practice": True}
    data_files, record = assignment.data_files, ""
    if not assignment.is_bundled:
        assignment.validate_solutions()
        record = encode_records(assignment)
        metadata["walkthrough"] = assignment.path.name
    try:
        _add_data_files(notebook, data_files, release)
        _reset_identity(notebook, assignment.path.parent)
        notebook.cells = build_practice_cells(assignment, hints, record, notebook, release.removed)
        _validate_practice_cells(notebook.cells, assignment)
    except UserError as error:
        raise UserError(f"{assignment.path}: {error}") from None
    notebook.nbformat, notebook.nbformat_minor = 4, 5  # the first version with cell ids
    release.removed += _remove_hidden_content(notebook, metadata)
    release.files[name] = serialise_notebook(notebook)
    return release


def publish_walkthrough(path: Path) -> Release:
    """Return the notebook at `path`, solutions included, without what is for the teacher alone."""
    release, notebook = Release({path.name: b""}), read_notebook(path)
    data_files = find_data_files(notebook, path.parent)
    release.removed += map(describe_private_cell, find_private_cells(notebook))
    notebook.cells = find_public_cells(notebook)
    _add_data_files(notebook, data_files, release)
    if not is_practice_copy(notebook):
        release.removed += _remove_marking_content(notebook)
    stored = get_coursework_metadata(notebook)
    metadata = {key: stored[key] for key in PUBLIC_COURSEWORK_KEYS if key in stored}
    release.removed += _remove_hidden_content(notebook, metadata)
    release.files[path.name] = serialise_notebook(notebook)
    return release


def _add_data_files(notebook: Node, data_files: list[DataFile], release: Release) -> None:
    """Copy the files into `release`, and make the code and the outputs name the copies."""
    for file in data_files:
        content = file.path.read_bytes()
        if release.files.setdefault(file.path.name, content) != content:
            raise UserError(f"two different files would both be called {file.path.name}")
        if not file.has_directory:
            continue
        release.removed.append(f"the directory in {file.setting or file.written_path}")
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.source = file.remove_directory(cell.source)
                replace_output_text(cell, file.written_path, file.path.name)


def replace_output_text(cell: Node, old_text: str, new_text: str) -> None:
    for output in cell.get("outputs") or []:
        for container in (output, output.get("data", {})):
            for key, value in container.items():
                if key.startswith("text") and isinstance(value, str):
                    container[key] = value.replace(old_text, new_text)


def _reset_identity(notebook: Node, directory: Path) -> None:
    """Clear the teacher's name, and keep a student's report from replacing the walkthrough's."""
    for cell in find_tagged_cells(notebook, "parameters"):
        if errors := [each.error for each in split_statements(cell.source) if each.error]:
            raise UserError(f"the settings have a syntax error: {errors[0].msg}")
        values = {"NAME": "", "STUDENT_NUMBER": ""}
        has_report = "REPORT" in find_cell_outputs(cell.source)
        if has_report and (report := evaluate_parameter(notebook, "REPORT", directory)):
            values["REPORT"] = f"practice_{Path(str(report)).name}"
        for name, value in values.items():
            cell.source = replace_parameter(cell.source, name, value)


def _validate_practice_cells(cells: list[Node], assignment: Assignment) -> None:
    """Refuse a handout that shows a task's solution, or that needs a removed definition."""
    code_cells = [cell for cell in cells if cell.cell_type == "code"]
    given_sources = [cell.source for cell in code_cells if "solution" not in get_tags(cell)]
    nodes = [statement.node for source in given_sources for statement in split_statements(source)]
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name in assignment.task_names:
            raise UserError(f"`{node.name}` is defined in a second cell, which students would get")
    removed_names = set().union(*map(find_cell_outputs, get_code_sources(assignment.notebook)))
    removed_names -= set(dir(builtins)).union(*(find_cell_outputs(c.source) for c in code_cells))
    for cell in code_cells:
        if missing := sorted(find_cell_inputs(cell.source, {}) & removed_names):
            raise UserError(
                f"the cell {cell.source[:40]!r} uses `{missing[0]}`, which only a solution or a "
                "private cell defines. Move that definition to a cell that students get"
            )


def _remove_marking_content(notebook: Node) -> list[str]:
    """Remove hidden tests, mark schemes and the outputs of `remove-output` cells, and list them."""
    removed = []
    for cell in notebook.cells:
        source = remove_marking_regions(cell.source)
        if source != cell.source:
            removed.append(f"hidden tests or a mark scheme, in the cell {source[:40]!r}")
        cell.source = source
        if cell.get("outputs") and "remove-output" in get_normalised_tags(cell):
            removed.append(f"the output of the cell {source[:40]!r}")
            cell.outputs = []
    return removed


def _remove_hidden_content(notebook: Node, metadata: dict[str, Any]) -> list[str]:
    """Remove comments, unused attachments and metadata not known to be public, and list them."""
    cell_counts: Counter[str] = Counter()
    keys = set(notebook.metadata) - {*KERNEL_METADATA, "coursework"}
    notebook.metadata = Node(KERNEL_METADATA, coursework=metadata)
    for cell in notebook.cells:
        if (source := remove_comments(cell)) != cell.source:
            cell_counts["HTML or other comments"] += 1
            cell.source = source
        for name in list(cell.get("attachments") or {}):
            if name not in cell.source and name not in unquote(cell.source):
                del cell.attachments[name]
                cell_counts["unused attachments"] += 1
        keys |= remove_private_metadata(cell)
    removed = [f"{kind}, in {count} of the cells" for kind, count in cell_counts.items()]
    if keys:
        removed.append(f"metadata: {', '.join(sorted(keys))}")
    return removed
