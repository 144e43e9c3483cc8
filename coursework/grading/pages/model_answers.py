"""The teacher's model answers, with the results of the teacher's own code and data."""

import copy
import json
import os
import re
from pathlib import Path

from coursework.assignment import Assignment
from coursework.errors import UserError
from coursework.grading.cache import JsonCache
from coursework.items import DISCUSSION, Item
from coursework.notebook import Node, get_code_sources, get_parameter

STRING_LITERAL = re.compile(r"""(?=(["'])(.+?)\1)""")


def build_model_answers(
    assignment: Assignment, cache: JsonCache
) -> tuple[dict[str, list[Node]], list[str]]:
    """Return each question's model cells by item name, and a warning if results are left out."""
    questions = [item for item in assignment.items if item.question]
    cells = {item.name: _get_answer_cells(assignment, item) for item in questions}
    code_cells = [cell for group in cells.values() for cell in group if cell.cell_type == "code"]
    if not (code_cells and _may_be_stale(assignment)):
        return cells, []
    statuses = {path: path.stat() for path in find_input_files(assignment)}
    versions = [(path, status.st_size, status.st_mtime_ns) for path, status in statuses.items()]
    inputs = get_code_sources(assignment.notebook), versions
    try:
        serialised = cache.get_or_compute(inputs, lambda: _execute_walkthrough(assignment))
    except UserError as error:
        for cell in code_cells:
            cell.outputs = []
        return cells, [f"The model answers show no results, since in {assignment.path} {error}"]
    outputs = json.loads(serialised, object_hook=Node)
    for cell in code_cells:
        cell.outputs = outputs[str(cell.index)]
    return cells, []


def _get_answer_cells(assignment: Assignment, item: Item) -> list[Node]:
    if item.question == DISCUSSION:
        return [Node(cell_type="markdown", source=get_parameter([item.source], "DISCUSSION"))]
    indices = {id(cell): index for index, cell in enumerate(assignment.notebook.cells)}
    cells = [Node(cell, index=indices[id(cell)]) for cell in assignment.get_model_cells(item.name)]
    cells[0].source = cells[0].source.split(item.question, 1)[-1]
    return cells


def _may_be_stale(assignment: Assignment) -> bool:
    """Only the bundled notebooks are known to be stored with the outputs of their code."""
    data_file = get_parameter(get_code_sources(assignment.notebook), "DATA_FILE")
    return bool(data_file) or not assignment.is_bundled


def find_input_files(assignment: Assignment) -> list[Path]:
    """Return the modules beside an edited walkthrough, and the files that its code names."""
    if not _may_be_stale(assignment):
        return []
    directory, sources = assignment.path.parent, get_code_sources(assignment.notebook)
    names = {text for _, text in STRING_LITERAL.findall("\n".join(sources))}
    paths = {directory / os.path.expanduser(name) for name in names}  # noqa: PTH111, never raises
    return sorted(filter(os.path.isfile, paths.union(directory.glob("*.py"))))


def _execute_walkthrough(assignment: Assignment) -> str:
    """Return, as JSON, the outputs of each cell by index."""
    from coursework.execution import create_scratch_directory, execute_notebook  # slow to import

    print(f"Running {assignment.path.name}, for the results in its model answers.")
    notebook = copy.deepcopy(assignment.notebook)
    with create_scratch_directory(notebook, assignment.path.parent) as working_directory:
        execute_notebook(notebook, working_directory)
    return json.dumps({index: cell.get("outputs") for index, cell in enumerate(notebook.cells)})
