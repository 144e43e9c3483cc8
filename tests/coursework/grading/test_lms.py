"""The uploads, as the importers of Moodle and Canvas read them."""

import csv
import io
from fractions import Fraction
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursework.errors import UserError
from coursework.grading.lms.grades import StudentGrade
from coursework.grading.lms.sheet import read_lms_sheet
from coursework.grading.lms.upload import write_upload
from coursework.markup import render_untrusted_markdown
from coursework.notebook import parse_notebook
from tests.support import lms_importers as importers
from tests.support.downloads import build_notebook, build_zip, read_download
from tests.support.submission_factory import build_submission, save_notebook, write_answer

WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Online text,Last modified (grade),Feedback comments
Participant 101,Ann O'Lee,ann@example.org,Submitted,,20.00,Yes,"Monday, 2 March 2026",=1+1,-,
Participant 102,Zoë Müller,zoe@example.org,Submitted,,20.00,Yes,-,"a;b
c",-,<p>See me</p>
Participant 103,Cy Ng,cy@example.org,No submission,12.50,20.00,Yes,-,,-,Oral exam
Participant 104,Di Wu,di@example.org,Submitted,,20.00,No,-,,-,
"""
PARTICIPANTS = {
    "101": {"grade": None, "comment": ""},
    "102": {"grade": None, "comment": "<p>See me</p>"},
    "103": {"grade": 12.5, "comment": "Oral exam"},
    "104": {"grade": None, "comment": "", "is_locked": True},
}
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Week 2 (11),Week 3 (12),Labs Current Score,Final Score
,,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only),(read only)
"Lee, Ann",4711,007,alee,A,9.00,,90.00,90.00
"Müller, Zoë",4712,008,zmuller,A,,,,
"Ng, Cy",4713,009,cng,B,4.00,EX,40.00,40.00
"""
ANN = "Ann OLee_101_assignsubmission_file/x.ipynb"
ZOE = "Zoë Müller_102_assignsubmission_file/x.ipynb"


def read_sheet(directory, content, column_title=None):
    path = directory / "sheet.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_lms_sheet(path, column_title)


def run_upload(directory, sheet_content, marks, column_title=None, contents=None, **fields):
    """Upload `marks`, by file name and out of 200. Return grades.csv, feedback.zip and lines."""
    submissions = read_download(directory, contents or list(marks), is_zip=True)
    grades = []
    for submission in submissions:
        page = f"<html><head><title>T</title></head><body><p>For {submission.student}</p></body>"
        values = {"maximum": 200, "feedback_html": page} | fields
        grades.append(StudentGrade([submission], marks[submission.file], **values))
    sheet = read_sheet(directory, sheet_content, column_title)
    lines = write_upload(sheet, grades, directory / "upload")
    outputs = [
        (directory / "upload" / name).read_bytes() for name in ("grades.csv", "feedback.zip")
    ]
    return *outputs, "\n".join(lines)


def import_moodle_grades(content, participants=PARTICIPANTS, **options):
    imported = importers.import_moodle_grades(content, participants, 20, **options)
    return {key: value["grade"] for key, value in imported.items() if value["grade"] is not None}


def import_canvas_grades(content):
    assignments = {"Week 3 (12)": {"maximum": 20, "grades": {}}}
    return importers.import_canvas_grades(content, assignments)["Week 3 (12)"]["grades"]


