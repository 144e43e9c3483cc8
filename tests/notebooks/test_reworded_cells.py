"""A stored copy of the current format is read as before, although its cells were reworded since.

If one of these fails, add the cell's released text to `replaced_cells` in notebooks/released.json.
"""

import json

import pytest

from coursework.course import FORMAT_VERSION, Course
from coursework.export.site import _unfold_edited_cells
from coursework.grading.answers import AnswerExtractor, Handout
from coursework.notebook import find_tagged_cells, get_code_sources
from coursework.practice_cells import YOUR_ANSWER, YOUR_EXPERIMENT
from tests.support.submission_factory import read_released_copy


@pytest.fixture(params=range(1, 6))
def stored_copy(request):
    return read_released_copy(FORMAT_VERSION, request.param)


def remove_cell_ids(notebook):
    """Do as some front ends do, after which only its text identifies a cell."""
    for cell in notebook.cells:
        del cell["id"]


def test_tasks_questions_and_points_are_unchanged(stored_copy):
    graded = [cell.metadata.nbgrader for cell in stored_copy.cells if "nbgrader" in cell.metadata]
    items = Course().identify(stored_copy).items
    assert [(item.name, item.points) for item in items] == [(g.grade_id, g.points) for g in graded]


@pytest.mark.parametrize("has_cell_ids", [True, False])
def test_no_released_text_is_taken_for_the_students(stored_copy, has_cell_ids):
    expected = {}
    for cell in stored_copy.cells:
        if cell.source == YOUR_ANSWER:
            name = cell.metadata.nbgrader.grade_id
            expected[name] = f"My words on {name}."
            cell.source += f" {expected[name]}"
    stored_copy.cells[0].source += "\nA remark."
    if not has_cell_ids:
        remove_cell_ids(stored_copy)

    match = Course().identify(stored_copy)
    extractor = AnswerExtractor(stored_copy, match.items, Handout(match.assignment))
    answers, other_cells = extractor.extract_answers()
    assert {name: answer.text for name, answer in answers.items() if answer.text} == expected
    assert [cell.source.strip() for cell in other_cells] == ["A remark."]


def test_released_code_is_given_without_its_cell_id(stored_copy):
    remove_cell_ids(stored_copy)
    job = json.loads(Course().identify(stored_copy).assignment.build_job(stored_copy))
    own_sources = [source for _, source, is_given in job["cells"] if not is_given]
    editable_cells = find_tagged_cells(stored_copy, "solution")
    editable_cells += find_tagged_cells(stored_copy, "discussion")
    assert set(own_sources) - {YOUR_EXPERIMENT} == {cell.source for cell in editable_cells}


def test_released_findings_stay_folded_on_a_page(stored_copy):
    _unfold_edited_cells(stored_copy)
    findings = find_tagged_cells(stored_copy, "finding")
    assert findings and all("jupyter" in cell.metadata for cell in findings)


def test_released_imports_exist(stored_copy):
    variables = {}
    exec(get_code_sources(stored_copy)[0], variables)
    assert callable(variables["checked"])
