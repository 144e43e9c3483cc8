"""The bundled practice copies hide the solutions, and run on the student's own functions."""

import functools
import inspect
import re

import nbformat
import pytest
from pypdf import PdfReader

from coursework.bundled import NOTEBOOKS
from coursework.checking.statements import find_cell_outputs
from coursework.course import load_assignment
from coursework.notebook import find_tagged_cells, get_tags
from coursework.release import release_assignment
from tests.notebooks.test_02_gradient_descent import FEWER_STEPS
from tests.support.answers import loops, particular, vectors
from tests.support.checks import ASSIGNMENTS
from tests.support.notebooks import (
    apply_edits,
    apply_settings,
    build_practice_copy,
    fill_in_answers,
    find_stubs,
    get_solutions,
    load_walkthrough,
    release_practice_copy,
)
from tests.support.shell import list_code_cells, run_cells

each_notebook = pytest.mark.parametrize("number", range(1, 6))
STYLES = {
    "loops": loops,
    "vectors": vectors,
    "particular": {
        name: inspect.getsource(getattr(particular, name, None) or getattr(vectors, name))
        for name in ASSIGNMENTS
    },
}
# A right answer may choose another exact fit or other points of a line,
# or round a number that was worked out by hand.
FREE_TO_DIFFER = re.compile(
    r"by_size|draw_errors\(\w+, sizes|explore_ridge|write_report|answer_\d|draw_fit"
)