def rewrite_rows(text, transform=list, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(map(transform, importers.parse_csv(text.encode())))
    return buffer.getvalue()


def test_moodle_gets_scaled_grades_and_no_other_cell_changes(tmp_path):
    grades, feedback, report = run_upload(tmp_path, WORKSHEET, {ANN: 175, ZOE: 0})
    assert importers.import_moodle_grades(grades, PARTICIPANTS, 20) == PARTICIPANTS | {
        "101": {"grade": 17.5, "comment": ""},
        "102": {"grade": 0, "comment": "<p>See me</p>"},
    }
    expected_rows = importers.parse_csv(WORKSHEET.encode())
    expected_rows[1][4], expected_rows[2][4] = "17.5", "0"
    assert importers.parse_csv(grades) == expected_rows
    received = importers.import_moodle_feedback(feedback, PARTICIPANTS)
    assert received.keys() == {"101", "102"} and b"For Ann OLee_101" in received["101"][0]
    assert report.endswith("no grade: Cy Ng (Participant 103); Di Wu (Participant 104)")


@pytest.mark.parametrize(
    ("file", "fields", "cause"),
    [
        (ZOE, {"withheld_reason": "two sheets disagree"}, "two sheets disagree"),
        (ZOE, {"maximum": 0}, "has no marks"),
        ("Zoë Müller_999_assignsubmission_file/x.ipynb", {}, "no row has the id 999"),
        ("Someone Else_102_assignsubmission_file/x.ipynb", {}, "that id is Zoë Müller"),
        ("Group 1_102_assignsubmission_file/x.ipynb", {}, "that id is Zoë Müller"),
        ("mullerzoe_102_90001_x.ipynb", {}, "the file is from Canvas"),
        ("Submitted.ipynb", {}, "no single row has this name"),
    ],
)
def test_student_who_is_left_out_is_reported_with_the_cause(file, fields, cause, tmp_path):
    grades, feedback, report = run_upload(tmp_path, WORKSHEET, {file: 100}, **fields)
    assert importers.parse_csv(grades) == importers.parse_csv(WORKSHEET.encode())
    assert ZipFile(io.BytesIO(feedback)).namelist() == [] and cause in report


def mark_and_upload(classroom, capsys, sheet_content=WORKSHEET, **options):
    """Return grades.csv, feedback.zip and the printed text of a whole run."""
    (path := classroom.directory / "sheet.csv").write_text(sheet_content, "utf-8")
    classroom.mark(lms_sheet=path, **options)
    directory = classroom.output_directory / "upload"
    outputs = [(directory / name).read_bytes() for name in ("grades.csv", "feedback.zip")]
    return *outputs, capsys.readouterr().out


def test_students_withheld_for_one_reason_share_a_line(classroom, capsys):
    for file in (ANN, ZOE):
        notebook = write_answer(build_submission(1), "task-9", "Mine.")
        save_notebook(notebook, classroom.submissions / file)
    grades, feedback, report = mark_and_upload(classroom, capsys)
    assert importers.parse_csv(grades) == importers.parse_csv(WORKSHEET.encode())
    assert ZipFile(io.BytesIO(feedback)).namelist() == []
    assert "No grade for Ann OLee_101; Zoë Müller_102: written answers still to mark: 1" in report


def test_student_without_a_notebook_gets_no_zero(classroom, capsys):
    save_notebook(build_submission(1), classroom.submissions / ANN)
    text_file = "Zoë Müller_102_assignsubmission_onlinetext/onlinetext.html"
    save_notebook("Only text", classroom.submissions / text_file)
    grades, _, report = mark_and_upload(classroom, capsys)
    assert import_moodle_grades(grades) == {"101": 18, "103": 12.5}
    assert f"No grade for Zoë Müller_102: {text_file}: no notebook" in report


def test_canvas_gets_overridden_marks_of_damaged_and_missing_notebooks(classroom, capsys):
    save_notebook("Damaged", classroom.submissions / "leeann_4711_90001_x.ipynb")
    save_notebook(build_submission(3), classroom.submissions / "müllerzoë_4712_90002_x.ipynb")
    classroom.mark()
    classroom.write_overrides("leeann_4711,3,rss,10,On paper", "leeann_4711,1,mse_loss,10,")
    options = {"lms_column": "Week 3", "only": ["1", "3"]}
    grades, feedback, _ = mark_and_upload(classroom, capsys, GRADEBOOK, **options)
    assert import_canvas_grades(grades) == {"4711": 2, "4712": 6}
    received = importers.import_canvas_comments(feedback, {"4711": ["90001"], "4712": ["90002"]})
    assert b"On paper" in received["4711"][0]


def test_existing_and_locked_grades_are_kept(tmp_path):
    files = [f"{name}_assignsubmission_file/x.ipynb" for name in ("Cy Ng_103", "Di Wu_104")]
    grades, _, report = run_upload(tmp_path, WORKSHEET, dict.fromkeys(files, 100))
    assert importers.parse_csv(grades) == importers.parse_csv(WORKSHEET.encode())
    assert "existing grade 12.50 of Cy Ng" in report and "Di Wu (Participant 104): locked" in report


def test_regrade_replaces_only_a_grade_that_an_earlier_run_wrote(tmp_path):
    run_upload(tmp_path, WORKSHEET, {ANN: 100, ZOE: 100})
    fresh = WORKSHEET.replace("Submitted,,", "Submitted,10.00,", 1)
    fresh = fresh.replace("Submitted,,", "Submitted,8.00,", 1)  # A penalty typed in Moodle.
    for marks in (150, 160):
        grades, _, report = run_upload(tmp_path, fresh, {ANN: marks, ZOE: marks})
        assert import_moodle_grades(grades) == {"101": marks / 10, "102": 8, "103": 12.5}
        assert "Regraded Ann" in report and "Kept the existing grade 8.00 of Zoë" in report


@pytest.mark.parametrize("name", ["Zoe\u0308 Müller", "zoe@example.org"])
def test_directory_is_matched_by_exact_name(name, tmp_path):
    grades, feedback, _ = run_upload(tmp_path, WORKSHEET, {ANN: 10, f"{name}/x.ipynb": 20})
    assert import_moodle_grades(grades) == {"101": 1, "102": 2, "103": 12.5}
    assert importers.import_moodle_feedback(feedback, PARTICIPANTS).keys() == {"101", "102"}


def test_two_submissions_for_one_row_give_no_grade(tmp_path):
    grades, _, report = run_upload(tmp_path, WORKSHEET, {ZOE: 10, "Zoë Müller/x.ipynb": 20})
    assert import_moodle_grades(grades) == {"103": 12.5} and "matches the same row" in report


@pytest.mark.parametrize("has_names", [False, True])
def test_blind_marking_is_matched_by_id(has_names, tmp_path):
    sheet = WORKSHEET if has_names else rewrite_rows(WORKSHEET, lambda row: row[:1] + row[3:])
    marks = {"Participant_102_assignsubmission_file/x.ipynb": 50}
    grades, feedback, _ = run_upload(tmp_path, sheet, marks)
    assert import_moodle_grades(grades) == {"102": 5, "103": 12.5}
    assert importers.import_moodle_feedback(feedback, PARTICIPANTS).keys() == {"102"}


GROUP_HEADERS = {
    "Participant": "Identifier;Full name;Status;Group;Grade;Maximum grade;Grade can be changed;"
    "Last modified (submission);Last modified (grade);Feedback comments",
    "Teilnehmer/in": "ID;Name;Status;Gruppe;Bewertung;Bestwertung;Änderbar;"
    "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar",
}


@pytest.mark.parametrize("word", GROUP_HEADERS)
def test_group_is_joined_by_name_in_any_language(word, tmp_path):
    groups = {"1": "~Team_1.11", "2": "Team 11.1", "3": "~Team_1.11", "4": "Default group"}
    rows = [f"{word} {key};Name {key};-;{group};;20,00;Ja;-;-;" for key, group in groups.items()]
    prefixes = {"~Team 1.11_2": 75, "Team 11.1_1": 20, "Default group": 30}
    marks = {f"{name}_assignsubmission_file/x.ipynb": value for name, value in prefixes.items()}
    grades, feedback, report = run_upload(tmp_path, "\n".join([GROUP_HEADERS[word], *rows]), marks)
    headings = [GROUP_HEADERS[word].split(";")[index] for index in (0, 4, 8, 9)]
    participants = {key: {"grade": None} for key in groups}
    imported = import_moodle_grades(grades, participants, headings=headings, word=word)
    assert imported == {"1": 7.5, "2": 2, "3": 7.5, "4": 3}
    assert b"For ~Team 1.11_2" in importers.import_moodle_feedback(feedback, {"1", "2"})["2"][0]
    assert report.startswith("No feedback file for Default group")


def test_canvas_gets_only_the_new_grades_of_one_assignment(tmp_path):
    marks = {"leeann_LATE_4711_90001_x.ipynb": 175, "ngcy_4713_90002_x.ipynb": 100}
    grades, feedback, report = run_upload(tmp_path, GRADEBOOK, marks, "week 3")
    # Zoë's grades and Ann's for week 2 were entered after the export.
    week_2 = {"maximum": 12, "grades": {"4711": 10, "4712": 7, "4713": 4}}
    before = {"Week 2 (11)": week_2, "Week 3 (12)": {"maximum": 20, "grades": {"4712": 3}}}
    assert importers.import_canvas_grades(grades, before) == {
        "Week 2 (11)": week_2,
        "Week 3 (12)": {"maximum": 20, "grades": {"4711": 17.5, "4712": 3}},
    }
    assert importers.parse_csv(grades)[1] == ["Lee, Ann", "4711", "007", "alee", "A", "17.5"]
    assert "Kept the existing grade EX of Ng, Cy" in report and "another name" not in report
    received = importers.import_canvas_comments(feedback, {"4711": ["90001"], "4713": ["90002"]})
    (cell,) = parse_notebook(received["4711"][0], "feedback").cells
    assert cell.outputs[0].data["text/html"] == "<p>For leeann_4711</p>"


@pytest.mark.parametrize("depth", [0, 1000])
def test_canvas_feedback_keeps_the_structure_of_formulas(depth, tmp_path):
    page = str(render_untrusted_markdown(r"$\frac{1}{m} \sqrt{x_i^2} \text{<b>}$"))
    page = page.replace("<mi>m</mi>", f"{'<mrow>' * depth}<mi>m</mi>{'</mrow>' * depth}")
    marks = {"leeann_4711_9_x.ipynb": 1}
    _, feedback, _ = run_upload(tmp_path, GRADEBOOK, marks, "Week 3", feedback_html=page)
    (content,) = importers.import_canvas_comments(feedback, {"4711": ["9"]})["4711"]
    output = parse_notebook(content, "feedback").cells[0].outputs[0].data["text/html"]
    assert output.strip() == "<p>(1)/(m)√(x<sub>i</sub><sup>2</sup>)&lt;b&gt;</p>"


@pytest.mark.slow
def test_canvas_feedback_is_a_valid_notebook(tmp_path):
    import nbformat

    _, feedback, _ = run_upload(tmp_path, GRADEBOOK, {"leeann_4711_9_x.ipynb": 1}, "Week 3 (12)")
    (content,) = importers.import_canvas_comments(feedback, {"4711": ["9"]})["4711"]
    assert not list(nbformat.validator.iter_validate(nbformat.reads(content.decode(), 4)))


@pytest.mark.parametrize(
    ("file", "recipient", "expected_grades", "expected_line"),
    [
        ("group_1_4711_90001_x.ipynb", "4711", {"4711": 10}, "If it is a group"),
        ("LATE_anon_4711_90001_x.ipynb", "4711", {}, "(grade 10): the gradebook has no anonymous"),
        ("008.ipynb", None, {"4712": 10}, "No feedback file for 008"),
        ("Ann Lee/x.ipynb", None, {"4711": 10}, "No feedback file for Ann Lee"),
    ],
)
def test_canvas_groups_and_other_names(file, recipient, expected_grades, expected_line, tmp_path):
    grades, feedback, report = run_upload(tmp_path, GRADEBOOK, {file: 100}, "Week 3")
    assert import_canvas_grades(grades) == expected_grades and expected_line in report
    received = importers.import_canvas_comments(feedback, {"4711": ["90001"]})
    assert next(iter(received), None) == recipient


def test_canvas_feedback_for_a_zip_is_a_zip(tmp_path):
    contents = {"leeann_4711_90001_x.zip": build_zip({"x.ipynb": build_notebook()})}
    marks = {"leeann_4711_90001_x.zip/x.ipynb": 1}
    _, feedback, _ = run_upload(tmp_path, GRADEBOOK, marks, "Week 3", contents)
    (content,) = importers.import_canvas_comments(feedback, {"4711": ["90001"]})["4711"]
    assert b"For leeann_4711" in ZipFile(io.BytesIO(content)).read("feedback.html")


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 600), st.sampled_from(["1.00", "7.50", "100.00", "1000.00", "6.666"]))
def test_scaled_grade_is_within_rounding_and_accepted(tmp_path_factory, half_marks, maximum):
    sheet = WORKSHEET.replace("20.00", maximum)
    directory = tmp_path_factory.mktemp("upload")
    grades, _, _ = run_upload(directory, sheet, {ANN: half_marks / 2}, maximum=300)
    imported = importers.import_moodle_grades(grades, PARTICIPANTS, float(maximum))["101"]["grade"]
    expected = Fraction(half_marks, 600) * Fraction(maximum)
    assert abs(Fraction(str(imported)) - expected) <= Fraction(1, 200)


