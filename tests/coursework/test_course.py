"""Which assignment, and which format of it, a notebook is."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from coursework.course import Course
from coursework.errors import UserError
from coursework.notebook import find_tagged_cells, read_notebook
from tests.support import other_course
from tests.support.notebooks import (
    RELEASED_FORMATS,
    build_practice_copy,
    find_stubs,
    load_walkthrough,
    release_practice_copy,
)

STORED_COPIES = sorted(RELEASED_FORMATS.glob("*/practice_*.ipynb"))


@pytest.mark.parametrize("path", STORED_COPIES, ids=lambda p: f"{p.parent.name}-{p.name[9:11]}")
def test_a_stored_copy_gets_the_tasks_and_questions_that_it_has(path):
    notebook = read_notebook(path)
    match, text = Course().identify(notebook), "\n".join(cell.source for cell in notebook.cells)
    assert (match.assignment.id, match.problem) == (path.name[10], "")
    assert sum(item.points for item in match.items if not item.is_optional) == 100
    tasks = [item.name for item in match.items if not item.question]
    assert text.count("= checked(") == len(tasks) and all(f"checked({n}" in text for n in tasks)
    assert all(item.question in text for item in match.items if item.name != "discussion")


@pytest.mark.parametrize("number", range(1, 6))
def test_a_copy_that_has_lost_its_metadata_is_known_by_its_tasks(number):
    notebook = build_practice_copy(number)
    notebook.metadata.clear()
    match = Course().identify(notebook)
    assert match.assignment.id == str(number) and match.items == match.assignment.items


def test_one_shared_task_name_does_not_make_a_notebook_ours(tmp_path):
    path = other_course.write_assignment(tmp_path)
    notebook = release_practice_copy(path)
    assert "classify" in find_stubs(notebook) and Course().identify(notebook) is None
    notebook.metadata.clear()
    assert Course().identify(notebook) is None
    assert Course([path]).identify(notebook).assignment.id == "words"
    assert Course().identify(new_notebook(cells=[new_code_cell("def classify(x): ...")])) is None


def test_a_shortened_copy_with_its_own_id_keeps_the_bundled_checks(tmp_path):
    notebook = load_walkthrough(3)
    notebook.metadata.coursework = {"assignment": "week-1"}
    end_index = notebook.cells.index(find_tagged_cells(notebook, "solution")[1])
    del notebook.cells[end_index:]
    nbformat.write(notebook, tmp_path / "short.ipynb")
    (assignment,) = Course([tmp_path / "short.ipynb"]).assignments
    assert (assignment.id, assignment.task_names) == ("week-1", ["add_ones"])


def test_only_and_from_combine(tmp_path):
    course = Course([other_course.write_assignment(tmp_path)], ["4", "01"])
    assert [assignment.id for assignment in course.assignments] == ["4", "1", "words"]
    assert (
        not course.identify(build_practice_copy(4)).problem
        and "--only" in course.identify(build_practice_copy(3)).problem
    )
    with pytest.raises(UserError, match="--only 6: choose from 1, 2, 3, 4, 5"):
        Course(only=["6"])


def test_two_copies_of_one_assignment_are_refused(tmp_path):
    paths = [other_course.write_assignment(tmp_path / name) for name in "ab"]
    with pytest.raises(UserError, match="two copies of assignment words"):
        Course(paths)
