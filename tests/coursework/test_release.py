"""A handout follows the teacher's walkthrough, and holds nothing private."""

import base64
import json
import lzma
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from coursework.course import Course, load_assignment
from coursework.errors import UserError
from coursework.notebook import find_tagged_cells, get_parameter, parse_notebook
from coursework.release import publish_walkthrough, release_assignment
from helpers import load_auto
from tests.notebooks.test_02_gradient_descent import FEWER_STEPS
from tests.support import other_course
from tests.support.answers import vectors
from tests.support.checks import check_function, check_saved_notebook
from tests.support.notebooks import (
    RELEASED_FORMATS,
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

PICTURE = {"image/png": "AAAA"}


def find_cell(notebook, name):
    return next(c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == name)


def join_sources(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def save_notebook(notebook, path):
    nbformat.write(notebook, path)
    return path


def create_stream_output(text):
    return new_output("stream", text=text)


def set_slide_type(slide_type):
    return {"slideshow": {"slide_type": slide_type}}


@pytest.mark.slow
def test_an_edited_copy_is_released_run_and_checked(tmp_path):
    own = apply_edits(load_walkthrough(2), FEWER_STEPS)
    load_auto()[:300].to_csv(tmp_path / "my cars.csv", index=False)
    apply_settings(own, DATA_FILE=tmp_path / "my cars.csv", NAME="Teacher A")
    find_cell(own, "dummies").metadata.nbgrader.points = 12.5
    given = {"gradient_step", "descend_until"}
    for name in given:
        find_cell(own, name).metadata.tags.remove("solution")
    own.cells[2:2] = [
        new_markdown_cell("Due on Friday ![](attachment:a.png)", attachments={"a.png": PICTURE}),
        new_raw_cell("raw"),
        new_markdown_cell("**Oh,\nwhy?** \n\n**Because of it**", metadata={"tags": ["answer"]}),
    ]
    path = save_notebook(own, tmp_path / "week 2.ipynb")
    assignment = load_assignment(path)
    files, notebook = release_assignment(assignment).files, release_practice_copy(path)
    nbformat.validate(notebook)
    text = join_sources(notebook)
    assert "`dummies`.** *(12.5 marks)*" in text and "**64.5 marks** in all" in text
    assert "**Oh,\nwhy?** *(no marks)*" in text and "Because of it" not in text
    assert "Teacher A" not in text and str(tmp_path) not in text
    assert [cell.attachments for cell in notebook.cells if "Friday" in cell.source] == [
        {"a.png": PICTURE}
    ]
    assert set(get_solutions(2)) - set(find_stubs(notebook)) == given

    (directory := tmp_path / "student").mkdir()
    (tmp_path / "my cars.csv").unlink()
    (directory / "my cars.csv").write_bytes(files["my cars.csv"])
    printed = "".join(run_cells(list_code_cells(fill_in_answers(notebook, vectors)), directory))
    assert "9 of 9 tasks pass" in printed and not re.search("Skipped|Raised", printed)
    assert all(result.passed for result in check_saved_notebook(notebook, assignment).values())
    assert "--from" in Course().identify(notebook).problem
    assert not Course([path]).identify(notebook).problem


def test_the_teachers_solution_decides_and_our_mistakes_are_dropped_where_it_differs(tmp_path):
    own = load_walkthrough(3)
    find_cell(own, "classify").source = "def classify(s, threshold=0.5): return 1 * (s > threshold)"
    assignment = load_assignment(save_notebook(own, tmp_path / "own.ipynb"))
    assert check_function(lambda s, t=0.5: s > t, "classify", 0, assignment).passed
    for wrong in (vectors.classify, lambda s, t=0.5: s < t):
        result = check_function(wrong, "classify", 0, assignment)
        assert (result.status, result.mistake, result.credit) == ("wrong value", "", 0)
    assert (
        "sum over" in check_function(lambda a, b: sum(a != b), "error_rate", 0, assignment).mistake
    )


def test_an_answer_by_hand_follows_the_teachers_numbers(tmp_path):
    own = load_walkthrough(5)
    find_cell(own, "answer_1a").source = "def answer_1a(): return 0.95 * 0.02 + 0.05 * 0.98"
    assignment = load_assignment(save_notebook(own, tmp_path / "own.ipynb"))
    assert check_function(lambda: 0.068, "answer_1a", 0, assignment).passed
    assert check_function(lambda: 0.059, "answer_1a", 0, assignment).credit == 0


def test_a_task_is_added_to_a_bundled_notebook_by_a_checks_file(tmp_path):
    own = load_walkthrough(3)
    own.cells.append(new_code_cell("def double(x): return 2 * x", metadata={"tags": ["solution"]}))
    checks = (
        "from coursework import Task\ndef define_tasks(_): return {'double': Task([(1,), (4,)])}"
    )
    assignment = load_assignment(other_course.write_assignment(tmp_path, own, checks))
    assert assignment.id == "3" and assignment.task_names == [*get_solutions(3), "double"]
    assert not check_function(lambda x: 2.001 * x, "double", 0, assignment).passed


def test_a_renamed_task_keeps_its_checks_and_mistakes(tmp_path):
    own = load_walkthrough(3)
    for cell in own.cells:
        cell.source = re.sub(r"\berror_rate\b", "miss_rate", cell.source)
    own.cells.append(new_code_cell("1", metadata={"tags": ["needs:error_rate"]}))
    path = save_notebook(own, tmp_path / "own.ipynb")
    assert "if passed(miss_rate):\n    1" in join_sources(release_practice_copy(path))
    result = check_function(lambda a, b: sum(a != b), "miss_rate", 0, load_assignment(path))
    assert "sum over" in result.mistake


def test_a_points_tag_changes_the_points_of_a_bundled_task(tmp_path):
    find_cell(own := load_walkthrough(3), "rss").metadata.tags.append("points:1.5")
    items = load_assignment(save_notebook(own, tmp_path / "own.ipynb")).items
    assert [item.points for item in items if item.name == "rss"] == [1.5]


def write_single_task(directory, setup, solution, examples):
    cells = [new_code_cell(setup), new_code_cell(solution, metadata={"tags": ["solution"]})]
    checks = f"from coursework import Task\ndef define_tasks(_): return {{'f': Task({examples})}}"
    return other_course.write_assignment(directory, new_notebook(cells=cells), checks)


@pytest.mark.parametrize(("setup", "expected"), [("", [1, 3, 2]), ("import numpy", [3, 5])])
def test_lists_become_arrays_only_in_a_numpy_notebook(setup, expected, tmp_path):
    path = write_single_task(tmp_path, setup, "def f(a, b): return a + b", [([1, 3], [2])])
    assert list(load_assignment(path).record_task("f").expected[0].output) == expected


@pytest.mark.parametrize(
    ("setup", "text"),
    [
        ("DATA_FILE = 'data/a.txt'", "Path(DATA_FILE).read_text()"),
        ("TEXT_FILE = Path('data/a.txt').resolve()", "TEXT_FILE and Path(TEXT_FILE).read_text()"),
        ("text = Path('data/a.txt').read_text()", "text"),
    ],
)
def test_a_task_that_reads_a_data_file_is_marked(setup, text, tmp_path, monkeypatch):
    solution = f"def f(letter): return ({text}).count(letter)"
    setup = f"from pathlib import Path\n{setup}"
    path = write_single_task(tmp_path / "teacher", setup, solution, [("a",), ("n",)])
    (path.parent / "data").mkdir()
    (path.parent / "data" / "a.txt").write_text("banana")
    monkeypatch.chdir(tmp_path)  # stands for the worker's directory
    assignment = load_assignment(path)
    assert release_assignment(assignment).files["a.txt"] == b"banana"
    submission = fill_in_answers(release_practice_copy(path), {"f": solution})
    assert "data/" not in join_sources(submission) + assignment.get_reference_source("f")
    assert check_saved_notebook(submission, assignment)["f"].passed

    (path.parent / "data" / "a.txt").write_bytes(b"a" * 5_000_001)
    assert load_assignment(path).digest != assignment.digest
    with pytest.raises(UserError, match="over 5 MB"):
        release_practice_copy(path)


@pytest.mark.parametrize(
    "code",
    [
        "OUT_FILE = 'out.csv'\ntable.to_csv(OUT_FILE)",
        "OUT_FILE = 'out.csv'\nopen(OUT_FILE, mode='w')",
        "Path('out.csv').write_text('')\npd.read_csv('out.csv')",
    ],
)
def test_a_file_that_the_notebook_writes_is_not_handed_out(code, tmp_path):
    (tmp_path / "out.csv").write_text("the teacher's results")
    path = write_single_task(tmp_path, code, "def f(x): return x", [(1,)])
    assert list(release_assignment(load_assignment(path)).files) == ["practice_words.ipynb"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", sorted(RELEASED_FORMATS.glob("2/0*.ipynb")), ids=lambda p: p.name[:2]
)
def test_a_walkthrough_of_format_2_is_still_released_whole(path):
    release = release_assignment(load_assignment(path))
    assert not [line for line in release.removed if "cell:" in line]
    assert list(find_stubs(release_practice_copy(path))) == list(get_solutions(int(path.name[:2])))


def build_private_walkthrough(directory):
    (directory / "SECRET").mkdir()
    (directory / "SECRET" / "words.txt").write_text("a b")
    notebook = other_course.build_walkthrough()
    notebook.metadata.update(authors=["SECRET"], kernelspec={"name": "SECRET", "display_name": "x"})
    settings = (
        f"from pathlib import Path\nDATA_FILE = Path({str(directory)!r}, 'SECRET') / 'words.txt'"
    )
    notebook.cells[2:2] = [
        new_code_cell(settings, metadata={"tags": ["parameters"]}),
        new_markdown_cell("SECRET", metadata=set_slide_type("notes")),
        new_code_cell("print('SECRET')", metadata=set_slide_type("skip")),
        new_code_cell("needed = 1", metadata=set_slide_type("skip")),
        new_code_cell("import collections\n'SECRET'", metadata=set_slide_type("skip")),
        new_code_cell("reused = 'SECRET'", metadata=set_slide_type("skip")),
        new_code_cell("reused = 2\n# DATA_FILE = '/home/SECRET/words.txt'"),
        new_code_cell("reused, collections"),
        new_code_cell("%%html\n<!-- SECRET -->"),
        new_markdown_cell("a\n\n[//]: # (SECRET)\n\n[comment]: <> (SECRET)"),
        new_markdown_cell("=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
        new_code_cell("### BEGIN HIDDEN TESTS\n'SECRET'\n### END HIDDEN TESTS"),
        new_markdown_cell("**SECRET?**\n\nYes.", metadata={"tags": ["answer", "remove-cell"]}),
        new_code_cell(
            "DATA_FILE", outputs=[create_stream_output(f"{directory / 'SECRET' / 'words.txt'}")]
        ),
        new_code_cell(
            "1", outputs=[create_stream_output("SECRET")], metadata={"tags": ["remove-output"]}
        ),
        new_code_cell("needed", metadata={"tags": ["SECRET"], "comment": "SECRET"}),
        new_code_cell("def grade_SECRET(): ...", metadata={"tags": ["remove-cell"]}),
        new_raw_cell("SECRET", metadata={"tags": ["remove_cell"]}),
        new_markdown_cell(
            "a <!-- SECRET\n\n--> b `<!-- kept -->`", attachments={"SECRET": PICTURE}
        ),
    ]
    return notebook


def test_a_handout_holds_nothing_private(tmp_path):
    notebook = build_private_walkthrough(tmp_path)
    notebook.cells += [
        new_markdown_cell("More of it: SECRET", metadata={"tags": ["answer"]}),
        new_code_cell("print('SECRET')", metadata={"tags": ["answer"]}),
        new_markdown_cell("**SECRET, in short.**", metadata={"tags": ["answer"]}),
        new_code_cell(
            "def f():\n    ### BEGIN SOLUTION\n    return 'SECRET'\n    ### END SOLUTION"
        ),
        new_code_cell(
            "x = 'SECRET'  # SOLUTION\n### BEGIN HIDDEN TESTS\nSECRET\n### END HIDDEN TESTS"
        ),
        new_markdown_cell("SECRET", metadata={"nbgrader": {"solution": True, "grade_id": "a"}}),
        new_code_cell("'SECRET'", metadata={"nbgrader": {"solution": True, "grade_id": "b"}}),
    ]
    helper = new_code_cell("def sort_by(*a, **k): return sorted(*a, **k)  # SECRET")
    helper.metadata.update(set_slide_type("skip"))
    notebook.cells.insert(2, helper)
    solution = next(cell for cell in notebook.cells if "def sort_words" in cell.source)
    solution.source = solution.source.replace("sorted", "sort_by")
    assignment = load_assignment(other_course.write_assignment(tmp_path, notebook))
    release = release_assignment(assignment)
    assert list(release.files) == ["practice_words.ipynb", "words.txt"]
    text = release.files["practice_words.ipynb"].decode()
    record = lzma.decompress(base64.b64decode(re.search(r'from_record\(\\"(.*?)\\"', text)[1]))
    assert "SECRET" not in text + record.decode() and json.loads(record)["tasks"]
    assert "needed = 1" in text and "<!-- kept -->" in text and "    ...  # your code here" in text
    assert len(assignment.get_model_cells(assignment.items[-1].name)) == 4
    for words in ("Notes", "Skip", "remove-cell", "region", "HTML", "authors", "DATA_FILE"):
        assert any(words in line for line in release.removed), words


def test_a_published_walkthrough_keeps_its_solutions_and_nothing_private(tmp_path):
    path = other_course.write_assignment(tmp_path, build_private_walkthrough(tmp_path))
    notebook = parse_notebook(publish_walkthrough(path).files[path.name], path.name)
    assert get_parameter([join_sources(notebook)], "DATA_FILE") == "words.txt"
    solved_cells = find_tagged_cells(notebook, "solution") + find_tagged_cells(notebook, "answer")
    notebook.cells = [cell for cell in notebook.cells if cell not in solved_cells]
    assert len(solved_cells) == 4 and "SECRET" not in json.dumps(notebook)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda own: find_cell(own, "rss").metadata.nbgrader.update(points="ten"), "a number"),
        (lambda own: find_cell(own, "rss").metadata.nbgrader.update(points=-1), "a number"),
        (lambda own: find_cell(own, "rss").update(source="def rss(:"), "syntax error"),
        (lambda own: find_cell(own, "rss").update(source="def a(): 1\ndef b(): 2"), "`a` has no T"),
        (lambda own: find_cell(own, "rss").update(source="def rss(*a): 1 / 0"), "`rss` raises"),
        (lambda own: find_cell(own, "rss").update(source="def rss(*a): ..."), "`rss` returns no"),
        (lambda own: find_cell(own, "task-1").update(source="Why? Because."), "in bold"),
        (lambda own: find_cell(own, "task-1").update(source="Why?\n\n**Because.**"), "in bold"),
        (lambda own: find_cell(own, "task-1").metadata.nbgrader.update(grade_id="rss"), "one cell"),
        (lambda own: find_cell(own, "rss").metadata.update(tags=["Solutions"]), "be `solution`"),
        (lambda own: own.cells.append(new_code_cell("x = f(\n1)  # SOLUTION")), "only one line"),
        (lambda own: apply_settings(own, DATA_FILE="absent.csv"), "DATA_FILE names .*absent.csv"),
        (
            lambda own: find_cell(own, "rss").update(source="def rss(*a): return np.random.rand()"),
            "`rss` gives other outputs",
        ),
        (lambda own: own.update(cells=build_practice_copy(3).cells), "a practice copy"),
        (lambda own: own.update(cells=[new_code_cell("1")]), "no cell tagged"),
        (lambda own: own.cells.append(new_code_cell(get_solutions(3)["rss"])), "a second cell"),
        (lambda own: own.cells.append(new_code_cell("### BEGIN SOLUTION\n1")), "no matching END"),
        (
            lambda own: own.cells.extend(
                [new_code_cell("key = 1", metadata=set_slide_type("notes")), new_code_cell("key")]
            ),
            "uses `key`",
        ),
    ],
)
def test_an_unsound_walkthrough_is_refused(edit, words, tmp_path):
    edit(own := load_walkthrough(3))
    with pytest.raises(UserError, match=words):
        release_practice_copy(save_notebook(own, tmp_path / "own.ipynb"))


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("import Task", "import Tusk", r"words.py, line 2: ImportError"),
        ("def define_tasks", "def tasks", "needs a define_tasks"),
        ('[("",), ("to be",), ', '["", "to be", ', "a tuple of arguments"),
        ("lambda text: text.split()", "'text'", "a function for each message"),
        ("sorted(words))", "reference.sort_words(words, key))", "cannot use `reference`"),
        ('"a"], len)', '"a"], reference.split_words)', "cannot use `reference`"),
    ],
)
def test_an_unsound_checks_file_is_refused(right, wrong, words, tmp_path):
    assert right in other_course.CHECKS
    path = other_course.write_assignment(tmp_path, checks=other_course.CHECKS.replace(right, wrong))
    with pytest.raises(UserError, match=words):
        release_practice_copy(path)