SHEET_VARIANTS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with tabs": lambda text: rewrite_rows(text, delimiter="\t").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "semicolons": lambda text: rewrite_rows(text, delimiter=";").replace("20.00", "20,00"),
    "integer maximum": lambda text: text.replace("20.00", "20"),
    "title and blank rows": lambda text: f"Week 3\n\n{text}\n,,,\n",
    "empty columns": lambda text: rewrite_rows(text, lambda row: ["", *row, ""]),
    "reversed columns": lambda text: rewrite_rows(text, lambda row: row[::-1]),
    "upper-case header": lambda text: text.replace(text[:42], text[:42].upper(), 1),
}


@pytest.mark.parametrize("variant", SHEET_VARIANTS)
def test_resaved_sheets_give_the_same_grades(variant, tmp_path):
    save = SHEET_VARIANTS[variant]
    grades, _, _ = run_upload(tmp_path, save(WORKSHEET), {ZOE: 75})
    assert import_moodle_grades(grades) == {"102": 7.5, "103": 12.5}
    marks = {"müllerzoë_4712_90001_x.ipynb": 75}
    grades, _, report = run_upload(tmp_path, save(GRADEBOOK), marks, "Week 3")
    assert import_canvas_grades(grades) == {"4712": 7.5} and "another name" not in report


