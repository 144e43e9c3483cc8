"""The practice copies work in a course that runs nbgrader."""

import pytest

from coursework.bundled import NOTEBOOKS
from coursework.course import load_assignment
from tests.support import nbgrader_course
from tests.support.notebooks import (
    build_practice_copy,
    fill_in_answers,
    find_stubs,
    get_solutions,
    load_walkthrough,
)

pytestmark = pytest.mark.slow


@pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's use of SQLAlchemy
def test_the_real_nbgrader(tmp_path):
    Gradebook = pytest.importorskip("nbgrader.api").Gradebook
    items = {number: load_assignment(path).items for number, path in enumerate(NOTEBOOKS, 1)}
    sources = {f"p{n}": build_practice_copy(n) for n in items} | {
        f"w{n}": load_walkthrough(n) for n in items
    }
    released = nbgrader_course.generate_assignment(tmp_path, sources)
    for number in items:
        handout = released[f"p{number}"]
        text = "\n".join(cell.source for cell in handout.cells)
        assert [cell.source for cell in find_stubs(handout).values()] == [
            cell.source for cell in find_stubs(build_practice_copy(number)).values()
        ]
        assert all(item.question in text and item.source not in text for item in items[number])

    # The later solutions call the two that fail here, and one optional task is left undone.
    failing = {
        "logistic_mse": "def logistic_mse(:",
        "gradient_step": "def gradient_step(*a): return 0",
    }
    work = fill_in_answers(released["p2"], get_solutions(2) | failing, skip=["best_start"])
    for cell in work.cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == "task-2":
            cell.source = "They would leak."
    nbgrader_course.submit_notebook(tmp_path, "a", "p2", work)
    nbgrader_course.run_converter(tmp_path, "Autograde")
    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        maxima = {each.name: each.max_score for each in book.find_assignment("work").notebooks}
        grades = book.find_submission_notebook("p2", "work", "a").grades
        scores = {each.name: each.auto_score for each in grades}
    assert maxima == {name: sum(item.points for item in items[int(name[1])]) for name in sources}
    expected = {item.name: item.points for item in items[2] if not item.question}
    expected |= dict.fromkeys([*failing, "best_start"], 0)
    assert {name: scores[name] for name in expected} == expected
    assert scores["task-2"] is None and scores["task-4"] == 0  # for the teacher; not answered
