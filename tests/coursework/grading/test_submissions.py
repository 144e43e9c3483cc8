"""Reading notebooks and zips, and selecting among a student's attempts."""

import json
import os
import pickle
import stat
from dataclasses import replace
from datetime import datetime
from zipfile import ZIP_BZIP2, ZIP_STORED, ZipFile, ZipInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursework.errors import UserError
from coursework.grading.attempts import Attempt, drop_superseded_attempts
from coursework.grading.download import archive
from coursework.grading.download.submissions import (
    Problem,
    Submission,
    find_submissions,
)
from coursework.grading.download.tree import Owner
from coursework.notebook import parse_notebook
from tests.support.downloads import build_notebook, build_zip, read_download, write_download

NOTEBOOK = build_notebook(answer="Line 1\nLine 2")
ANN = "Ann_1_assignsubmission_file"
BO = "Bo_2_assignsubmission_file"


def get_problems(submissions):
    return {submission.student: submission.describe_problem() for submission in submissions}


def find_in(root):
    return find_submissions(root, root.parent / "marks", [])


def patch_directory_entry(content, offset, replacement):
    """Overwrite a field of the last entry in the zip's central directory."""
    start = content.rindex(b"PK\x01\x02") + offset
    return content[:start] + replacement + content[start + len(replacement) :]


@pytest.mark.parametrize("is_zip", [False, True])
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("x.ipynb", b"", "unreadable file: damaged"),
        ("x.ipynb", bytes(range(256)), "unreadable file: damaged"),
        ("x.ipynb", b"[]", "unreadable file: damaged"),
        ("x.ipynb", b"[" * 100_000, "unreadable file: damaged"),
        ("x.ipynb", b'{"cells": [{"source": 1}, 2]}', "unreadable file: damaged"),
        ("x.ipynb", b'{"cells": []}', "unreadable file: it has no cells"),
        ("x.pdf", b"%PDF", "no notebook"),
        ("data.json", b'{"metadata": {}, "rows": []}', "no notebook"),
        ("x.zip", b"PK not a zip", "unreadable file: damaged zip"),
        ("x.zip", build_zip({"x.pdf": b"%PDF"}), "no notebook"),
        ("x.ipynb", NOTEBOOK.decode().encode("utf-8-sig"), ""),
        ("x.ipynb", NOTEBOOK.decode().encode("utf-16"), ""),
        ("x.ipynb", NOTEBOOK.replace(b"\\n", b"\\r\\n"), ""),
        ("x.ipynb", NOTEBOOK.replace(b"Line 1", b"\\ud83d"), ""),
        ("x.IPYNB", NOTEBOOK, ""),
        ("x.ipynb.txt", NOTEBOOK, ""),
        ("x", NOTEBOOK, ""),
        ("x.ZIP", build_zip({"work/x.ipynb": NOTEBOOK, "__MACOSX/work/._x.ipynb": b""}), ""),
    ],
    ids=range(18),
)
def test_no_file_stops_the_run(name, content, expected, is_zip, tmp_path):
    submissions = read_download(tmp_path, {f"a/{name}": content, "b/x.ipynb": NOTEBOOK}, is_zip)
    assert len(submissions) == 2
    assert get_problems(submissions) == {"a": expected, "b": ""}


