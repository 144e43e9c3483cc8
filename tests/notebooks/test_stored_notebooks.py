"""What the stored notebooks must be like, and proof that nbval notices when a result changes."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from coursework.display.explorer import WIDGET_VIEW
from coursework.refresh import refresh_notebook
from tests.support.notebooks import (
    NBVAL_ARGUMENTS,
    find_tagged_cells,
    join_outputs,
    list_outputs,
    load_walkthrough,
)

each_notebook = pytest.mark.parametrize("number", range(1, 6))


@each_notebook
def test_every_cell_is_stored_clean_and_checked(number):
    notebook = load_walkthrough(number)
    assert (
        len(find_tagged_cells(notebook, "parameters")) == 1 and "widgets" not in notebook.metadata
    )
    for cell in notebook.cells:
        assert cell.get("execution_count", "markdown") and cell.metadata.slideshow.slide_type
        assert "nbval" not in f"{cell.source}{cell.metadata}".lower()
    for output in list_outputs(notebook):
        assert output.output_type == "display_data" and WIDGET_VIEW not in output.data
    assert not re.search(r"✗|\bnan\b|\de-\d|-0\.0+\b", join_outputs(notebook).replace("1e-9", ""))


@each_notebook
def test_every_figure_has_alt_text(number):
    figures = [each for each in list_outputs(load_walkthrough(number)) if "image/png" in each.data]
    assert min(len(each.metadata["alt"]) for each in figures) > 30


SETUP = """import numpy as np
from helpers.teaching import draw_line, figure, say, table
x = np.linspace(0, 1, 71)"""
PLOT = 'with figure("A curve.", "x", "y") as ax:\n    ax.plot(x, x**2)'
# A cell, and an edit that changes its result slightly.
EDITS = [
    (PLOT, "x**2", "x**2 + 0.01 * np.eye(71)[5]"),
    (PLOT, "x**2", "x[::-1]**2"),
    (PLOT + '\n    draw_line(ax, np.array([0, 1, 1]), 0.5, "line")', "0.5", "0.51"),
    ('table({"x": x[:5]}, digits=6)', "x[:5]", "x[:5] + 1e-5"),
    ('say(f"**{x[9]:.6f}**")', "x[9]", "x[9] + 1e-5"),
]


@pytest.mark.slow
@pytest.mark.usefixtures("forked_kernels")
def test_refresh_is_repeatable_and_nbval_fails_just_the_edited_cells(tmp_path):
    sources = [SETUP, *(source for source, _, _ in EDITS for _ in range(2))]
    path = tmp_path / "edited.ipynb"
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources))), path)
    refresh_notebook(path)
    first_content = path.read_bytes()
    refresh_notebook(path)
    assert path.read_bytes() == first_content

    notebook = nbformat.read(path, 4)
    for cell, (_, right, wrong) in zip(notebook.cells[1::2], EDITS, strict=True):
        cell.source = cell.source.replace(right, wrong)
    nbformat.write(notebook, path)
    command = [sys.executable, *NBVAL_ARGUMENTS, path.name]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace").stdout
    assert re.findall(r"FAILED edited.ipynb::Cell (\d+)", report) == ["1", "3", "5", "7", "9"]
    assert "caused an exception" not in report
