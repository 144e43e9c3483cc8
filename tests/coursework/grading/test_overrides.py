"""A row of overrides.csv sets any mark on every later run, or says why it does not."""

import pytest

from coursework.errors import UserError
from tests.support.submission_factory import build_submission, read_csv_rows, save_notebook


@pytest.fixture
def marked_classroom(classroom):
    classroom.submit("007", "One.")
    classroom.submit("Student B", "One.")
    classroom.mark()
    return classroom


def test_override_and_blanks_mark_survive_a_change_of_the_students_name(classroom):
    """Blackboard's names lose the prefix that all files share, which a late student can shorten."""

    def submit(name):
        file_name = f"Work 1_{name}_attempt_2026-03-01-10-00-00_x.ipynb"
        save_notebook(build_submission(1), classroom.submissions / file_name)

    submit("s_001")
    submit("s_002")
    assert list(classroom.mark()) == ["'001", "'002"]
    classroom.type_mark("", "3")
    classroom.write_overrides("001,1,mse_loss,0,")
    submit("t_003")
    assert classroom.mark("marks") == {"s_001": ("83",), "s_002": ("93",), "t_003": ("90",)}


def test_overrides_set_tasks_and_questions_and_survive_reruns(marked_classroom):
    classroom = marked_classroom
    classroom.type_mark("One.", "4")
    classroom.write_overrides(
        '7,1,MSE_loss,"2,5",Uses a **loop**', "student b,1.0,task-9,９,", "'007,1,cost_loss,,Neat"
    )
    typed = (classroom.output_directory / "overrides.csv").read_bytes()
    for _ in range(2):
        rows = classroom.mark("marks", "mse_loss", "cost_loss", "task-9")
        assert rows == {"'007": ("86.5", "2.5", "10", "4"), "Student B": ("99", "10", "10", "9")}
    assert (classroom.output_directory / "overrides.csv").read_bytes() == typed
    feedback = classroom.read_feedback("007")
    assert "The teacher set this mark, in place of 10. Comment: Uses a loop 2.5 of 10" in feedback
    assert "Comment: Neat 10 of 10" in feedback
    classroom.submit("Student B", "Two.")
    assert classroom.mark("marks", "unmarked")["Student B"] == ("99", "0")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "Student,1,mse_loss,1,",
            "student 'Student' matches no submission. Did you mean 'Student B'",
        ),
        ("007,2,mse_loss,1,", "notebook '2' matches no submission."),
        ("007,1,mse-loss,1,", "item 'mse-loss' matches no submission. Did you mean 'mse_loss'"),
    ],
)
def test_row_that_matches_nothing_is_reported(line, message, marked_classroom, capsys):
    marked_classroom.write_overrides(line)
    assert set(marked_classroom.mark("marks").values()) == {("90",)}
    expected = f"Not applied: overrides.csv, row 2: {message}"
    assert expected in capsys.readouterr().out
    assert expected in marked_classroom.read_page("index.html").select_one(".warning").text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["007,1,mse_loss,11,"], "row 2: the mark for mse_loss must be a number from 0 to 10"),
        (["007,1,mse_loss,-1,"], "not '-1'"),
        (["007,1,mse_loss,+2,"], "not '\\+2'"),
        (
            ["007,1,mse_loss,1,", "7,1,mse_loss,2,"],
            "row 2 and overrides.csv, row 3 give 7 different",
        ),
    ],
)
def test_invalid_or_conflicting_override_is_refused(lines, message, marked_classroom):
    marked_classroom.write_overrides(*lines)
    with pytest.raises(UserError, match=message):
        marked_classroom.mark()


@pytest.mark.parametrize(
    ("file_name", "content", "problem"),
    [
        ("work.ipynb", "{", "unreadable file: damaged"),
        ("scan.png", "", "no notebook"),
        ("work.ipynb", '{"cells": [{"cell_type": "code", "source": "1"}]}', "not a copy"),
    ],
)
def test_override_marks_a_student_without_a_readable_notebook(
    file_name, content, problem, classroom
):
    classroom.submit_notebook("a", build_submission(1))
    (classroom.submissions / "b").mkdir()
    (classroom.submissions / "b" / file_name).write_text(content)
    assert classroom.upload_grades("ab") == {"a": "90"}
    classroom.write_overrides("b,1,mse_loss,,A comment is no mark")
    assert classroom.upload_grades("ab") == {"a": "90"}
    classroom.write_overrides("b,1,mse_loss,0,")
    assert classroom.upload_grades("ab") == {"a": "90", "b": "0"}
    classroom.write_overrides("b,1,cost_loss,,Seen", "b,1,mse_loss,8,On paper", "b,1,task-9,2.5,")
    assert classroom.upload_grades("ab") == {"a": "90", "b": "10.5"}
    _, row = read_csv_rows(classroom.output_directory / "gradebook.csv")
    assert (row["notebook"], row["marks"], row["out_of"], row["mse_loss"]) == (
        "1",
        "10.5",
        "100",
        "8",
    )
    feedback = classroom.read_feedback("b")
    assert row["flags"].startswith(problem) and f"b/{file_name}: {problem}" in feedback
    assert "Comment: On paper 8 of 10" in feedback and "Comment: Seen 0 of 10" in feedback
    assert (
        "mse_loss: not run" in feedback and "not run" not in classroom.read_page("index.html").text
    )


def test_override_marks_a_missing_one_of_several_notebooks(classroom, capsys):
    for student, number in [("a", 1), ("a", 3), ("b", 1)]:
        classroom.submit_notebook(student, build_submission(number), f"{number}.ipynb")
    classroom.mark()
    classroom.write_overrides("b,3,rss,10,", "b,4,fit_ridge,10,")
    assert classroom.upload_grades("ab") == {"a": "75", "b": "50"}
    assert "row 3: notebook '4' matches no submission" in capsys.readouterr().out


def test_override_marks_a_notebook_that_nobody_handed_in_readably(classroom):
    classroom.submit("a").write_text("{")
    classroom.mark()
    classroom.write_overrides("a,3,rss,7,")
    assert classroom.mark("notebook", "marks") == {"a": ("3", "7")}
