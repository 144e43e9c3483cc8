"""`coursework mark` from end to end, with the real checks."""

import json
import secrets
import shutil

import pytest

from coursework.bundled import NOTEBOOKS
from coursework.course import Course, load_assignment
from coursework.grading.marking import mark_submissions
from coursework.notebook import read_notebook
from tests.support.answers import loops, vectors
from tests.support.downloads import write_download
from tests.support.lms_importers import import_moodle_feedback, import_moodle_grades
from tests.support.notebooks import RELEASED_FORMATS, fill_in_answers, get_solutions
from tests.support.submission_factory import (
    FORMAT_1_TASK_COUNTS,
    MARKS,
    build_blank_copy,
    build_format_1_submission,
    build_submission,
    create_cell,
    find_cell,
    mark_directory,
    read_csv_rows,
    read_page,
    read_released_copy,
    save_notebook,
    write_answer,
    write_class,
    write_csv_rows,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("shared_pool", "shared_typesetting")]
MSE = "def mse_loss(t_hat, t):\n    return np.mean((t_hat - t) ** 2)"


@pytest.fixture(autouse=True)
def shared_seed(monkeypatch):
    """An assignment records its expected outputs once for each seed."""
    seed_text = (RELEASED_FORMATS / "2" / "marks" / "seed.txt").read_text().strip()
    monkeypatch.setattr(secrets, "token_hex", lambda byte_count: seed_text)


def read_tree(directory):
    paths = filter(lambda path: path.is_file(), directory.rglob("*"))
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def test_class_of_150_is_marked_and_a_rerun_changes_no_file(tmp_path, capsys):
    expected = write_class(tmp_path / "in")
    submitted = read_tree(tmp_path / "in")
    actual = {
        row["student"]: (
            row["notebook"],
            int(row["passed"]),
            float(row["marks"]),
            row["flags"].partition(":")[0],
        )
        for row in mark_directory(tmp_path)
    }
    assert actual == expected and len(actual) == 150
    assert len(list(tmp_path.glob("out/feedback/*.html"))) == 150
    assert len("".join(capsys.readouterr()).splitlines()) < 6
    (tmp_path / "out" / ".cache" / "last-run.json").unlink()
    written = read_tree(tmp_path / "out")
    mark_directory(tmp_path)
    (tmp_path / "out" / ".cache" / "last-run.json").unlink()
    assert read_tree(tmp_path / "out") == written and read_tree(tmp_path / "in") == submitted


def test_format_2_copies_and_typed_marks_give_the_stored_gradebook(tmp_path):
    released = RELEASED_FORMATS / "2"
    shutil.copytree(released / "marks", tmp_path / "out")
    (tmp_path / "in" / "student-a").mkdir(parents=True)
    for path in released.glob("practice_*.ipynb"):
        shutil.copy(path, tmp_path / "in" / "student-a")
    expected = read_csv_rows(released / "marks" / "gradebook.csv")
    assert [{key: row[key] for key in expected[0]} for row in mark_directory(tmp_path)] == expected
    (sheet,) = tmp_path.glob("out/written-marks*")
    for path in (sheet, tmp_path / "out" / "seed.txt"):
        assert path.read_bytes() == (released / "marks" / path.name).read_bytes()
    assert "Comment on part-2e" in read_page(tmp_path, "feedback/*").text


def test_format_1_copies_are_marked_on_their_own_tasks(tmp_path):
    for number in MARKS:
        save_notebook(build_format_1_submission(number), tmp_path / f"in/a/{number}.ipynb")
    others = set(MARKS[2]) - {"gradient_step"}
    save_notebook(build_format_1_submission(2, loops, others), tmp_path / "in/b/x.ipynb")
    pretending = fill_in_answers(build_blank_copy(2), loops, skip=others)
    pretending.cells[-1].source = "progress(TASKS, globals())"
    save_notebook(pretending, tmp_path / "in/c/x.ipynb")
    *complete, old, current = mark_directory(tmp_path)
    assert [(int(r["passed"]), int(r["marks"]), r["out_of"], r["flags"]) for r in complete] == [
        (FORMAT_1_TASK_COUNTS[number], sum(MARKS[number].values()), "100", "") for number in MARKS
    ]
    assert (old["marks"], current["marks"]) == ("60", "45")


