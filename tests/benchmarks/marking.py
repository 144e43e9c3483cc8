"""`coursework mark` on a class of 300, unchanged and with typed marks, and against nbgrader.

Run as `python tests/benchmarks/marking.py [NBGRADER_STUDENTS]`. nbgrader marks five notebooks for
each of that many students (default 1). Its executed copies, with their figures, are the templates
for the class, in which no two students have the same code or answers, and a third have one wrong
task. Start-up dominates a class of five, so compare with nbgrader on 12 students.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from copy import deepcopy
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from nbgrader.api import Gradebook

from coursework.notebook import find_tagged_cells, read_notebook
from tests.support.answers import loops, vectors
from tests.support.nbgrader_course import generate_assignment, submit_notebook
from tests.support.notebooks import build_practice_copy, fill_in_answers, find_stubs
from tests.support.submission_factory import (
    MARKS,
    MISTAKE_SOURCES,
    read_csv_rows,
    save_notebook,
    write_csv_rows,
)

CLASS_SIZE = 300
WORDS = "the a error rises falls with more fewer rows features so because model noise fit".split()


def write_nbgrader_submissions(course, student_count, rng):
    released = generate_assignment(
        course, {str(number): build_practice_copy(number) for number in MARKS}
    )
    for student_index in range(student_count):
        for name, blank in released.items():
            notebook = deepcopy(blank)
            task, cell = list(find_stubs(notebook).items())[-1]
            fill_in_answers(notebook, rng.choice([loops, vectors]))
            if name == "4":
                cell.source = MISTAKE_SOURCES["wrong"].format(task)
            cell.source += f"\n# {student_index}"  # equal code would be executed only once
            submit_notebook(course, f"student-{student_index}", name, notebook)


def write_class(course, rng):
    templates = sorted(course.glob("autograded/student-0/work/*.ipynb"))
    for index in range(CLASS_SIZE):
        notebook = read_notebook(templates[index % len(templates)])
        task_cells = find_tagged_cells(notebook, "solution")
        for cell in task_cells:
            cell.source = f"{cell.source.rstrip()}\n    student_{index} = None"
        if index % 3 == 2:
            cell = rng.choice(task_cells)
            cell.source = MISTAKE_SOURCES["wrong"].format(cell.source[4:].partition("(")[0])
        for cell in find_tagged_cells(notebook, "answer"):
            if cell.metadata.nbgrader.points:
                formula = rf"$\frac{{{index}}}{{m}} \sum_i x_i^2$"
                cell.source = f"{' '.join(rng.choices(WORDS, k=40))} {formula}"
        save_notebook(notebook, course / "class" / f"student-{index}" / "work.ipynb")


def time_marking(course, directory_name):
    command = [sys.executable, "-c", "from coursework.cli import main; main()", "mark"]
    start = time.perf_counter()
    arguments = [directory_name, "--out", f"{directory_name}-marks"]
    subprocess.run([*command, *arguments], cwd=course, check=True, capture_output=True)
    return time.perf_counter() - start


def count_equal_marks(course):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        return sum(
            gradebook.find_submission_notebook(row["notebook"], "work", row["student"]).score
            == float(row["marks"])
            for row in read_csv_rows(course / "submitted-marks" / "gradebook.csv")
        )


def main(student_count):
    rng, notebook_count = random.Random(0), student_count * len(MARKS)
    with tempfile.TemporaryDirectory() as directory:
        course = Path(directory)
        write_nbgrader_submissions(course, student_count, rng)
        start = time.perf_counter()
        command = [sys.executable, "-m", "nbgrader", "autograde", "work"]
        subprocess.run(command, cwd=course, check=True, capture_output=True)
        nbgrader_seconds = time.perf_counter() - start
        our_seconds = time_marking(course, "submitted")
        equal_count = count_equal_marks(course)
        write_class(course, rng)
        first, second = time_marking(course, "class"), time_marking(course, "class")
        sheet_path = course / "class-marks" / "written-marks.csv"
        write_csv_rows(sheet_path, [row | {"mark": 1} for row in read_csv_rows(sheet_path)])
        third = time_marking(course, "class")
    print(f"{os.cpu_count()} cores. The same marks for {equal_count} of {notebook_count}.")
    print(f"{CLASS_SIZE} notebooks: {first:.1f} s, then {second:.1f} s ({second / first:.0%})")
    print(f"After typing a mark for every written answer: {third:.1f} s ({third / first:.0%})")
    print(
        f"The same {notebook_count} notebooks: nbgrader autograde {nbgrader_seconds:.1f} s, "
        f"coursework mark {our_seconds:.1f} s: {nbgrader_seconds / our_seconds:.1f}×"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