def join_sources(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def test_every_task_is_in_one_notebook():
    names = [name for number in range(1, 6) for name in find_stubs(build_practice_copy(number))]
    assert sorted(names) == sorted(ASSIGNMENTS)
    assert sorted(names) == sorted({n for each in ASSIGNMENTS.values() for n in each.own_tasks})


@each_notebook
def test_every_task_and_question_shows_its_marks(number):
    assignment = load_assignment(NOTEBOOKS[number - 1])
    assert sum(item.points for item in assignment.items if not item.is_optional) == 100
    labels = re.findall(
        r"\*\* \*\((\w+)(?: extra)? marks?\)\*", join_sources(build_practice_copy(number))
    )
    assert labels == [str(item.points or "no") for item in assignment.items]
    assert release_assignment(assignment).removed == []


@each_notebook
def test_nothing_is_given_away(number):
    original, notebook = load_walkthrough(number), build_practice_copy(number)
    nbformat.validate(notebook)
    text = join_sources(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    questions = [item.question for item in load_assignment(NOTEBOOKS[number - 1]).items]
    for tag in ("answer", "discussion", "worked", "experiment"):
        for cell in find_tagged_cells(original, tag):
            assert cell.source[-60:] not in text or cell.source in questions
    for cell in find_tagged_cells(notebook, "answer"):
        question = notebook.cells[notebook.cells.index(cell) - 1].source
        assert cell.source == "*Your answer:*" and question.endswith(("mark)*", "marks)*"))
    previous_index = 0
    for name, stub in find_stubs(notebook).items():
        index = notebook.cells.index(stub)
        assert not re.search(rf"import .*\b{name}\b", text)
        assert stub.source.endswith('"""\n    ...  # your code here')
        assert notebook.cells[index + 1].source.startswith(f"{name} = checked({name}")
        above = "\n".join(cell.source for cell in notebook.cells[previous_index:index])
        hints = re.findall(r"<details>\n<summary>Hint (.*)</summary>", above)
        assert {"1: the idea", "2: the formula"} <= set(hints), name
        last_line = get_solutions(number)[name].split("\n\n\n")[0].splitlines()[-1].strip()
        assert last_line not in text or len(last_line) < 25
        previous_index = index
    assert "# Your experiment." in text


@each_notebook
def test_without_hints(number):
    notebook = release_practice_copy(NOTEBOOKS[number - 1], hints=False)
    text = join_sources(notebook)
    assert not re.search(r"\bhints?\b", text, re.IGNORECASE)
    assert list(find_stubs(notebook)) == list(get_solutions(number))
    assert not any(
        cell.source in text for cell in find_tagged_cells(load_walkthrough(number), "formula")
    )


def test_a_teachers_own_tags_do_not_expose_a_solution(tmp_path):
    notebook = load_walkthrough(1)
    for cell in notebook.cells:
        cell.metadata["tags"] = ["week-1", *get_tags(cell)]
    nbformat.write(notebook, tmp_path / "own.ipynb")
    own = release_practice_copy(tmp_path / "own.ipynb")
    sources = [
        [
            cell.source
            for cell in copy.cells
            if not re.search("helpers.practice|checker", cell.source)
        ]
        for copy in (own, build_practice_copy(1))
    ]
    assert len(set(sources[0]) - set(sources[1])) == 2  # the imports, and the progress cell


@pytest.mark.slow
@each_notebook
def test_untouched_it_stops_at_the_first_task_with_one_line(number, tmp_path):
    cells = list_code_cells(build_practice_copy(number))
    index = next(index for index, (_, source) in enumerate(cells) if "= checked(" in source)
    *above, said = run_cells(cells[: index + 1], tmp_path)
    assert not any("Raised: " in text for text in above)
    assert said.startswith(f"Raised: Next up: {next(iter(get_solutions(number)))} ")
    assert len(said.strip().splitlines()) == 1


def normalise_source(source):
    """Drop the line that makes a cell depend on another task."""
    return " ".join(re.sub(r"^if passed.*", "", source).split())


@functools.cache
def get_stored_outputs(number):
    return {
        normalise_source(cell.source): "\n".join(each.data["text/plain"] for each in cell.outputs)
        for cell in load_walkthrough(number).cells
        if cell.cell_type == "code"
    }


@pytest.fixture(scope="module")
def get_solved_run(tmp_path_factory):
    @functools.cache
    def run_solved_copy(number, style):
        """Return the code cells, what each printed, and the working directory."""
        cells = list_code_cells(fill_in_answers(build_practice_copy(number), STYLES[style]))
        directory = tmp_path_factory.mktemp("solved")
        return cells, run_cells(cells, directory), directory

    return run_solved_copy


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
@each_notebook
def test_solved_it_gives_the_walkthroughs_numbers(number, style, get_solved_run):
    cells, printed, directory = get_solved_run(number, style)
    task_count, stored = len(get_solutions(number)), get_stored_outputs(number)
    assert printed[-1].endswith(f"{task_count} of {task_count} tasks pass.\n")
    assert not [text for text in printed if re.search("Raised: |Skipped", text)]
    assert all(path.name.startswith("practice_") for path in directory.iterdir())
    compared = [
        (actual.split(), stored[normalise_source(source)].split())
        for (_, source), actual in zip(cells, printed, strict=True)
        if normalise_source(source) in stored and not FREE_TO_DIFFER.search(source)
    ]
    assert len(compared) > 20
    assert [" ".join(actual) for actual, expected in compared if actual != expected] == []


def build_answer(name):
    """Return an answer that needs every generated helper, and no other global name."""
    return f"""
@__import__("functools").wraps(right_answers.{name})
def {name}(*arguments, **keywords):
    assert has_own_helpers()
    return right_answers.{name}(*arguments, **keywords)"""


@pytest.mark.slow
@each_notebook
def test_a_helper_may_have_any_name_that_the_notebook_assigns(number, get_solved_run, tmp_path):
    """The helpers are defined at the first task: after some given names, and before the others."""
    task_names = list(get_solutions(number))
    cells, expected, _ = get_solved_run(number, "vectors")
    names = sorted(set().union(*(find_cell_outputs(source) for _, source in cells)) - {*task_names})
    assert len(names) > 30 and {"np", "checked", "table"} <= set(names)
    definitions = [f"def {name}(): return {index}" for index, name in enumerate(names)]
    calls = ", ".join(f"{name}()" for name in names)
    definitions.append(f"def has_own_helpers(): return [{calls}] == {list(range(len(names)))}")
    definitions.append("from tests.support.answers import vectors as right_answers")
    sources = {name: build_answer(name) for name in task_names}
    sources[task_names[0]] = "\n".join([*definitions, sources[task_names[0]]])
    shadowing = list_code_cells(
        fill_in_answers(build_practice_copy(number), sources), with_ids=number % 2
    )
    actual = run_cells(shadowing, tmp_path)
    first_index = [source for _, source in shadowing].index(sources[task_names[0]])
    assert "`table` is also a name that this notebook gives" in actual[first_index]
    actual[first_index] = ""
    assert actual == expected
    assert actual[-1].endswith(f"{len(task_names)} of {len(task_names)} tasks pass.\n")


def read_report(directory):
    return " ".join(
        page.extract_text() for page in PdfReader(directory / "practice_report.pdf").pages
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "skipped",
    [["should_stop", "descend_until", "best_start", "row_by_row_pass"], ["should_stop"]],
    ids=["all", "one"],
)
def test_the_report_is_written_without_the_optional_tasks(skipped, tmp_path):
    notebook = fill_in_answers(build_practice_copy(2), vectors, skip=skipped)
    printed = run_cells(list_code_cells(apply_edits(notebook, FEWER_STEPS)), tmp_path)
    assert not [text for text in printed if "Raised: " in text]
    report = read_report(tmp_path).lower()
    assert "starts" in report and "stopping rules" not in report
    assert ("best of" in report) == ("best_start" not in skipped)


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["mse", "nll"])
def test_the_report_is_written_with_one_objective_only(objective, tmp_path):
    step = inspect.getsource(vectors.gradient_step).replace(
        'objective == "mse"', str(objective == "mse")
    )
    notebook = apply_settings(
        fill_in_answers(build_practice_copy(2), get_solutions(2) | {"gradient_step": step}),
        OBJECTIVE=objective,
    )
    printed = run_cells(list_code_cells(apply_edits(notebook, FEWER_STEPS)), tmp_path)
    assert not [text for text in printed if "Raised: " in text]
    assert (
        printed[-1].endswith("11 of 11 tasks pass.\n")
        and "stopping" in read_report(tmp_path).lower()
    )
