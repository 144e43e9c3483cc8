"""`coursework` knows no course: another one goes through release, check, mark and export."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import coursework
from coursework.bundled import NOTEBOOKS
from coursework.execution import execute_notebook
from tests.support import other_course
from tests.support.notebooks import NBVAL_ARGUMENTS, fill_in_answers, join_outputs

PACKAGE = Path(coursework.__file__).parent
SOURCES = [path for path in PACKAGE.rglob("*.*") if path.suffix not in (".pyc", ".typed")]
IMPORT_EVERYTHING = """
import csv, importlib, pkgutil, sys, warnings
import coursework.imports
coursework.imports.disable_iri_validation()
limit = csv.field_size_limit()
for module in pkgutil.walk_packages(coursework.__path__, "coursework."):
    if not module.name.endswith(("_linux", "__main__")) or sys.platform == "linux":
        importlib.import_module(module.name)
assert "helpers" not in sys.modules and csv.field_size_limit() == limit
"""


def run_command(directory, *words):
    command = [sys.executable, "-c", "from coursework.cli import main; main()", *map(str, words)]
    result = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_no_source_file_names_helpers_or_a_notebook():
    titles = [path.stem.partition("_")[2] for path in NOTEBOOKS]
    pattern = re.compile(rf"(from|import) helpers\b|helpers\.[a-z]\w+ import|{'|'.join(titles)}")
    assert [path.name for path in SOURCES if pattern.search(path.read_text("utf-8"))] == []


@pytest.mark.slow
def test_importing_every_module_loads_no_course_and_changes_no_csv_setting():
    subprocess.run([sys.executable, "-c", IMPORT_EVERYTHING], check=True, cwd=PACKAGE.parent)


@pytest.mark.slow
def test_another_course_is_released_checked_marked_and_exported(tmp_path):
    path = other_course.write_assignment(tmp_path / "teacher")
    run_command(tmp_path, "start", "handout", "--from", path, "--no-launch")
    handout = tmp_path / "handout" / "practice_words.ipynb"
    right = fill_in_answers(nbformat.read(handout, 4), other_course.ANSWERS)
    mistake = {"split_words": "def split_words(text): return text.split()"}
    wrong = fill_in_answers(nbformat.read(handout, 4), other_course.ANSWERS | mistake)
    (tmp_path / "in").mkdir()
    for student, notebook in {"right": right, "wrong": wrong}.items():
        nbformat.write(notebook, tmp_path / "in" / f"{student}.ipynb")

    right.cells.append(nbformat.v4.new_code_cell("import sys; assert 'helpers' not in sys.modules"))
    execute_notebook(right, handout.parent)
    assert "{'tea': 2, 'for': 2, 'two,': 1, 'two': 1}" in join_outputs(right)
    assert "3 of 3 tasks pass." in join_outputs(right)

    options = [] if sys.platform in ("linux", "darwin") else ["--unconfined"]
    run_command(tmp_path, "mark", "in", "--out", "marks", "--from", path, *options)
    with (tmp_path / "marks" / "gradebook.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["notebook"], row["marks"], row["out_of"]) for row in csv.DictReader(file)]
    assert rows == [("words", "9", "10"), ("words", "7.5", "10")]

    run_command(tmp_path, "export", path, "--out", "site")
    page = (tmp_path / "site" / "words.html").read_text("utf-8")
    assert "Counting words" in page and "practice_words.ipynb" in page


@pytest.mark.slow
def test_a_new_assignment_passes_nbval_and_its_own_checks(tmp_path):
    run_command(tmp_path, "new", "week1/knn")
    nbval = [sys.executable, *NBVAL_ARGUMENTS, "week1/knn.ipynb"]
    subprocess.run(nbval, cwd=tmp_path, check=True, capture_output=True)
    said = run_command(
        tmp_path, "start", "out", "--only", 3, "--from", "week1/knn.ipynb", "--no-launch"
    )
    assert said.count("added") == 2 and "removed from knn.ipynb: a Notes cell" in said
    with pytest.raises(AssertionError, match="exists"):
        run_command(tmp_path, "new", "week1/knn")