def test_walkthrough_earns_nothing_for_its_own_solutions(tmp_path):
    for number, path in enumerate(NOTEBOOKS, 1):
        save_notebook(read_notebook(path), tmp_path / "in" / "current" / path.name)
        for version in (1, 2):
            notebook = read_released_copy(version, number, prefix="")
            save_notebook(notebook, tmp_path / "in" / f"format-{version}" / path.name)
    edited = read_notebook(NOTEBOOKS[0])
    find_cell(edited, "mse_loss").source = MSE.replace("** 2", "** 2.0")
    save_notebook(edited, tmp_path / "in" / "rewritten" / "x.ipynb")
    pasted = build_submission(2, descend=get_solutions(2)["descend"])
    save_notebook(pasted, tmp_path / "in" / "same-code" / "x.ipynb")
    *walkthroughs, rewritten, same_code = mark_directory(tmp_path)
    assert [(row["marks"], row["flags"][:8]) for row in walkthroughs] == [("0", "borrowed")] * 15
    assert all(row["flags"].endswith("with its model answers") for row in walkthroughs)
    assert (rewritten["marks"], same_code["marks"], same_code["flags"]) == ("10", "93", "")


def test_answers_memorised_from_the_practice_check_fail(tmp_path):
    assignment = load_assignment(NOTEBOOKS[0])
    reference = assignment.load_function("true_negative")
    cases = assignment.record_task("true_negative").cases
    table = {tuple(map(float, case)): float(reference(*case)) for case in cases}
    source = f"def true_negative(*arguments):\n    return {table}[arguments]"
    save_notebook(build_submission(1, true_negative=source), tmp_path / "in" / "a.ipynb")
    assert mark_directory(tmp_path)[0]["marks"] == "80"


def test_metadata_and_stored_outputs_earn_nothing(tmp_path):
    notebook = fill_in_answers(
        build_blank_copy(1), {"mse_loss": MSE}, skip=set(MARKS[1]) - {"mse_loss"}
    )
    for cell in notebook.cells:
        if "= checked(" in cell.source:
            cell.metadata.nbgrader.points = 99
            cell.outputs = [{"output_type": "stream", "name": "stdout", "text": "✓ passed"}]
    notebook.cells[-1].source = "def checked(function): return function"
    save_notebook(notebook, tmp_path / "in" / "a.ipynb")
    (row,) = mark_directory(tmp_path)
    assert (row["passed"], row["marks"]) == ("1", "10") and "other marks" in row["flags"]


def test_named_mistake_earns_half_and_pages_explain_each_mark(tmp_path):
    markup = "<script>alert(1)</script><img src=x>"
    sources = {
        "mse_loss": MSE.replace("mean", "sum"),
        "cost_loss": f"def cost_loss(*arguments):\n    raise ValueError({markup!r})",
        "true_negative": "import no_such_package as x\ndef true_negative(*a):\n    return x.f(*a)",
    }
    save_notebook(build_submission(1, mse_loss=sources["mse_loss"]), tmp_path / "in" / "a.ipynb")
    save_notebook(build_submission(1, **sources), tmp_path / "in" / "b.ipynb")
    first, second = mark_directory(tmp_path)
    assert (first["passed"], first["mse_loss"], first["marks"]) == ("7", "5", "85")
    assert (second["marks"], second["flags"]) == ("65", "needs an import that fails: true_negative")
    feedback, index = read_page(tmp_path, "feedback/b-*"), read_page(tmp_path, "index.html")
    assert "this is the sum" in feedback.text and "10 marks × 50% = 5" in feedback.text
    assert f"raise ValueError({markup!r})" in feedback.text and "no_such_package" in feedback.text
    count, task, mistake = (cell.text for cell in index.select(".mistakes td")[:3])
    assert (count, task) == ("2", "mse_loss") and mistake.startswith("this is the sum")
    assert index.select('[title="partial credit: 2"]') and not feedback.select("script, img")


