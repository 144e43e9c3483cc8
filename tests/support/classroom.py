"""A class that hands in notebook 1, for tests of what happens around the checks."""

from coursework.checking.result import CheckResult, Status
from tests.support.submission_factory import (
    build_submission,
    mark_directory,
    read_csv_rows,
    read_page,
    save_notebook,
    write_answer,
    write_csv_rows,
)


def check_without_running(jobs, *_):
    """Stand in for `check_submissions`: a task passes unless its stub is still there."""

    def check_task(name, notebook):
        source = next(cell.source for cell in notebook.cells if f"def {name}(" in cell.source)
        if "# your code here" in source:
            return CheckResult(name, Status.NOT_ATTEMPTED)
        return CheckResult(name, Status.PASSED, credit=1)

    return [
        {item.name: check_task(item.name, notebook) for item in match.items if not item.question}
        for match, notebook in jobs
    ]


class Classroom:
    """Notebook 1 has 90 marks for tasks, and 10 for the written question `task-9`."""

    def __init__(self, directory):
        self.directory = directory
        self.submissions, self.output_directory = directory / "in", directory / "out"

    def submit(self, student, text="They hold other features.", file_name="work.ipynb", **sources):
        notebook = write_answer(build_submission(1, **sources), "task-9", text)
        return self.submit_notebook(student, notebook, file_name)

    def submit_notebook(self, student, notebook, file_name="work.ipynb"):
        return save_notebook(notebook, self.submissions / student / file_name)

    def mark(self, *columns, **options):
        """Return the gradebook's rows by student or, given `columns`, only those cells."""
        rows = {row["student"]: row for row in mark_directory(self.directory, **options)}
        if columns:
            return {student: tuple(row[name] for name in columns) for student, row in rows.items()}
        return rows

    def upload_grades(self, students, **options):
        """Return the grades, out of 100, that a Canvas gradebook of `students` is given."""
        columns = "Student", "ID", "Section", "Week 1 (5)"
        rows = [("Points Possible", "", "", "100")]
        rows += [(student, index, "Section 1", "") for index, student in enumerate(students, 1)]
        self.output_directory.mkdir(exist_ok=True)
        path = self.output_directory / "canvas.csv"
        write_csv_rows(path, [dict(zip(columns, row, strict=True)) for row in rows])
        self.mark(lms_sheet=path, **options)
        uploaded = read_csv_rows(self.output_directory / "upload" / "grades.csv")
        return {row["Student"]: row["Week 1 (5)"] for row in uploaded}

    def list_sheets(self):
        return sorted(self.output_directory.glob("written-marks*.csv"))

    def type_mark(self, answer, mark, comment=""):
        """Type in each row whose answer is `answer`. Return how many there are."""
        row_count = 0
        for path in self.list_sheets():
            rows = read_csv_rows(path)
            for row in rows:
                if row["answer"] == answer:
                    row.update(mark=mark, comment=comment)
                    row_count += 1
            write_csv_rows(path, rows)
        return row_count

    def write_overrides(self, *lines):
        text = "\n".join(["student,notebook,item,mark,comment", *lines])
        (self.output_directory / "overrides.csv").write_text(text, "utf-8")

    def read_page(self, pattern="questions/1-task-9.html"):
        return read_page(self.directory, pattern)

    def read_feedback(self, student):
        return " ".join(self.read_page(f"feedback/{student}-*").body.text.split())
