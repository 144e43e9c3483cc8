"""No result rests on a failed cell, in whatever order, and with whatever ids, cells are run."""

import pytest

from tests.support.notebooks import find_tagged_cells, load_walkthrough
from tests.support.shell import list_code_cells, run_cells

pytestmark = pytest.mark.slow
SOURCES = {
    "top": "from helpers.teaching import say, stop_if",
    "settings": "size = 2",
    "validate": "stop_if(size < 0, 'Bad size.')",
    "load": "rows = [1] * size + [1 // size]",
    "work": "total = sum(rows); say('worked')",
    "show": "say(f'total {total}')",
}
ID_STYLES = {
    "numbered": lambda name: f"cell-{list(SOURCES).index(name)}",
    "other": lambda name: f"vscode-notebook-cell:/a.ipynb#{name}",
    "none": lambda name: None,
}
each_id_style = pytest.mark.parametrize("get_id", ID_STYLES.values(), ids=ID_STYLES)


def run_after_run_all(steps, get_id, directory):
    """A step is a cell's name, or its name and an edited source. Return the steps' outputs."""
    steps = [
        (step, SOURCES[step]) if isinstance(step, str) else step for step in (*SOURCES, *steps)
    ]
    return run_cells([(get_id(name), *rest) for name, *rest in steps], directory)[len(SOURCES) :]


@each_id_style
@pytest.mark.parametrize(
    ("size", "failing", "words"), [(0, "load", "Zero"), (-1, "validate", "Bad")]
)
def test_a_result_is_refused_until_the_failure_is_mended(size, failing, words, get_id, tmp_path):
    steps = [("settings", f"size = {size}"), failing, "show"]
    steps += [("settings", "size = 3"), "validate", "load", "work", "show"]
    printed = run_after_run_all(steps, get_id, tmp_path)
    assert f"It said: {words}" in printed[2] and printed[-1] == "total 3\n"


@each_id_style
def test_a_refused_cell_must_be_run_again_before_those_that_use_it(get_id, tmp_path):
    steps = [("load", "rows = 1 / 0"), "work", ("load", "rows = [7]"), "show", "work", "show"]
    printed = run_after_run_all(steps, get_id, tmp_path)
    assert "It said: Zero" in printed[1] and "It said: skipped" in printed[3]
    assert printed[-2:] == ["worked\n", "total 7\n"]


@each_id_style
def test_a_deleted_cell_blocks_nothing(get_id, tmp_path):
    deletion = ("show", SOURCES["show"], get_id("validate"))
    assert run_after_run_all([("validate", "1 / 0"), deletion], get_id, tmp_path)[-1] == "total 2\n"


def test_a_cell_that_the_reader_has_added_stops_no_other(tmp_path):
    def get_id(name):
        return "f3a1" if name == "added" else ID_STYLES["numbered"](name)

    assert (
        run_after_run_all([("added", "rows = 1 / 0"), "show"], get_id, tmp_path)[-1] == "total 2\n"
    )


def test_no_report_is_written_from_stale_values_without_cell_ids(tmp_path):
    notebook = load_walkthrough(3)
    cells = list_code_cells(notebook, with_ids=False)
    report = next(cell for cell in cells if "write_report(" in cell[1])
    load = next(cell for cell in cells if "(DATA_FILE" in cell[1])
    settings = find_tagged_cells(notebook, "parameters")[0].source + "\nDATA_FILE = 'missing.csv'"
    cells = [*cells[: cells.index(report)], (None, settings), load, report]
    assert "No result here" in run_cells(cells, tmp_path)[-1] and not list(tmp_path.glob("*.pdf"))
