"""Submissions of every kind, with expected marks from the tables here and not from the grader."""

import csv
import inspect
import json
import random
from functools import cache

from bs4 import BeautifulSoup

from coursework.course import Course
from coursework.grading.marking import mark_submissions
from coursework.notebook import Node, read_notebook
from tests.support.answers import loops, vectors
from tests.support.notebooks import (
    RELEASED_FORMATS,
    build_practice_copy,
    fill_in_answers,
)


def _parse_points(text):
    words = text.split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


MARKS = {
    1: _parse_points("""true_negative 10 split_train_test 10 detection_error_loss 10 cost_loss 10
        design_matrix 10 linear_combiner 10 mse_loss 10 mse_vs_order 20"""),
    2: _parse_points("""logistic_mse 15 gradient_step 45 dummies 3 standardise 4 random_halves 3
        descend 8 should_stop 2 descend_until 2 try_starts 5 best_start 3 row_by_row_pass 3"""),
    3: _parse_points("""add_ones 5 normal_equations 20 rss 10 line_points 10 classify 8
        error_rate 7"""),
    4: _parse_points("""ridge_cost 12 fit_ridge 12 learning_curve 12 poly_features 6
        validation_curve 10 precision_recall 8"""),
    5: _parse_points("""answer_1a 4 answer_1b 4 answer_1c 4 posterior 7 answer_2c 4
        bernoulli_theta 4 bernoulli_likelihood 4 answer_2d 4 answer_2e 4 multinomial_theta 4
        multinomial_likelihood 4 answer_2f 3"""),
}
FORMAT_1_TASK_COUNTS = {1: 8, 2: 6, 3: 3, 4: 6, 5: 5}
BORROWABLE = {1: "design_matrix", 2: "gradient_step", 3: "rss", 4: "fit_ridge", 5: "posterior"}
MISTAKE_SOURCES = {
    "wrong": "def {}(*arguments):\n    return -12345.0",
    "syntax": "def {}(*arguments)\n    return 1",
    "raises": "def {}(*arguments):\n    return 1 / 0",
    "exits": "import os\ndef {}(*arguments):\n    os._exit(3)",
    "loops": "def {}(*arguments):\n    while True:\n        pass",
    "borrowed": "from helpers import {}",
}
KINDS = (
    ["right"] * 39
    + ["partly"] * 30
    + ["wrong", "syntax", "raises", "exits", "borrowed", "renamed", "old"] * 10
    + ["loops", "damaged"] * 3
    + ["twice"] * 5
)


@cache
def _serialise_practice_copy(number):
    return json.dumps(build_practice_copy(number))


@cache
def _read_answers(style):
    functions = inspect.getmembers(style, inspect.isfunction)
    return {name: inspect.getsource(function) for name, function in functions}


def build_blank_copy(number):
    return json.loads(_serialise_practice_copy(number), object_hook=Node)


def build_submission(number, style=vectors, **sources):
    """Return a practice copy with right answers from the module `style`, except for `sources`."""
    notebook = build_blank_copy(number)
    right = _read_answers(style)
    return fill_in_answers(notebook, right | sources)


def read_released_copy(version, number, prefix="practice_"):
    return read_notebook(next((RELEASED_FORMATS / str(version)).glob(f"{prefix}0{number}*.ipynb")))


def build_format_1_submission(number, style=vectors, skip=()):
    """Format 1 gives `logistic_loss` where later copies give `compute_loss`."""
    notebook = fill_in_answers(read_released_copy(1, number), style, skip)
    for cell in notebook.cells:
        cell.source = cell.source.replace("compute_loss(", "logistic_loss(")
    return notebook


def create_cell(cell_type, source, **fields):
    outputs = {"outputs": [], "execution_count": None} if cell_type == "code" else {}
    return Node({"cell_type": cell_type, "source": source, "metadata": Node()} | outputs | fields)


def find_cell(notebook, grade_id):
    cells = notebook.cells
    return next(c for c in cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id)


def write_answer(notebook, grade_id, text):
    find_cell(notebook, grade_id).source += f" {text}"
    return notebook


def save_notebook(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")
    return path


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv_rows(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def read_page(directory, pattern):
    (path,) = (directory / "out").glob(pattern)
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def mark_directory(directory, *sources, only=None, **options):
    """Mark `directory`/in into `directory`/out, and return the gradebook's rows."""
    mark_submissions(directory / "in", directory / "out", Course(sources, only), **options)
    return read_csv_rows(directory / "out" / "gradebook.csv")


def write_class(directory):
    """Return each student's notebook, passed task count, marks, and the start of their flags."""
    rng, expected = random.Random(13), {}
    for index, kind in enumerate(KINDS):
        student, number = f"student-{index:03}", index % 5 + 1
        if kind in (*MISTAKE_SOURCES, "renamed", "old"):
            number = rng.randint(1, 5)
        marks, style, flag = MARKS[number], rng.choice([loops, vectors]), ""
        path, failed = directory / student / "work.ipynb", []
        if kind in MISTAKE_SOURCES:
            failed = [BORROWABLE[number] if kind == "borrowed" else rng.choice(list(marks))]
            source = MISTAKE_SOURCES[kind].format(failed[0])
            notebook = build_submission(number, style, **{failed[0]: source})
            flag = "borrowed solution" if kind == "borrowed" else ""
        elif kind == "old":
            notebook = build_format_1_submission(number, style)
        else:
            failed = rng.sample(list(marks), 3) if kind == "partly" else []
            notebook = fill_in_answers(build_blank_copy(number), _read_answers(style), failed)
        if kind == "renamed":
            path = path.with_name(rng.choice(["practice_03_red_blue.ipynb", "final.txt", "Ω"]))
        save_notebook(notebook, path)
        if kind == "twice":
            other_path = path.with_name(rng.choice(["a.ipynb", "z.ipynb"]))
            save_notebook(build_blank_copy(number), other_path)
            flag = "second copy"
        passed_count = FORMAT_1_TASK_COUNTS[number] if kind == "old" else len(marks) - len(failed)
        total = sum(points for name, points in marks.items() if name not in failed)
        expected[student] = str(number), passed_count, total, flag
        if kind == "damaged":
            path.write_bytes(path.read_bytes()[:-500])
            expected[student] = "", 0, 0, "unreadable file"
    return expected