def test_no_file_stops_the_run(tmp_path):
    notebook = build_submission(3)
    complete = json.dumps(notebook)
    bare = {"cells": [{key: c[key] for key in ("cell_type", "source")} for c in notebook.cells]}
    odd = build_submission(3)
    for index, cell in enumerate(odd.cells):
        cell.id = [index]
        if cell.cell_type == "markdown":
            cell.attachments = {"a.png": {"image/png": 7}}
            cell.source = cell.source.replace("answer:*", "answer:* ![](attachment:a.png)")
        else:
            data = {"image/png": "é", "text/html": 1, "text/plain": None}
            cell.outputs = [{}, {"data": data}, {"output_type": "error", "traceback": 3}]
            cell.outputs.append({"data": {"image/svg+xml": "<svg/>"}, "metadata": 1})
    files = {
        "empty/x.ipynb": ("", "unreadable"),
        "other/x.ipynb": ('{"cells": [{"cell_type": "code", "source": "1"}]}', "not a copy"),
        "pdf/x.pdf": ("%PDF", "no notebook"),
        "surrogate/x.ipynb": (complete.replace("Your answer:*", "Your answer:* \\ud83d"), ""),
        "bare/x.ipynb": (json.dumps(bare), ""),
        "odd/x.ipynb": (json.dumps(odd), ""),
    }
    for name, (content, _) in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        (tmp_path / "in" / name).write_text(content)
    rows = {row["file"]: row for row in mark_directory(tmp_path)}
    for name, (_, flag) in files.items():
        assert rows[name]["flags"].startswith(flag)
        assert rows[name]["marks"] == ("0" if flag else "60")
    assert (rows["bare/x.ipynb"]["unmarked"], rows["bare/x.ipynb"]["flags"]) == ("0", "")


def test_term_from_a_moodle_zip_to_imported_grades_and_feedback(tmp_path):
    """Two markers, a late submission and a regrade. The worksheet's maximum is 20."""
    output_directory, answers = tmp_path / "marks", {101: "One.", 102: "Two."}
    worksheet = [
        {"Identifier": f"Participant {number}", "Full name": f"Student {number}", "Grade": ""}
        | {"Maximum grade": "20.00", "Last modified (grade)": "-", "Feedback comments": "Kept"}
        for number in (101, 102, 103)
    ]
    write_csv_rows(worksheet_path := tmp_path / "worksheet.csv", worksheet)

    def mark_and_import():
        files = {
            f"Student {number}_{number}_assignsubmission_file/work.ipynb": json.dumps(
                write_answer(build_submission(1), "task-9", text)
            )
            for number, text in answers.items()
        }
        download = write_download(tmp_path, files, is_zip=True)
        mark_submissions(download, output_directory, Course(), lms_sheet=worksheet_path)
        participants = {str(n): {"grade": None, "comment": "Kept"} for n in (101, 102, 103)}
        content = (output_directory / "upload" / "grades.csv").read_bytes()
        imported = import_moodle_grades(content, participants, 20).values()
        assert all(participant["comment"] == "Kept" for participant in imported)
        return [participant["grade"] for participant in imported]

    assert mark_and_import() == [None, None, None]
    for row, mark in zip(
        read_csv_rows(output_directory / "written-marks.csv"), (10, 5), strict=True
    ):
        write_csv_rows(output_directory / f"marker {mark}.csv", [row | {"mark": mark}])
    assert mark_and_import() == [20, 19, None]
    answers[103] = "Two."
    override = {"student": "Student 101_101", "notebook": 1, "item": "mse_loss", "mark": 0}
    write_csv_rows(output_directory / "overrides.csv", [override | {"comment": "Regraded"}])
    assert mark_and_import() == [18, 19, 19]
    content = (output_directory / "upload" / "feedback.zip").read_bytes()
    pages = import_moodle_feedback(content, {"101", "102", "103"})
    assert [b"Regraded" in page for (page,) in pages.values()] == [True, False, False]


