"""Each file goes to its student in every layout, and two students are never merged."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursework.errors import UserError
from coursework.grading.download.submissions import Problem
from tests.support.downloads import HANDOUT, build_files, build_notebook, build_zip, read_download

TIME = "2026-03-01-10-00-00"
LAYOUTS = {
    "directories": {"Ann/week 1/x.ipynb": "Ann", "Bo/x.ipynb": "Bo", "Cy/x.pdf": "Cy"},
    "moodle": {
        "Ann Lee_101_assignsubmission_file/code/x.ipynb": "Ann Lee_101",
        "Ann Lee_101_assignsubmission_onlinetext/onlinetext.html": "Ann Lee_101",
        "Ann Lee_7_assignsubmission_file/x.ipynb": "Ann Lee_7",
        "Zoë 学生_103_assignsubmission_onlinetext/onlinetext.html": "Zoë 学生_103",
    },
    "moodle-before-4.1": {
        "Ann_1_assignsubmission_file_/x.ipynb": "Ann_1",
        "Bo_2_assignsubmission_file_/Ann_1_assignsubmission_file_x.ipynb": "Bo_2",
    },
    "moodle-flat": {
        "Ann_1_assignsubmission_file_x.ipynb": "Ann_1",
        "Bo_2_assignsubmission_file_Ann_1_assignsubmission_file_x.ipynb": "Bo_2",
        "Cy_3_assignsubmission_onlinetext_onlinetext.html": "Cy_3",
    },
    "moodle-blind": {
        "Teilnehmerin_1_assignsubmission_file/x.ipynb": "Teilnehmerin_1",
        "Teilnehmerin_2_assignsubmission_file/x.ipynb": "Teilnehmerin_2",
    },
    "moodle-groups": {
        "Group 1_12_assignsubmission_file/x.ipynb": "Group 1_12",
        "Default group_assignsubmission_file/x.ipynb": "Default group",
        "Default group_assignsubmission_onlinetext/onlinetext.html": "Default group",
    },
    "moodle-with-additions": {
        "Ann_1_assignsubmission_file/x.ipynb": "Ann_1",
        "Bo_2_assignsubmission_file/x.ipynb": "Bo_2",
        "Cy/x.ipynb": "Cy",
        "di.ipynb": "di",
    },
    "moodle-two-assignments": {
        "week 1/Ann_1_assignsubmission_file/x.ipynb": "Ann_1",
        "week 1/Bo_2_assignsubmission_file/x.ipynb": "Bo_2",
        "week 2/Ann_3_assignsubmission_file/x.ipynb": "Ann_3",
    },
    "canvas": {
        "leeann_4711_90001_x.ipynb": "leeann_4711",
        "leeann_4711_90002_x-1.ipynb": "leeann_4711",
        "leeann_4712_90003_x.ipynb": "leeann_4712",
        "müllerbo_LATE_4713_90004_03_x.ipynb": "müllerbo_4713",
        "ngcy_4714_text.html": "ngcy_4714",
        "oddi_LATE_4715_link.html": "oddi_4715",
    },
    "canvas-two-files": {
        "leeann_4711_90001_x.ipynb": "leeann_4711",
        "leeann_4711_90002_y.ipynb": "leeann_4711",
        "ngcy_4714_90003_x.ipynb": "ngcy_4714",
    },
    "canvas-short-ids": {"leeann_7_12_x.ipynb": "leeann_7", "ngcy_8_13_3_x.ipynb": "ngcy_8"},
    "canvas-groups": {
        "group_1_4711_90001_x.ipynb": "group_1_4711",
        "group_12_47120_90002_x.ipynb": "group_12_47120",
        "group_3_LATE_4713_90003_x.ipynb": "group_3_4713",
    },
    "canvas-numbered-files": {
        "leeann_4711_90001_20260001_x.ipynb": "leeann_4711",
        "ngcy_4714_90003_20260002_x.ipynb": "ngcy_4714",
    },
    "canvas-anonymous": {
        "anon_aB3xZ_90001_x.ipynb": "anon_aB3xZ",
        "anon_aB3xZ_90002_x.pdf": "anon_aB3xZ",
        "LATE_anon_12345_90003_x.ipynb": "anon_12345",
        "anon_q7Rst_text.html": "anon_q7Rst",
    },
    "blackboard": {
        f"Week_3_lab_sa01_attempt_{TIME}_x.ipynb": "sa01",
        f"Week_3_lab_sa01_attempt_{TIME}.txt": "sa01",
        f"Week_3_lab_sa02_attempt_{TIME}_x.ipynb": "sa02",
        f"Week_3_lab_ann_lee_attempt_{TIME}_x.ipynb": "ann_lee",
        f"Week_3_lab_bo_lee_attempt_{TIME}.txt": "bo_lee",
    },
    "blackboard-french": {
        f"TP_3_sa01_Tentative_{TIME}_x.ipynb": "sa01",
        f"TP_3_sa02_Tentative_{TIME}_x.ipynb": "sa02",
    },
    "blackboard-two-assignments": {
        f"Week 1_sa01_attempt_{TIME}_x.ipynb": "sa01",
        f"Week 1_sa02_attempt_{TIME}_x.ipynb": "sa02",
        f"Week 2_sa01_attempt_{TIME}_x.ipynb": "sa01",
    },
    "brightspace-flat": {
        "271836-442356 - Ann Lee - Dec 5, 2024 1149 AM - x.ipynb": "271836 - Ann Lee",
        "271836-442356 - Ann Lee - Dec 6, 2024 115 AM - x - y.ipynb": "271836 - Ann Lee",
        "271837-442356 - Ann Lee - 5 déc. 2024 1149 - x.ipynb": "271837 - Ann Lee",
        "index.html": None,
    },
    "brightspace-directories": {
        "397063-2557369 - Ann Lee - Sep 24, 2024 926 PM/x.ipynb": "397063 - Ann Lee",
        "397064-2557369 - Bo Ng - Sep 24, 2024 926 PM/x.ipynb": "397064 - Bo Ng",
        "index.html": None,
    },
    "loose-like-canvas": {
        "hw_03_20260001_a.ipynb": "hw_03_20260001_a",
        "hw_03_20260002_b.ipynb": "hw_03_20260002_b",
    },
    "loose-with-one-attachment-id": {
        "cs_229_2027_sa01.ipynb": "cs_229_2027_sa01",
        "cs_229_2027_sa02.ipynb": "cs_229_2027_sa02",
    },
    "loose-like-brightspace": {
        "2026-27 - Lab 3 - 20260001.ipynb": "2026-27 - Lab 3 - 20260001",
        "2026-27 - Lab 3 - 20260002.ipynb": "2026-27 - Lab 3 - 20260002",
    },
    "loose-with-handout-name": {
        f"ann_{HANDOUT}.ipynb": "ann",
        f"ann_{HANDOUT} (12).ipynb": "ann",
        f"bo_{HANDOUT}.ipynb": "bo",
        "bo.pdf": "bo",
        "rubric.pdf": None,
    },
    "directories-with-canvas-like-files": {
        "Ann/hw_3_20260001_a.ipynb": "Ann",
        "Bo/hw_3_20260002_b.ipynb": "Bo",
    },
    "directories-with-returned-feedback": {
        "Ann/x.ipynb": "Ann",
        "Ann/Ann_1_assignsubmission_file/feedback.html": "Ann",
        "Bo/x.ipynb": "Bo",
    },
}


def get_students_by_file(submissions):
    students = {submission.file: submission.student for submission in submissions}
    for submission in submissions:
        students |= {file.name: submission.student for file in submission.other_files}
    return students


def get_students(submissions):
    return sorted(submission.student for submission in submissions)


@pytest.mark.parametrize("is_zip", [False, True], ids=["directory", "zip"])
@pytest.mark.parametrize("wrapper", ["", "ML-Week 3-1234/", "downloads/week_3/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_goes_to_its_student(layout, wrapper, is_zip, tmp_path):
    expected = {wrapper + name: student for name, student in LAYOUTS[layout].items()}
    submissions = read_download(tmp_path, list(expected), is_zip)
    assert get_students_by_file(submissions) == {
        name: student for name, student in expected.items() if student
    }


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("Student A/week 1/x.ipynb", "Student A"),
        ("Student A_123_assignsubmission_file_/x.ipynb", "Student A_123"),
        ("Student A_123_assignsubmission_file_x.ipynb", "Student A_123"),
        ("studenta_4711_90001_x-1.ipynb", "studenta_4711"),
        ("studenta_LATE_4711_90001_x.ipynb", "studenta_4711"),
        ("studenta_late_4711_90001_x.ipynb", "studenta_4711"),
        ("group_1_4711_90001_x.ipynb", "group_1_4711"),
        (f"Work 1_sa01_attempt_{TIME}_x.ipynb", "sa01"),
        (f"Work 1_a_b_attempt_{TIME}_x.ipynb", "a_b"),
        ("4711-900 - Student A - Mar 1, 2026 1000 AM - x.ipynb", "4711 - Student A"),
        (f"sa01_{HANDOUT} (1).ipynb", "sa01"),
        (f"{HANDOUT}.ipynb", "学生甲"),
        ("sa01.ipynb", "sa01"),
        (f"{HANDOUT}_sa01.ipynb", "sa01"),
        (f"Copy of {HANDOUT} (1).ipynb", "学生甲"),
        ("CS_229_2027_sa01.ipynb", "CS_229_2027_sa01"),
    ],
)
def test_single_file_goes_to_its_student(file, student, tmp_path):
    paths = [file, f".ipynb_checkpoints/{file}", f"__MACOSX/{file}", f"out/{file}"]
    submissions = read_download(tmp_path, dict.fromkeys(paths, build_notebook("学生甲")))
    assert get_students(submissions) == [student]


@pytest.mark.parametrize(
    ("file", "student", "format2_student"),
    [
        ("ann_practice_week4.ipynb", "ann", "ann_practice_week4"),
        ("practice_week4 (1).ipynb", "Ann Lee", "practice_week4 (1)"),
        ("Copy of week4-Copy1.ipynb", "Ann Lee", "Copy of week4-Copy1"),
        ("ashwin_hw.ipynb", "ashwin", "ashwin_hw"),
    ],
)
def test_teachers_own_stem_is_not_part_of_the_name(file, student, format2_student, tmp_path):
    files = {file: build_notebook("Ann Lee")}
    (submission,) = read_download(tmp_path, files, notebook_stems=["week4", "hw"])
    assert (submission.student, submission.owner.aliases) == (student, (format2_student,))


def test_earlier_students_are_exposed_only_when_unique(tmp_path):
    files = [f"all/Work 1_s_{number}_attempt_{TIME}_x.ipynb" for number in ("001", "002")]
    aliases = {each.student: each.owner.aliases for each in read_download(tmp_path, files)}
    assert aliases == {"001": ("s_001",), "002": ("s_002",)}


def test_late_blackboard_student_does_not_orphan_typed_marks(tmp_path):
    files = [f"Work 1_{name}_attempt_{TIME}_x.ipynb" for name in ("s_001", "s_002", "t_003")]
    first_run = get_students(read_download(tmp_path, files[:2]))
    second_run = read_download(tmp_path, files)
    assert [each.owner.aliases for each in second_run[:2]] == [(name,) for name in first_run]


@pytest.mark.parametrize(
    ("file", "submitted_at", "is_late"),
    [
        ("Ann_1_assignsubmission_file/x.ipynb", None, None),
        ("ann_4711_90001_LATE_x.ipynb", None, False),
        ("ann_LATE_4711_90001_x.ipynb", None, True),
        ("LATE_anon_aB3xZ_90001_x.ipynb", None, True),
        ("W_ann_attempt_2026-03-01-22-05-09_x.ipynb", datetime(2026, 3, 1, 22, 5, 9), None),
        ("W_ann_attempt_2026-13-01-22-05-09_x.ipynb", None, None),
        ("1-2 - Ann - Dec 6, 2024 115 AM - x.ipynb", datetime(2024, 12, 6, 1, 15), None),
        ("1-2 - Ann - Dec 6, 2024 1205 AM - x.ipynb", datetime(2024, 12, 6, 0, 5), None),
        ("1-2 - Ann - Sep 24, 2024 926 PM/x.ipynb", datetime(2024, 9, 24, 21, 26), None),
    ],
)
def test_date_and_lateness_come_from_the_name(file, submitted_at, is_late, tmp_path):
    (submission,) = read_download(tmp_path, [file])
    assert (submission.owner.submitted_at, submission.owner.is_late) == (submitted_at, is_late)


@pytest.mark.parametrize("layout", ["moodle", "moodle-flat", "canvas-anonymous", "blackboard"])
def test_student_with_only_text_gets_a_submission(layout, tmp_path):
    submissions = read_download(tmp_path, list(LAYOUTS[layout]), is_zip=True)
    (submission,) = [each for each in submissions if each.problem is Problem.NO_NOTEBOOK]
    assert [file.read_bytes().decode() for file in submission.other_files] == [submission.file]


@pytest.mark.parametrize(
    "files",
    [
        ["hw_3_20260001_a.ipynb", "hw_3_20260002_b.ipynb"],
        ["hw_3_20260001_a.ipynb", "hw_3_20260002_b.ipynb", "hw_4_20260003_c.ipynb"],
        ["hw_3_1_a.ipynb", "hw_3_2_b.ipynb", "lab_4_3_c.ipynb", "lab_4_4_d.ipynb"],
        ["all/ann.ipynb", "all/bo.ipynb", "all/cy.ipynb"],
        ["t1/ann/x.ipynb", "t1/bo/x.ipynb", "t2/cy/x.ipynb", "t2/di/x.ipynb"],
        ["all/ann/x.ipynb", "all/bo/x.ipynb", "late/x.ipynb"],
        [f"t1/{HANDOUT} ({n}).ipynb" for n in range(10)] + [f"s{n}/x.ipynb" for n in range(20)],
    ],
    ids=range(7),
)
def test_ambiguous_layout_is_refused(files, tmp_path):
    with pytest.raises(UserError, match=r"Ambiguous layout: .*(hw_3|all|t1)"):
        read_download(tmp_path, files)


@pytest.mark.parametrize(
    ("files", "names", "expected"),
    [
        (["hw_3_1_a.ipynb", "hw_3_2_b.ipynb"], ["Ann", "Bo"], ["hw_3_1_a", "hw_3_2_b"]),
        (["ann_3_1_a.ipynb", "ann_3_2_b.ipynb"], ["Ann", "Lee, Ann"], ["ann_3"] * 2),
        (["all/a.ipynb", "all/b.ipynb"], ["Ann Lee", "Bo Lee"], ["a", "b"]),
        (["Ann/a.ipynb", "Ann/b.ipynb", "Ann/c.ipynb"], ["Ann"] * 3, ["Ann"] * 3),
        (["Ann/a.ipynb", "Ann/b.ipynb"], [""] * 2, ["Ann"] * 2),
        (["Ann/x.ipynb", "Ann/x v2.ipynb", "Ann/x_final.ipynb"], [""] * 3, ["Ann"] * 3),
        (["Ann/old/x.ipynb", "Ann/new/x.ipynb"], [""] * 2, ["Ann"] * 2),
        ([f"x_{HANDOUT}.ipynb", f"x_{HANDOUT} (1).ipynb"], ["Ann", "Bo"], ["x (Ann)", "x (Bo)"]),
    ],
    ids=range(8),
)
def test_name_parameter_resolves_ambiguity(files, names, expected, tmp_path):
    contents = dict(zip(files, map(build_notebook, names), strict=True))
    assert get_students(read_download(tmp_path, contents)) == expected


def test_namesakes_are_separated_by_student_number(tmp_path):
    files = {
        f"{HANDOUT}.ipynb": build_notebook("Wei Zhang", "001"),
        f"{HANDOUT} (1).ipynb": build_notebook("Wei Zhang", "002", title="# Bayes"),
    }
    assert get_students(read_download(tmp_path, files)) == ["Wei Zhang (001)", "Wei Zhang (002)"]


def test_spelling_of_name_does_not_split_a_student_named_by_file(tmp_path):
    files = {
        f"sa01_{HANDOUT}.ipynb": build_notebook("Ann"),
        "sa01.ipynb": build_notebook("Annie", title="# Bayes"),
    }
    assert get_students(read_download(tmp_path, files)) == ["sa01", "sa01"]


def test_directory_signed_by_two_students_is_refused(tmp_path):
    files = build_files(["Cy/x.ipynb", "Di/x.ipynb"])
    files |= {"Ann/a.ipynb": build_notebook("Ann"), "Ann/b.ipynb": build_notebook("Bo")}
    with pytest.raises(UserError, match="Ann holds copies of one notebook signed 'Ann' and 'Bo'"):
        read_download(tmp_path, files)


@pytest.mark.parametrize(
    ("class_template", "late_names"),
    [
        ("s{}.ipynb", ["ann", "bo"]),
        ("S_{}_assignsubmission_file/x.ipynb", ["ann", "bo"]),
        ("s{}/x.ipynb", [f"ann_{HANDOUT}", f"bo_{HANDOUT}"]),
        ("s{}/x.ipynb", ["hw 20260001", "hw 20260002"]),
    ],
)
def test_two_students_in_one_directory_are_not_merged(class_template, late_names, tmp_path):
    files = [class_template.format(number) for number in range(5)]
    with pytest.raises(UserError, match=r"late/.* and late/.* may be two students'"):
        read_download(tmp_path, files + [f"late/{name}.ipynb" for name in late_names])


def test_emailed_versions_beside_a_download_are_one_students(tmp_path):
    files = [f"S_{number}_assignsubmission_file/x.ipynb" for number in range(3)]
    files += [f"Ann/{name}.ipynb" for name in ("hw", "hw fixed")]
    assert get_students(read_download(tmp_path, files)).count("Ann") == 2


def test_one_student_with_several_copies_does_not_stop_a_class(tmp_path):
    files = [f"Ann/{name}.ipynb" for name in "abc"] + [f"s{n}/x.ipynb" for n in range(3)]
    assert get_students(read_download(tmp_path, files)) == ["Ann"] * 3 + ["s0", "s1", "s2"]


def test_only_directory_with_different_notebooks_in_subdirectories(tmp_path):
    def build_weeks(name):
        return {f"Ann/week {n}/x.ipynb": build_notebook(name, title=f"# {n}") for n in (1, 2)}

    assert get_students(read_download(tmp_path, build_weeks("Ann"))) == ["Ann", "Ann"]
    with pytest.raises(UserError, match="subdirectories of Ann"):
        read_download(tmp_path, build_weeks(""))


@pytest.mark.parametrize(
    "paths", [{"Ann/work": "Ann", "Bo/work": "Bo"}, {"ann_1_2_x": "ann_1", "bo_3_4_x": "bo_3"}]
)
def test_zips_unpacked_beside_themselves_are_not_ambiguous(paths, tmp_path):
    notebook = build_notebook()
    files = {f"{path}/x.ipynb": notebook for path in paths}
    files |= {f"{path}.zip": build_zip({"x.ipynb": notebook}) for path in paths}
    assert get_students(read_download(tmp_path, files)) == sorted([*paths.values()] * 2)


def test_wrapper_around_many_unsigned_files_is_a_class(tmp_path):
    names = [f"s{number}" for number in range(10)]
    assert get_students(read_download(tmp_path, [f"all/{name}.ipynb" for name in names])) == names


NAME_TEMPLATES = [
    "{name}_{id}_assignsubmission_file/{file}",
    "{name}_{id}_assignsubmission_file_{file}",
    "{name}_{id}_{attachment}_{file}",
    "{name}_LATE_{id}_{attachment}_{file}",
    "anon_a{id}_{attachment}_{file}",
    "Week_3_{name}{id}_attempt_" + TIME + "_{file}",
    "{id}-900 - {name} - Mar 1, 2026 1000 AM - {file}",
    "{name} {id}/{file}",
    "hw_3_{id}_{file}",
    "2026_3_{id}_{attachment}_{file}",
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    template=st.sampled_from(NAME_TEMPLATES),
    wrapper=st.sampled_from(["", "all/"]),
    students=st.lists(
        st.tuples(
            st.sampled_from(["ann", "bo", "de_la", "group_1", "group_2", "é"]),
            st.integers(1, 10**8),
            st.sampled_from(["x.ipynb", "3_x.ipynb", "1_2_x.ipynb", "20260001_LATE_x.ipynb"]),
        ),
        min_size=2,
        max_size=6,
        unique_by=lambda student: student[1],
    ),
)
def test_two_students_are_never_merged(template, wrapper, students, tmp_path_factory):
    files = {}
    for index, (name, user_id, file) in enumerate(students):
        path = template.format(name=name, id=user_id, attachment=90001 + index, file=file)
        files[wrapper + path] = build_notebook(student_number=str(user_id))
    submissions = read_download(tmp_path_factory.mktemp("layout"), files, is_zip=True)
    assert len(set(get_students(submissions))) == len(students)
