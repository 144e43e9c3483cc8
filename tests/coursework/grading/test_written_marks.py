"""A typed mark belongs to the answer that it was given for, and nothing typed is lost."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import openpyxl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.classroom import Classroom, check_without_running
from tests.support.submission_factory import (
    build_submission,
    create_cell,
    find_cell,
    read_csv_rows,
    write_answer,
    write_csv_rows,
)


def compute_format_2_key(student, text):
    """The key as it was released, written out again so that a change to ours is noticed."""
    owner, content = ascii((student, 1, "task-9")), ascii((text,))
    return "k" + "-".join(hashlib.sha256(s.encode()).hexdigest()[:10] for s in (owner, content))


@pytest.mark.parametrize(
    ("encoding", "delimiter", "mark"),
    [("utf-8-sig", ";", "7,5"), ("cp1252", ";", "7,50"), ("utf-16", "\t", "7.5")],
)
def test_marks_survive_a_spreadsheet_and_reruns(encoding, delimiter, mark, classroom):
    classroom.submit("007", "One.")
    classroom.submit("学生甲", "Two.")
    assert list(classroom.mark("marks", "unmarked").values()) == [("90", "1")] * 2
    (sheet,) = classroom.list_sheets()
    first, second = read_csv_rows(sheet)
    rows = [second | {"mark": "0"}, first | {"student": "7", "mark": mark, "comment": "Très bien"}]
    write_csv_rows(sheet, rows, encoding, delimiter=delimiter)
    typed = sheet.read_bytes()
    classroom.submit("late", "Three.")
    for _ in range(2):
        expected = {"'007": ("97.5", "0"), "late": ("90", "1"), "学生甲": ("90", "0")}
        assert classroom.mark("marks", "unmarked") == expected
    assert sheet.read_bytes() == typed and len(classroom.list_sheets()) == 2
    assert [row["student"] for row in read_csv_rows(sheet.with_stem("written-marks-2"))] == ["late"]
    assert "Très bien" in classroom.read_feedback("007")
    late, first, _ = classroom.read_page().select("article")
    assert "written-marks.csv, row 3" in first.text and "written-marks-2.csv, row 2" in late.text


def test_workbook_counts_and_extra_marks_stop_at_the_total(classroom):
    classroom.submit_notebook("a", build_submission(2))
    classroom.mark()
    workbook = openpyxl.Workbook()
    workbook.active.append(["key", "mark"])
    for row in read_csv_rows(classroom.list_sheets()[0]):
        workbook.active.append([row["key"], int(row["out_of"])])
    workbook.save(classroom.output_directory / "Copy of written-marks.xlsx")
    assert classroom.mark("task_marks", "written_marks", "marks") == {"a": ("93", "17", "100")}


@pytest.mark.parametrize("mark", ["11", "-1", "01. Mai", "nan"])
def test_invalid_mark_is_flagged_and_does_not_count(mark, classroom):
    classroom.submit("a", "One.")
    classroom.mark()
    classroom.type_mark("One.", mark)
    flag = f"check the mark for task-9: {mark} (written-marks.csv, row 2) is not one number"
    flag += " from 0 to 10"
    assert classroom.mark("marks", "unmarked", "flags") == {"a": ("90", "1", flag)}


def test_two_markers_who_disagree_are_flagged_until_an_override(classroom):
    classroom.submit("a", "One.")
    classroom.submit("b", "Two.")
    classroom.mark()
    first, second = read_csv_rows(classroom.list_sheets()[0])
    rows = [first | {"mark": "5"}, second | {"mark": "6,0"}]
    write_csv_rows(classroom.output_directory / "second-written-marks.csv", rows)
    classroom.type_mark("One.", "4")
    classroom.type_mark("Two.", "6")
    rows = classroom.mark("marks", "flags")
    assert rows["b"] == ("96", "") and rows["a"][0] == "90"
    assert "5 (second-written-marks.csv, row 2) and 4 (written-marks.csv, row 2)" in rows["a"][1]
    classroom.write_overrides("a,1,task-9,4.5,")
    assert classroom.mark("marks", "flags")["a"] == ("94.5", "")


def test_changed_answer_is_unmarked_and_shown_beside_the_earlier_one(classroom):
    classroom.submit("a", "The sum.")
    classroom.mark()
    classroom.type_mark("The sum.", "3", "Missing the 1/m")
    classroom.submit("a", "The mean.")
    assert classroom.mark("marks", "unmarked", "flags") == {"a": ("90", "1", "")}
    earlier = classroom.read_page().select_one("article .earlier").text
    assert all(text in earlier for text in ("marked 3", "The sum.", "Missing the 1/m"))
    assert read_csv_rows(classroom.list_sheets()[0])[0]["earlier"] == "(3) The sum."
    classroom.type_mark("The mean.", "10", "Now fully right.")
    assert classroom.mark("marks") == {"a": ("100",)}
    feedback = classroom.read_feedback("a")
    assert "Now fully right." in feedback and "Missing" not in feedback


def test_summary_locates_an_invalid_mark(classroom, capsys):
    classroom.submit("a", "Mine.")
    classroom.mark()
    classroom.type_mark("Mine.", "3/4")
    classroom.mark()
    assert "disagree: 1, first in written-marks.csv, row 2." in capsys.readouterr().out


def test_identical_answers_are_marked_once(classroom, capsys):
    for student, text in {"a": "Same  words.", "b": "Same\nwords.", "c": "Same words!"}.items():
        classroom.submit(student, text)
    classroom.mark()
    assert "still to mark: 2." in capsys.readouterr().out
    assert [row["student"] for row in read_csv_rows(classroom.list_sheets()[0])] == ["a; b", "c"]
    assert "2 identical answers" in classroom.read_page().article.text
    classroom.type_mark("Same words.", "7")
    shutil.rmtree(classroom.submissions / "a")
    classroom.submit("late", "Same words.")
    assert classroom.mark("marks") == {"b": ("97",), "c": ("90",), "late": ("97",)}
    assert len(classroom.list_sheets()) == 1
    classroom.type_mark("Same words!", "1")
    shutil.rmtree(classroom.submissions / "c")
    classroom.mark()
    assert "fit no submission: 1, first in written-marks.csv, row 3" in capsys.readouterr().out


@pytest.mark.parametrize("text", ["![image.png](attachment:image.png)", "See my PDF."])
def test_equal_texts_that_refer_to_different_files_are_different_answers(text, classroom):
    def submit(student, content):
        notebook = write_answer(build_submission(1), "task-9", text)
        path = classroom.submit_notebook(student, notebook)
        if "PDF" in text:
            path.with_name("scan.pdf").write_text(content)
        else:
            find_cell(notebook, "task-9").attachments = {"image.png": {"image/png": content}}
            classroom.submit_notebook(student, notebook)

    submit("a", "AAAA")
    submit("b", "BBBB")
    classroom.mark()
    assert classroom.type_mark(text, "8") == 2
    submit("b", "CCCC")
    assert classroom.mark("marks", "unmarked") == {"a": ("98", "0"), "b": ("90", "1")}


def test_both_of_two_undated_attempts_are_shown_and_the_better_counts(classroom):
    classroom.submit("a", "A long and wrong answer.", "first.ipynb")
    classroom.mark()
    classroom.type_mark("A long and wrong answer.", "3")
    classroom.submit("a", "Right.", "second.ipynb")
    classroom.submit("a", "Right.", "second (1).ipynb")
    row = classroom.mark()["a"]
    assert (row["marks"], row["unmarked"], row["flags"].count("second copy")) == ("93", "1", 1)
    second, first = classroom.read_page().select("article")
    assert "first.ipynb" in first.text and "3 of 10" in first.text and "Right." in second.text
    assert not first.select(".earlier") and not second.select(".earlier")
    classroom.type_mark("Right.", "10")
    row = classroom.mark()["a"]
    assert (row["marks"], row["unmarked"]) == ("100", "0") and "second" in row["file"]
    assert "A long and wrong answer." in classroom.read_feedback("a")


def test_blank_with_text_elsewhere_is_flagged_until_it_is_marked(classroom):
    notebook = build_submission(1)
    notebook.cells.append(create_cell("markdown", "My answer is down here."))
    classroom.submit_notebook("a", notebook)
    classroom.submit("b", "")
    flags = classroom.mark("flags")
    assert "may be elsewhere" in flags["a"][0] and flags["b"] == ("",)
    assert "My answer is down here." in classroom.read_page().article.text
    first, second = read_csv_rows(classroom.list_sheets()[0])
    write_csv_rows(classroom.list_sheets()[0], [first | {"mark": "6"}, second])
    assert classroom.mark("marks", "flags") == {"a": ("96", ""), "b": ("90", "")}


def test_sheet_with_a_row_for_each_student_still_counts(classroom):
    long_text = "word " * 5000 + "end"
    texts = {"a": "Same.", "b": "Same.", "c": "![](attachment:a.png)", "d": long_text, "e": "New."}
    for student, text in texts.items():
        classroom.submit(student, text)
    keyed = texts | {"d": f"{long_text[:20_000]}… (The rest is in d/work.ipynb.)", "e": "Old."}
    rows = [
        {"mark": mark, "key": compute_format_2_key(student, text), "answer": text[:1000]}
        for mark, (student, text) in enumerate(keyed.items(), 1)
    ]
    classroom.output_directory.mkdir()
    write_csv_rows(classroom.output_directory / "written-marks.csv", rows)
    assert [marks for (marks,) in classroom.mark("written_marks").values()] == list("12340")
    assert "marked 5" in (earlier := classroom.read_page().select_one(".earlier").text)
    assert "Old." in earlier


def test_keys_that_release_0_2_0_wrote_still_count(classroom):
    classroom.submit("a", "Same  words.")
    classroom.submit("b", "Same words.")
    classroom.submit("c", "")
    classroom.submit("d", "See my PDF.").with_name("scan.pdf").write_text("AAAA")
    notebook = write_answer(build_submission(1), "task-9", "![](attachment:a.png)")
    find_cell(notebook, "task-9").attachments = {"a.png": {"image/png": "AAAA"}}
    classroom.submit_notebook("e", notebook)
    keys = [
        "k03578be98f-446fcd5b5c",
        "k2b6eb28c82-3ab190cc15",
        "k75977ab539-db8a3762eb",
        "k11e21e2f33-d8bedeee89",
    ]
    rows = [{"key": key, "mark": mark} for mark, key in enumerate(keys, 1)]
    classroom.output_directory.mkdir()
    write_csv_rows(classroom.output_directory / "written-marks.csv", rows)
    assert [marks for (marks,) in classroom.mark("written_marks").values()] == list("11234")


def test_damaged_history_loses_no_mark(classroom):
    classroom.submit("a", "One.")
    classroom.mark()
    classroom.type_mark("One.", "4")
    (classroom.output_directory / "earlier" / "answers.json").write_text("")
    assert classroom.mark("marks") == {"a": ("94",)}


STUDENTS, TEXTS = st.sampled_from("ab"), st.sampled_from(["", "Sum", "Mean", "Mean."])
STEPS = st.one_of(
    st.tuples(st.just("submit"), STUDENTS, TEXTS),
    st.tuples(st.just("type"), STUDENTS, st.integers(0, 10)),
    st.tuples(st.just("mark"), st.none(), st.none()),
)


def build_steps(*versions):
    """Student a submits each text in turn, and the teacher types its mark, if it has one."""
    steps = []
    for text, mark in versions:
        steps += [("submit", "a", text), ("mark", None, None)]
        if mark is not None:
            steps.append(("type", "a", mark))
    return steps


@pytest.mark.slow
@pytest.mark.usefixtures("shared_typesetting")
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=6, max_size=14))
@example(build_steps(("Sum", 3), ("Mean", 10)))
@example(build_steps(("Sum", 8), ("", None)))
@example(build_steps(("", 0), ("Sum", None)))
@example(build_steps(("Sum", 3), ("Mean", 10), ("Mean.", None), ("Sum", None)))
def test_any_sequence_of_submitting_typing_and_marking(steps):
    """The model: a mark is stored under the answer's text, and for a blank under the student."""
    with (
        tempfile.TemporaryDirectory() as directory,
        mock.patch("coursework.grading.marking.check_submissions", check_without_running),
    ):
        classroom = Classroom(Path(directory))
        submitted, seen, marks = {}, {"a": [], "b": []}, {}
        initial_steps = [("submit", "a", "Sum"), ("submit", "b", ""), ("mark", None, None)]
        for action, student, value in [*initial_steps, *steps, ("mark", None, None)]:
            if action == "submit":
                classroom.submit(student, value)
                submitted[student] = value or student
            elif action == "type":
                marks[seen[student][-1]] = value
                type_in_only_row(classroom, seen[student][-1], value)
            else:
                for name, answer in submitted.items():
                    seen[name].append(answer)
                assert_marks_follow_model(classroom, seen, marks)


def type_in_only_row(classroom, answer, mark):
    tables = {path: read_csv_rows(path) for path in classroom.list_sheets()}
    rows = [row for table in tables.values() for row in table]
    (row,) = [row for row in rows if (row["answer"] or row["student"]) == answer]
    row.update(mark=mark, comment=f"On [{answer}]")
    for path, table in tables.items():
        write_csv_rows(path, table)


def assert_marks_follow_model(classroom, seen, marks):
    sheets = {path: path.read_bytes() for path in classroom.list_sheets()}
    gradebook = classroom.mark("written_marks", "unmarked", "flags")
    assert sheets == {path: path.read_bytes() for path in sheets}
    earlier_count = 0
    for student, (*earlier, answer) in seen.items():
        is_unmarked = answer not in marks and answer != student
        assert gradebook[student] == (str(marks.get(answer, 0)), str(int(is_unmarked)), "")
        feedback = classroom.read_feedback(student)
        assert {text for text in marks if f"On [{text}]" in feedback} == {answer} & marks.keys()
        earlier_count += len(set(earlier) & marks.keys() - {answer})
    assert len(classroom.read_page().select(".earlier")) == earlier_count