@pytest.mark.parametrize("name", ["x.txt", "x"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("first_key", ["nbformat_minor", "metadata"])
def test_renamed_notebook_is_read_in_any_encoding_of_json(name, encoding, first_key, tmp_path):
    text = json.dumps({first_key: {}} | json.loads(NOTEBOOK), indent=1)
    (submission,) = read_download(tmp_path, {f"a/{name}": text.encode(encoding)})
    assert submission.notebook.cells[-1].source == "Line 1\nLine 2"


def test_damaged_notebook_is_unreadable(tmp_path):
    (submission,) = read_download(tmp_path, {"a.ipynb": NOTEBOOK[:-9]})
    assert (submission.problem, submission.notebook) == (Problem.UNREADABLE, None)
    assert (submission.student, submission.file) == ("a", "a.ipynb")


@pytest.mark.slow
def test_nbformat_3_is_read(tmp_path):
    cell = {"cell_type": "code", "input": ["x = 1\n", "y = 2"], "outputs": [], "language": "python"}
    notebook = {"metadata": {}, "nbformat": 3, "worksheets": [{"cells": [cell]}]}
    (submission,) = read_download(tmp_path, {"a.ipynb": json.dumps(notebook).encode()})
    assert submission.code == ["x = 1\ny = 2"]


@pytest.mark.parametrize("is_zip", [False, True])
@pytest.mark.parametrize(
    ("name", "student"),
    [
        (f"{ANN}/work.zip", "Ann_1"),
        (f"{ANN}_work.zip", "Ann_1"),
        ("ann_4711_90001_work.zip", "ann_4711"),
        ("Ann/work.zip", "Ann"),
        ("ann.zip", "ann"),
    ],
)
def test_students_own_zip_is_read(name, student, is_zip, tmp_path):
    content = build_zip({"x.ipynb": NOTEBOOK, "x (1).ipynb": NOTEBOOK, "x.pdf": b"%PDF"})
    first, second = pickle.loads(pickle.dumps(read_download(tmp_path, {name: content}, is_zip)))
    assert (first.student, second.student) == (student, student)
    assert first.notebook.cells[-1].source == "Line 1\nLine 2"
    assert [file.read_bytes() for file in first.other_files] == [b"%PDF"]


def test_download_zip_inside_a_directory_is_a_class(tmp_path):
    download = build_zip({f"{ANN}/x.ipynb": NOTEBOOK, f"{BO}/x.zip": build_zip({"x": NOTEBOOK})})
    submissions = read_download(tmp_path, {"week 3.zip": download, "cy.ipynb": NOTEBOOK})
    assert get_problems(submissions) == {"Ann_1": "", "Bo_2": "", "cy": ""}


def test_single_notebook_and_empty_directory(tmp_path):
    root = write_download(tmp_path, {"mine.ipynb": NOTEBOOK})
    (root / "absent").mkdir()
    assert get_problems(find_in(root / "mine.ipynb")) == {"mine": ""}
    assert get_problems(find_in(root)) == {"mine": "", "absent": "no notebook"}


def test_ignored_files_are_reported(tmp_path, capsys):
    read_download(tmp_path, ["ann.ipynb", "ann.pdf", "rubric.pdf", "index.html"])
    assert capsys.readouterr().out.endswith("student's file: 'rubric.pdf'\n")


def test_invalid_roots_are_refused(tmp_path):
    root = write_download(tmp_path, {"x.pdf": b"%PDF", "x.zip.part": b""})
    with pytest.raises(UserError, match="holds the submissions"):
        find_submissions(root, tmp_path, [])
    with pytest.raises(UserError, match="no notebook"):
        find_in(root)
    with pytest.raises(FileNotFoundError):
        find_in(root / "missing")
    with pytest.raises(UserError, match=r"x\.zip: damaged zip"):
        find_in((root / "x.zip.part").rename(root / "x.zip"))


@pytest.mark.skipif(os.name == "nt", reason="creating a link needs a privilege")
def test_links_are_not_followed(tmp_path):
    root = write_download(tmp_path, {"a/x.ipynb": NOTEBOOK, "a/x.pdf": b"%PDF"})
    (root / "b").mkdir()
    (root / "b/x.ipynb").symlink_to(root / "a/x.ipynb")
    (root / "b/x.pdf").symlink_to(root / "a/x.pdf")
    (root / "c").symlink_to(root / "a")
    submissions = find_in(root)
    expected = {"a": "", "b": "unreadable file: only a link", "c": "no notebook"}
    assert get_problems(submissions) == expected
    assert [len(submission.other_files) for submission in submissions] == [1, 0, 0]


def test_link_in_a_zip_is_not_a_notebook(tmp_path):
    link = ZipInfo("b.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    submissions = read_download(tmp_path, {"a.ipynb": NOTEBOOK, link: b"a.ipynb"}, is_zip=True)
    assert get_problems(submissions) == {"a": "", "b": "unreadable file: only a link"}


@pytest.mark.parametrize(
    "name",
    [
        f"../{ANN}/x.ipynb",
        f"/{ANN}/x.ipynb",
        f"{ANN}/../{BO}/x.ipynb",
        f"..\\{ANN}\\x.ipynb",
        f"{ANN}/{'d/' * 5000}x.ipynb",
    ],
    ids=range(5),
)
def test_zip_entries_cannot_escape(name, tmp_path):
    (tmp_path / "inner").mkdir()
    (submission,) = read_download(tmp_path / "inner", {name: NOTEBOOK}, is_zip=True)
    assert submission.student == "Ann_1"
    assert submission.file.startswith(ANN) and ".." not in submission.file
    assert [path.name for path in tmp_path.rglob("*")] == ["inner", "download.zip"]


def test_zip_with_a_file_and_directory_of_one_name(tmp_path):
    files = {"a": b"", "a/x.ipynb": NOTEBOOK, "b.ipynb": NOTEBOOK, "b.ipynb/x.ipynb": NOTEBOOK}
    assert len(read_download(tmp_path, files, is_zip=True)) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_without_the_utf8_flag(encoding, tmp_path):
    name = "Zoë".encode(encoding)
    placeholder = "Q" * len(name)
    content = build_zip({f"{placeholder}/x.ipynb": NOTEBOOK}, ZIP_STORED)
    (tmp_path / "a.zip").write_bytes(content.replace(placeholder.encode(), name))
    assert get_problems(find_in(tmp_path / "a.zip")) == {"Zoë": ""}


def test_download_past_a_limit_is_refused_before_any_entry_is_read(tmp_path, monkeypatch):
    declared_size = (2_000_000_001).to_bytes(4, "little")
    large = patch_directory_entry(build_zip({"a.ipynb": NOTEBOOK}), 24, declared_size)
    (tmp_path / "large.zip").write_bytes(large)
    (tmp_path / "many.zip").write_bytes(build_zip(dict.fromkeys(map(str, range(20_001)), b""), 0))
    monkeypatch.delattr(ZipFile, "open")
    with pytest.raises(UserError, match=r"large\.zip: larger than 2,000 MB"):
        find_in(tmp_path / "large.zip")
    with pytest.raises(UserError, match=r"many\.zip: more than 20,000 entries"):
        find_in(tmp_path / "many.zip")


def test_inner_zips_count_towards_the_download_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "DOWNLOAD_LIMIT", archive.ZipLimit(1, 100))
    inner = build_zip({"x.ipynb": NOTEBOOK, "data": bytes(600_000)})
    with pytest.raises(UserError, match=r"larger than 1 MB .* 'b\.zip'"):
        read_download(tmp_path, {"a.zip": inner, "b.zip": inner}, is_zip=True)


PLAIN_ZIP = build_zip({"x.ipynb": NOTEBOOK})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (patch_directory_entry(PLAIN_ZIP, 24, (200_000_001).to_bytes(4, "little")), "200 MB"),
        (patch_directory_entry(PLAIN_ZIP, 24, (50_000_001).to_bytes(4, "little")), "50 MB"),
        (patch_directory_entry(PLAIN_ZIP, 24, (10).to_bytes(4, "little")), "damaged zip"),
        (patch_directory_entry(PLAIN_ZIP, 8, b"\x01"), "encrypted"),
        (build_zip(dict.fromkeys(map(str, range(2001)), b""), ZIP_STORED), "2,000 entries"),
        (build_zip({"x.ipynb": NOTEBOOK}, ZIP_BZIP2), "other than deflate"),
        (build_zip({"1.zip": build_zip({"2.zip": PLAIN_ZIP})}), "nested more than 3"),
    ],
    ids=range(7),
)
def test_bad_inner_zip_affects_only_its_student(content, cause, tmp_path):
    files = {f"{ANN}/x.zip": content, f"{BO}/x.ipynb": NOTEBOOK}
    problems = get_problems(read_download(tmp_path, files, is_zip=True))
    assert cause in problems["Ann_1"] and problems["Bo_2"] == ""


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.integers(0, len(PLAIN_ZIP) - 1), st.integers(0, 255), max_size=4))
def test_corrupt_inner_zip_never_stops_the_run(tmp_path_factory, changes):
    content = bytes(changes.get(index, byte) for index, byte in enumerate(PLAIN_ZIP))
    files = {f"{ANN}/x.zip": content, f"{BO}/x.ipynb": NOTEBOOK}
    problems = get_problems(read_download(tmp_path_factory.mktemp("zip"), files, is_zip=True))
    assert problems.keys() == {"Ann_1", "Bo_2"} and problems["Bo_2"] == ""


