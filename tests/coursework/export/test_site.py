"""Exporting with a kernel: a teacher's notebook, a student's, and the files that are written."""

import pytest

from coursework.course import load_assignment
from coursework.errors import UserError
from coursework.export import site
from coursework.export.site import export_site
from coursework.notebook import find_tagged_cells, parse_notebook, serialise_notebook
from coursework.release import release_assignment
from tests.support.cells import create_code, create_markdown, save_notebook
from tests.support.exported_pages import print_to_text, read_downloads, read_page
from tests.support.offline_browser import find_slide_defects, open_file, requires_browser

LECTURE_CODE = """import own_module
from coursework.display.figures import figure
from coursework.report import write_report

total = int(open('../data/rows.txt').read()) * own_module.FACTOR
print(f"The sum is {total}, {open('beside.txt').read()}.")
for name in 'beside.txt', 'new.txt', '../data/rows.txt':
    open(name, 'w').write('changed')
write_report('report.pdf', 'Title', 'Text')
with figure('A line.', 'x', 'y') as ax:
    ax.plot([0, 1])"""
WALKTHROUGH_CELLS = [
    create_markdown("# Arithmetic"),
    create_code('NAME = ""\nSTUDENT_NUMBER = ""', tags=["parameters"]),
    create_code("def double(x):\n    return 2 * x", tags=["solution", "points:1"]),
    create_code("print('result', double(4))"),
    create_markdown("**Why?**\n\nThe model answer.", tags=["answer", "points:1"]),
    create_code("OFFSET = 1"),
    create_code("def increment(x):\n    return x + OFFSET", tags=["solution", "points:1"]),
]
CHECKS = """from coursework import Task

def define_tasks(reference):
    return {name: Task(examples=[(3,), (5,)]) for name in ("double", "increment")}
"""
ANSWER = """ If a<b and c>d. <details>Folded away.</details> <script>document.title = "ran"</script>
<img src="x.png" onerror="document.title = 'ran'">"""


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def write_student_copy(walkthrough_path):
    """Write a practice copy whose first task is wrong and whose second is right."""
    ((name, content),) = release_assignment(load_assignment(walkthrough_path)).files.items()
    notebook = parse_notebook(content, name)
    find_tagged_cells(notebook, "parameters")[
        0
    ].source = 'NAME = "<b>Å</b>"\nSTUDENT_NUMBER = "007"'
    double, increment = find_tagged_cells(notebook, "solution")
    double.source = "def double(x):\n    return 7"
    increment.source = "def increment(x):\n    return OFFSET + x"
    find_tagged_cells(notebook, "answer")[0].source += ANSWER
    walkthrough_path.with_name(name).write_bytes(serialise_notebook(notebook))
    return walkthrough_path.with_name(name)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The site, and the source directory's files before and after the export."""
    home, output_directory = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("site")
    files = {
        "data/rows.txt": "21",
        "work/beside.txt": "no less",
        "work/own_module.py": "FACTOR = 2",
        "work/report.pdf": "marked",
        "work/checks/week #1 é.py": CHECKS,
    }
    for name, text in files.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    walkthrough_path = save_notebook(home / "work/week #1 é.ipynb", *WALKTHROUGH_CELLS)
    student_path = write_student_copy(walkthrough_path).rename(home / "work/student.ipynb")
    save_notebook(walkthrough_path, *WALKTHROUGH_CELLS, create_code(LECTURE_CODE, tags=["worked"]))
    before = read_files(home)
    export_site([walkthrough_path, student_path], output_directory)
    return output_directory, before, read_files(home)


@pytest.mark.slow
def test_notebook_reads_its_inputs_and_changes_none(exported):
    output_directory, before, after = exported
    main = read_page(output_directory / "week #1 é.html").main
    assert "The sum is 42, no less." in main.text and "writes no PDF" in main.text
    assert main.select_one("img[alt='A line.']")["src"].startswith("data:image/svg+xml")
    assert after == before


@pytest.mark.slow
def test_teachers_own_notebook_offers_a_practice_copy_without_solutions(exported):
    walkthrough, practice = read_downloads(exported[0] / "week #1 é.html").values()
    assert b"2 * x" in walkthrough and b"def double" in practice
    assert b"2 * x" not in practice and b"model answer" not in practice


@pytest.mark.slow
def test_practice_copy_that_stops_has_a_true_progress_list(exported):
    page_path = exported[0] / "student.html"
    main = read_page(page_path).main
    (error,) = main.select(".error")
    assert "double" in error.text and "Run All stops here" in main.text
    assert "1 of 2 tasks pass" in main.text
    assert "result 7" not in main.text and "from_record" not in main.text
    assert list(read_downloads(page_path)) == ["student.ipynb"]


@pytest.mark.slow
@requires_browser
def test_students_page_prints_as_a_hand_in_and_runs_no_script(exported, browser):
    page = open_file(browser, exported[0] / "student.html")
    text = " ".join(print_to_text(page))
    assert "<b>Å</b> · 007" in text[:30] and "Download" not in text
    assert all(part in text for part in ("If a<b and c>d.", "Folded away.", "return 7"))
    deck = open_file(browser, exported[0] / "student.slides.html")
    assert find_slide_defects(deck, min_font_size=24) == []
    assert page.title() == deck.title() == "Arithmetic"


@pytest.mark.slow
@requires_browser
def test_index_links_to_every_file(exported, browser):
    page = open_file(browser, exported[0] / "index.html")
    urls = page.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert {*urls, page.url} == {path.as_uri() for path in exported[0].iterdir()}


@pytest.mark.slow
def test_failing_walkthrough_is_refused_in_one_line(tmp_path):
    (own_path := tmp_path / "own.txt").write_text("mine")
    cell = create_code(f"open({own_path.as_posix()!r}, 'w')")
    with pytest.raises(UserError, match=r"^Cannot export a\.ipynb: .*not overwrite .*own.txt.*\Z"):
        export_site([save_notebook(tmp_path / "a.ipynb", cell)], tmp_path)
    assert own_path.read_text() == "mine" and not list(tmp_path.glob("*.html"))


def test_only_generated_files_are_replaced_and_earlier_pages_stay_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(site, "run_for_export", lambda notebook, path: None)
    format_2_head = '<meta name="generator" content="ml-coursework">\n<title>Earlier</title>'
    for name in "a.html", "a.slides.html", "b.html", "b.slides.html", "index.html":
        (tmp_path / name).write_text(format_2_head)
    path = save_notebook(tmp_path / "a.ipynb", create_markdown("# New"))
    export_site([path], tmp_path)
    assert [title.text for title in read_page(tmp_path / "index.html")("h2")] == ["New", "Earlier"]
    (tmp_path / "index.html").write_text("my home page")
    before = read_files(tmp_path)
    with pytest.raises(UserError, match=r"index\.html: the file exists and was not created by"):
        export_site([path], tmp_path)
    assert read_files(tmp_path) == before


@pytest.mark.parametrize(
    "content", [b"", b"x,y\n1,2", b"[]", b"{}", b"\xff\xfe", b'{"nbformat": 4, "cells": [{}]}']
)
def test_file_that_is_not_a_notebook_is_refused(content, tmp_path):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(UserError, match="is not a notebook"):
        export_site([tmp_path / "a.ipynb"], tmp_path)


def test_clashing_file_names_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"Two files would be called a\.html"):
        export_site([tmp_path / "a.ipynb", tmp_path / "other" / "A.ipynb"], tmp_path)
