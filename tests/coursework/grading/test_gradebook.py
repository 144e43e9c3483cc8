"""The gradebook's rows and flags, the seed, and the grades that are passed on for upload."""

import errno
from pathlib import Path

import pytest

from tests.support.submission_factory import (
    build_submission,
    create_cell,
    find_cell,
    read_released_copy,
    save_notebook,
    write_answer,
)


def test_edited_gradebook_is_kept(classroom):
    classroom.submit("a")
    classroom.mark()
    classroom.mark()
    assert not list(classroom.output_directory.glob("earlier/gradebook*"))
    for note in ("one", "two"):
        (classroom.output_directory / "gradebook.csv").write_text(note)
        assert classroom.mark("marks") == {"a": ("90",)}
    backups = classroom.output_directory.glob("earlier/gradebook*")
    assert {path.read_text() for path in backups} == {"one", "two"}


def test_two_files_with_one_signature_are_flagged(classroom):
    notebook = build_submission(3)
    notebook.cells.append(create_cell("code", "STUDENT_NUMBER = '007'"))
    for student in "ab":
        classroom.submit_notebook(student, notebook)
    assert list(classroom.mark("flags").values()) == [("second copy? 2 rows are signed 007",)] * 2


def test_old_copies_and_class_wide_changes_flag_nobody(classroom, capsys):
    for student in "abc":
        notebook = build_submission(1)
        find_cell(notebook, "mse_loss").metadata.nbgrader.points = 12
        classroom.submit_notebook(student, notebook)
    for version in (1, 2):
        classroom.submit_notebook(f"format-{version}", read_released_copy(version, 3))
    assert set(classroom.mark("flags").values()) == {("",)}
    assert "3 of 3 copies of notebook 1 show other marks" in capsys.readouterr().out


def test_teachers_rewording_is_not_taken_for_students_text(classroom):
    for student in "abc":
        notebook = build_submission(1)
        notebook.cells[0].source += "\nA sentence that the teacher has since deleted."
        if student == "c":
            notebook.cells[1].source += "\nMy answer."
        classroom.submit_notebook(student, notebook)
    assert [flags[:7] for (flags,) in classroom.mark("flags").values()] == ["", "", "a blank"]


def test_latest_dated_attempt_counts_even_if_it_is_worse(classroom):
    stub = "def mse_loss(t_hat, t):\n    ...  # your code here"
    for day, sources in {"01": {}, "02": {"mse_loss": stub}}.items():
        name = f"Week 1_sa01_attempt_2026-03-{day}-10-00-00_work.ipynb"
        save_notebook(build_submission(1, **sources), classroom.submissions / name)
    assert classroom.mark("marks", "flags", "late") == {"sa01": ("80", "", "")}


def test_lateness_has_a_column(classroom):
    for name in ("studenta_11_90001_x.ipynb", "studentb_LATE_12_90002_x.ipynb"):
        save_notebook(build_submission(1), classroom.submissions / name)
    assert classroom.mark("late") == {"studenta_11": ("no",), "studentb_12": ("yes",)}


@pytest.mark.parametrize("content", [b"", b"3fa9", b"\0" * 16])
def test_damaged_seed_is_replaced_by_a_random_one(content, classroom, capsys):
    classroom.submit("a")
    classroom.output_directory.mkdir()
    (path := classroom.output_directory / "seed.txt").write_bytes(content)
    classroom.mark()
    assert len(bytes.fromhex(seed := path.read_text())) == 8
    assert "seed.txt is damaged" in capsys.readouterr().out
    classroom.mark()
    assert path.read_text() == seed


@pytest.mark.parametrize("failing_name", ["seed.txt", "written-marks.csv", "gradebook.csv"])
def test_full_disk_leaves_no_partial_file_and_the_next_run_works(failing_name, classroom):
    def replace_unless_full(path, target, replace=Path.replace):
        if target.name == failing_name:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(path, target)

    classroom.submit("a")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match=failing_name):
        patch.setattr(Path, "replace", replace_unless_full)
        classroom.mark()
    assert not [p for p in classroom.output_directory.iterdir() if p.name.startswith(".partial")]
    assert not (classroom.output_directory / failing_name).exists()
    assert classroom.mark("marks") == {"a": ("90",)} and len(classroom.list_sheets()) == 1


def test_notebooks_add_up_and_a_missing_one_counts_as_zero(classroom, capsys):
    for student, numbers in {"a": [1, 3], "b": [1, 3], "c": [1]}.items():
        for number in numbers:
            classroom.submit_notebook(student, build_submission(number), f"{number}.ipynb")
    assert classroom.upload_grades("abc") == {"a": "75", "b": "75", "c": "45"}
    assert "Ignored" not in capsys.readouterr().out


def test_one_students_other_notebook_changes_nobody_elses_grade(classroom, capsys):
    for student, number in {"a": 1, "b": 1, "c": 3}.items():
        classroom.submit_notebook(student, build_submission(number))
    assert classroom.upload_grades("abc") == {"a": "90", "b": "90"}
    assert "No grade for c: most students did not hand in notebook 3" in capsys.readouterr().out
    assert classroom.upload_grades("abc", only=["1", "3"]) == {"a": "45", "b": "45", "c": "30"}


def test_grade_is_withheld_while_an_answer_is_unmarked_or_may_be_elsewhere(classroom):
    classroom.submit_notebook("a", write_answer(build_submission(1), "task-9", "Mine."))
    classroom.submit("b", "").with_name("answers.pdf").write_bytes(b"%PDF")
    classroom.submit("c", "")
    assert classroom.upload_grades("abc") == {"c": "90"}
    classroom.type_mark("Mine.", "5")
    classroom.type_mark("", "0")
    assert classroom.upload_grades("abc") == {"a": "95", "b": "90", "c": "90"}