def create_attempt(file, answer, day=None):
    notebook = parse_notebook(build_notebook(answer=answer), file)
    owner = Owner("ann", submitted_at=day and datetime(2026, 3, day))
    return Attempt(Submission(file, notebook, owner=owner), None)


@pytest.mark.parametrize(
    ("attempts", "expected"),
    [
        ([("a", "long and wrong", 1), ("b", "right", 3), ("c", "", 2)], ["b"]),
        ([("a", "one", 1), ("b", "two", 2), ("c", "three", 2)], ["b", "c"]),
        ([("a", "one"), ("b", "two"), ("c", "one")], ["a", "b"]),
        ([("a", "one", 1), ("b", "two", 2), ("c", "three")], ["b", "c"]),
        ([], []),
    ],
)
def test_latest_attempt_counts_or_else_all_that_differ(attempts, expected):
    selected = drop_superseded_attempts([create_attempt(*attempt) for attempt in attempts])
    assert [attempt.submission.file for attempt in selected] == expected


def test_executed_copy_is_preferred_and_unreadable_copy_is_kept():
    cleared, executed = create_attempt("a", "one"), create_attempt("b", "one")
    executed.submission.notebook.cells[1].outputs = [{"output_type": "stream", "text": "1"}]
    damaged = Attempt(replace(cleared.submission, file="c", notebook=None), None, problem="damaged")
    assert drop_superseded_attempts([cleared, executed, damaged]) == [executed, damaged]