def test_only_assignment_needs_no_column_title(tmp_path):
    sheet = read_sheet(tmp_path, GRADEBOOK.replace("Week 2 (11)", "Notes"))
    assert (sheet.header[sheet.grade_column], sheet.maximum) == ("Week 3 (12)", 20)


@pytest.mark.parametrize(
    ("content", "column_title", "cause"),
    [
        ("", None, "expected the CSV file"),
        (build_zip({"xl/workbook.xml": b""}), None, "expected the CSV file"),
        ("student,notebook,marks\ns1,1,100\n", None, "expected the CSV file"),
        (WORKSHEET, "Week 3", "Omit --lms-column"),
        (WORKSHEET.replace("Maximum grade", "Scale"), None, "graded in points"),
        (WORKSHEET.replace("Last modified (grade)", "Date"), None, "Last modified"),
        (WORKSHEET.replace("Status", "Grade"), None, "two columns have the heading 'Grade'"),
        (WORKSHEET.replace("20.00", "10.00", 1), None, "several values"),
        (WORKSHEET.replace("102", "101"), None, "two rows have the id 101"),
        (WORKSHEET.replace("Cy Ng", "Ng, Cy"), None, "103' has 12 cells, and the header 11"),
        (WORKSHEET.replace("Cy Ng,", ""), None, "103' has 10 cells"),
        (WORKSHEET.partition("\n")[0], None, "no row has a student's id"),
        (GRADEBOOK, None, r"one of 'Week 2 \(11\)', 'Week 3 \(12\)'"),
        (GRADEBOOK, "Week 4", "0 assignments match 'Week 4'"),
        (GRADEBOOK.replace("Week 2", "Week 3"), "Week 3", "2 assignments match"),
        (GRADEBOOK, "Final Score", "not a positive number"),
        (GRADEBOOK.replace("20.00", "0.00"), "Week 3", "not a positive number"),
        (GRADEBOOK.replace("Points Possible", ""), "Week 3", "no row 'Points Possible'"),
        (GRADEBOOK.replace("4711", "4.71E+03"), "Week 3", "not an integer"),
    ],
    ids=range(19),
)
def test_bad_sheet_is_refused_with_the_cause(content, column_title, cause, tmp_path):
    with pytest.raises(UserError, match=f"sheet.csv: .*{cause}"):
        read_sheet(tmp_path, content, column_title)


def test_teachers_sheet_is_never_overwritten(tmp_path):
    (tmp_path / "grades.csv").write_text(WORKSHEET, "utf-8")
    with pytest.raises(UserError, match="is the output file"):
        write_upload(read_lms_sheet(tmp_path / "grades.csv"), [], tmp_path)
