"""What students stored with each released format runs on today's package, with the same results."""

import re

import pytest

from coursework.notebook import read_notebook
from tests.support.answers import vectors
from tests.support.notebooks import RELEASED_FORMATS, fill_in_answers, find_stubs
from tests.support.shell import list_code_cells, run_cells

pytestmark = pytest.mark.slow
each_walkthrough = pytest.mark.parametrize(
    "path",
    sorted(RELEASED_FORMATS.glob("*/0*.ipynb")),
    ids=lambda p: f"{p.parent.name}-{p.name[:2]}",
)
# Format 1 stored that helpers.normal_equations loses its digits at this offset. It no longer does.
MENDED_ROW = "10,000,000 | 14.5 | False", "10,000,000 | 14.5 | True"


def normalise(text):
    return text.replace(*MENDED_ROW).split()


@each_walkthrough
def test_a_walkthrough(path, tmp_path):
    notebook = read_notebook(path)
    printed = run_cells(list_code_cells(notebook), tmp_path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell, actual in zip(cells, printed, strict=True):
        stored = "\n".join(output.data["text/plain"] for output in cell.outputs)
        assert "Raised: " not in actual and actual.count("Figure\n") == stored.count("Figure\n")
        if not re.search("Figure\n|```python|Wrote ", stored):
            assert normalise(actual) == normalise(stored)
    assert len(list(tmp_path.glob("*.pdf"))) == "".join(printed).count("Wrote ")
    assert ("Wrote " in "".join(printed)) == (path.name[:2] in ("02", "03"))


@each_walkthrough
def test_a_solved_practice_copy(path, tmp_path):
    notebook = read_notebook(path.with_name(f"practice_{path.name}"))
    if find_stubs(notebook):  # format 2 is stored solved
        fill_in_answers(notebook, vectors)
        for cell in notebook.cells:
            cell.source = cell.source.replace("compute_loss(", "helpers.logistic_loss(")
    task_count = sum("= checked(" in cell.source for cell in notebook.cells)
    printed = "".join(run_cells(list_code_cells(notebook), tmp_path))
    assert task_count >= 3 and printed.endswith(f"{task_count} of {task_count} tasks pass.\n")
    assert "Raised: " not in printed and not re.search("✓.*: passed for", printed)