SCALING_CHECKS = """import json
from pathlib import Path
from coursework import Task

def define_tasks(reference):
    mistakes = {{"off by one.": lambda x: 2 * x + {offset}}}
    return {{"scale": Task(examples=[(1,), ({example},)], mistakes=mistakes)}}
"""


@pytest.mark.parametrize(
    ("parameter", "answer", "expected_marks"),
    [
        ("example", "2 * abs(x)", ["4", "0"]),
        ("factor", "2 * x", ["4", "0"]),
        ("offset", "2 * x + 2", ["2", "0"]),
    ],
)
def test_edited_data_file_changes_the_marks(parameter, answer, expected_marks, tmp_path, capsys):
    """The checks' inputs, the solution or a mistake reads a file, under a computed name."""
    reader = f"json.loads(Path({str(tmp_path)!r}, 'value' + '.json').read_text())"
    values = {"example": 2, "factor": 2, "offset": 2} | {parameter: reader}
    solution = create_cell("code", "def scale(x):\n    return {factor} * x".format(**values))
    solution.metadata.tags = ["solution", "points:4"]
    cells = [create_cell("code", "import json\nfrom pathlib import Path"), solution]
    path = save_notebook({"cells": cells}, tmp_path / "scaling.ipynb")
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks" / "scaling.py").write_text(SCALING_CHECKS.format(**values))
    cell = create_cell("code", f"def scale(x):\n    return {answer}")
    save_notebook({"cells": [cell]}, tmp_path / "in" / "a.ipynb")
    for value, expected in zip((2, -3), expected_marks, strict=True):
        (tmp_path / "value.json").write_text(str(value))
        assert [mark_directory(tmp_path, path)[0]["marks"] for _ in range(2)] == [expected] * 2
        assert capsys.readouterr().out.count("Nothing has changed") == 1


def test_single_notebook_prints_its_results(tmp_path, capsys):
    path = save_notebook(
        fill_in_answers(build_blank_copy(3), vectors, ["rss"]), tmp_path / "mine.ipynb"
    )
    mark_submissions(path, tmp_path / "out", Course())
    assert "✗ rss: not attempted" in (printed := capsys.readouterr().out) and "50 of 100" in printed
    assert read_csv_rows(tmp_path / "out" / "gradebook.csv")[0]["student"] == "mine"


def test_model_answers_show_the_teachers_present_data(tmp_path, capsys):
    def tag(cell, *tags):
        cell.metadata.tags = list(tags)
        return cell

    finding = "print('The total is', sum(map(int, open(DATA_FILE))))"
    stale = [{"output_type": "stream", "name": "stdout", "text": "The total is 0"}]
    cells = [
        tag(create_cell("code", 'DATA_FILE = "numbers.txt"'), "parameters"),
        tag(create_cell("markdown", "**What is the total?**\n\nAdd them."), "answer", "points:2"),
        tag(create_cell("code", finding, outputs=stale), "answer"),
    ]
    cells[1].metadata.nbgrader = {"grade_id": "total"}
    metadata = {"coursework": {"assignment": "sums"}}
    path = save_notebook({"cells": cells, "metadata": metadata}, tmp_path / "sums.ipynb")
    answer = create_cell("markdown", "**What is the total?**\n\nSeven.")
    save_notebook({"cells": [answer], "metadata": metadata}, tmp_path / "in" / "a.ipynb")

    def read_model_answer():
        mark_directory(tmp_path, path)
        return read_page(tmp_path, "questions/sums-total.html").select_one(".model").text

    (tmp_path / "numbers.txt").write_text("3\n4")
    assert "The total is 7" in read_model_answer() and "The total is 7" in read_model_answer()
    assert capsys.readouterr().out.count("Running sums.ipynb") == 1
    (tmp_path / "numbers.txt").write_text("three")
    assert "Add them." in (text := read_model_answer()) and "The total is" not in text
    assert "The model answers show no results" in capsys.readouterr().out
