"""Reading, editing and executing notebooks in tests."""

import functools
import inspect
import re
from pathlib import Path

import nbformat

from coursework.bundled import NOTEBOOKS
from coursework.course import load_assignment
from coursework.notebook import find_tagged_cells, parse_notebook, read_notebook
from coursework.release import release_assignment

RELEASED_FORMATS = Path(__file__).parents[1] / "fixtures" / "released"
RELEASED = RELEASED_FORMATS / "1"
# Arguments for Python that run nbval on the notebooks named after them.
NBVAL_ARGUMENTS = [
    "-c",
    "from coursework.imports import disable_iri_validation; disable_iri_validation()\n"
    "import pytest; raise SystemExit(pytest.main())",
    "--nbval",
    "--nbval-current-env",
]


def load_walkthrough(number):
    return nbformat.from_dict(read_notebook(NOTEBOOKS[number - 1]))


def release_practice_copy(path, hints=True):
    name, content = next(iter(release_assignment(load_assignment(path), hints).files.items()))
    return nbformat.from_dict(parse_notebook(content, name))


@functools.cache
def _release_bundled_notebook(number):
    return release_practice_copy(NOTEBOOKS[number - 1])


def build_practice_copy(number):
    return nbformat.from_dict(_release_bundled_notebook(number))  # a deep copy


def get_solutions(number):
    """Return each task's name, and the source of its cell in the walkthrough."""
    items = load_assignment(NOTEBOOKS[number - 1]).items
    return {item.name: item.source for item in items if not item.question}


def find_stubs(notebook):
    cells = [cell for cell in notebook.cells if "# your code here" in cell.source]
    return {re.match(r"def (\w+)", cell.source)[1]: cell for cell in cells}


def fill_in_answers(notebook, style, skip=()):
    """Fill in a practice notebook, from a module of answers or a dict of their sources."""
    for name, stub in find_stubs(notebook).items():
        if name not in skip:
            is_source = isinstance(style, dict)
            stub.source = style[name] if is_source else inspect.getsource(getattr(style, name))
    return notebook


def list_outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def join_outputs(notebook):
    """All that the cells displayed, as text."""
    return "\n".join(each.get("text") or each.data["text/plain"] for each in list_outputs(notebook))


def apply_edits(notebook, edits):
    for fragment, replacement in edits.items():
        (cell,) = [cell for cell in notebook.cells if fragment in cell.source]
        cell.source = cell.source.replace(fragment, replacement)
    return notebook


def apply_settings(notebook, **settings):
    (cell,) = find_tagged_cells(notebook, "parameters")
    for name, value in settings.items():
        assert f"{name} = " in cell.source
        cell.source += f"\n{name} = {str(value) if isinstance(value, Path) else value!r}"
    return notebook
