"""The PDF hand-ins say what they were given, and never replace another file."""

import errno
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image
from pypdf import PdfReader, PdfWriter

from coursework.display import fonts
from coursework.errors import UserError
from coursework.notebook import find_tagged_cells, read_notebook
from helpers.teaching import figure, write_report

TESTS = Path(__file__).parents[2]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "r.pdf"


def read_lines(path):
    text = "\n".join(page.extract_text() for page in PdfReader(path).pages)
    text = text.replace("\0", "")  # pypdf takes each code of a CFF font for two letters
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def read_text(path):
    return " ".join(read_lines(path))


def read_alt_texts(path):
    (document,) = PdfReader(path).root_object["/StructTreeRoot"]["/K"]
    return [each.get_object()["/Alt"] for each in document.get_object()["/K"]]


def rasterise_first_page(path):
    """The page as a viewer draws it."""
    if not shutil.which("pdftoppm"):
        pytest.skip("poppler's pdftoppm is not installed")
    subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", "72", path, path], check=True)
    return np.asarray(Image.open(f"{path}.png").convert("RGB"), int)


def test_non_markup_text_is_printed_literally(path):
    text = r"> <b>Costs</b> $5 or $6, 2*x**2 + y**2 &amp; {nb} ![a](b.png) C:\my_own_file β ≥ ½. "
    write_report(path, "*Title* $x$", text * 150)
    assert read_text(path) == f"*Title* $x$ {(text * 150).strip()}"


def test_nested_lists_keep_their_markers(path):
    text = """
    Two *points*:
    - one
    - two
      1. `inner`
      2.
      3. **last**

    9. nine
    """
    write_report(path, "Title", text)
    expected = ["Two points:", "• one", "• two", "1. inner", "2.", "3. last", "9. nine"]
    assert read_lines(path)[1:] == expected


def test_no_word_is_split_between_lines(path):
    write_report(path, "Title", "some **emphatic** words\nand " * 90)
    assert set(read_text(path).split()) == {"Title", "some", "emphatic", "words", "and"}


@pytest.mark.parametrize(
    "formula",
    [
        r"$\theta - \eta \nabla L$",
        r"$ \theta + 1 $",
        r"\(a_1 * b_2 * c\)",
        "$$\nu\n- v\n$$",
        "$$" + "x+" * 99 + "1$$",
    ],
    ids=["inline", "spaced", "brackets", "display", "wide"],
)
def test_formula_is_drawn_inside_the_margins(formula, path):
    write_report(path, "", formula)
    assert (read_text(path), read_alt_texts(path)) == ("", [" ".join(formula.split())])
    _, columns = np.nonzero(rasterise_first_page(path).min(axis=2) < 200)
    assert len(columns) > 30 and columns.min() >= 53 and columns.max() <= 595 - 53


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("$\theta - \\eta \nabla L$", r"backslash of \\theta, \\nabla as an escape.* Put an r"),
        ("\alpha \beta \frac{1}{2} \vec \rho", r"\\alpha, \\beta, \\frac, \\vec, \\rho"),
        ("$\nu$ and $a \neq b \to c$", r"\\nu, \\neq, \\to"),
        (r"$\frac{1}{$", r"Cannot typeset \$\\frac"),
        (r"$\thetaa$", r"Cannot typeset \\thetaa"),
        (r"$\text{王}$", "Cannot typeset 王"),
        (r"$$\\ x$$", "its empty line"),
        (object(), "takes texts, tables and figures"),
        (pd.DataFrame({"a": ["word " * 3000]}), "too long for one page"),
    ],
    ids=range(9),
)
def test_unprintable_part_raises_user_error(text, cause, path):
    with pytest.raises(UserError, match=cause):
        write_report(path, "Title", text)
    assert not path.exists()


def test_tabs_and_newlines_are_not_reported_as_escaped_commands(path):
    write_report(path, "Title", "See $a$,\ne.g. $b$ in\neq. 3\tor\r\n\tan example")
    assert read_text(path) == "Title See , e.g. in eq. 3 or an example"


@pytest.mark.slow
@settings(max_examples=15)
@given(st.lists(st.sampled_from([*"a$*_`\\{}^|#\n\t\0\xad -", "$$", "1. ", "```"]), max_size=20))
def test_any_text_is_printed_or_refused_in_one_line(tmp_path_factory, pieces):
    path, text = tmp_path_factory.mktemp("report") / "r.pdf", "".join(pieces)
    try:
        write_report(path, "", f"start {text}\n\nend")
    except UserError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert "start" in read_text(path) and read_text(path).endswith("end")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Zoë Ωμέγα Жук", "王小明", "한국", "कमल"])
def test_the_name_is_under_the_title_in_any_script(name, path):
    try:
        fonts.find_font(list(name))
    except UserError:
        pytest.skip("no font for this script is installed")
    write_report(path, "Title", f"By **{name}**", name=name, student_number=42)
    assert read_lines(path) == ["Title", name, "42", f"By {name}"]


def test_arabic_letters_are_joined(path):
    write_report(path, "سسسسسسسس")
    dark_columns = np.flatnonzero((rasterise_first_page(path).min(axis=2) < 200).any(axis=0))
    assert len(dark_columns) > 50 and np.diff(dark_columns).max() == 1


def test_character_without_a_font_is_refused(path, monkeypatch):
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: [__file__])
    with pytest.raises(UserError, match="can print '語'"):
        write_report(path, "Title", "語")


def test_long_table_keeps_every_row_and_repeats_its_headings(path):
    write_report(path, "Title", pd.DataFrame({"n": range(100), "half": np.arange(100) / 2}))
    rows = [line for line in read_lines(path)[1:] if line != "n half"]
    assert rows == [f"{n} {n / 2:.4f}" for n in range(100)]
    assert read_lines(path).count("n half") == len(PdfReader(path).pages) == 2


def test_wide_table_keeps_every_column(path):
    cells = np.arange(100_000, 100_080).reshape(2, 40)
    write_report(path, "Title", pd.DataFrame(cells, ["top", "low"]).add_prefix("c"))
    for label, row in zip(["top", "low"], cells, strict=True):
        lines = [line.split()[1:] for line in read_lines(path) if line.startswith(label)]
        assert [int(cell) for line in lines for cell in line] == list(row)


@pytest.mark.parametrize(
    ("part", "lines"),
    [
        ({"Head": "some text"}, ["Head", "some text"]),
        ({"Head": ["one", {"Inner": 2.5}], 7: []}, ["Head", "one", "Inner", "2.5", "7"]),
        (pd.Series({"a": 1, "figure": 2}, name="count"), ["count", "a 1", "figure 2"]),
        (np.array([[5, 6]]), ["0 1", "5 6"]),
        (pd.DataFrame(columns=["a", "b"]).reset_index(drop=True), ["a b"]),
        (pd.DataFrame(), []),
        ("| a | b |\n|---|---|\n| 1 | **2** |", ["a b", "1 2"]),
        ("| a | b |\n|---|---|\n| $P(a|b)$ | 2 |", ["a b", "$P(a|b)$ 2"]),
        ("`$x$` and @@0@@", ["$x$ and @@0@@"]),
    ],
)
def test_each_part_type_is_printed(part, lines, path):
    write_report(path, "Title", part)
    assert read_lines(path)[1:] == lines


def draw_red_top_left_and_blue_bottom_right(ax):
    ax.fill([0, 1, 1, 0], [1, 1, 2, 2], "#FF0000", [1, 2, 2, 1], [0, 0, 1, 1], "#0000FF")


def create_course_figure():
    with figure("Two squares", "across", "up") as ax:
        draw_red_top_left_and_blue_bottom_right(ax)
    return ax.figure


def create_plain_axes(size=(6, 4)):
    ax = Figure(size).subplots(subplot_kw={"title": "Squares", "xlabel": "across"})
    draw_red_top_left_and_blue_bottom_right(ax)
    return ax


@pytest.mark.parametrize(
    ("create", "alt"),
    [
        (create_course_figure, "Two squares"),
        (create_plain_axes, "A figure, Squares, across"),
        (lambda: create_plain_axes((5, 25)).figure, "A figure, Squares, across"),
    ],
)
def test_figure_keeps_its_orientation_and_alt_text(create, alt, path):
    write_report(path, "Title", create())
    assert read_alt_texts(path) == [alt]
    page = rasterise_first_page(path)
    red, blue = (np.argwhere(abs(page - rgb).sum(axis=2) < 9) for rgb in 255 * np.eye(3)[[0, 2]])
    assert min(len(red), len(blue)) > 1000
    assert (red.mean(axis=0) + 30 < blue.mean(axis=0)).all()  # higher, and further left


def test_heading_stays_with_its_figure(path):
    write_report(path, "Title", *["line"] * 28, {"Head": create_plain_axes()})
    last = PdfReader(path).pages[1]
    assert (last.extract_text().strip(), len(last.images)) == ("Head", 1)


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        ({}, ""),
        ({"name": None, "birthday": None}, ""),
        ({"name": " "}, "your name"),
        ({"birthday": "0314"}, "your own birthday"),
        ({"text": "\nWrite your discussion here.\n", "name": None}, "your discussion"),
        ({"text": "\n"}, "your discussion"),
        ({"text": "Sample discussion: replace it\nwith your own.\n\nMore."}, "your discussion"),
        ({"text": "", "name": ""}, "your name and your discussion"),
    ],
)
def test_draft_says_on_every_page_what_is_missing(change, missing, path, capsys):
    arguments = {"text": "Mine.", "name": "Student A", "birthday": "1231"} | change
    write_report(path, "Title", ["line"] * 40, {"Discussion": [arguments.pop("text")]}, **arguments)
    marks = [line for line in read_lines(path) if "DRAFT" in line]
    assert marks == [f"DRAFT. Still missing: {missing}."] * (2 if missing else 0)
    assert (f"until it has {missing}" in capsys.readouterr().out) == bool(missing)


@pytest.mark.parametrize(
    "notebook_path", sorted(TESTS.glob("fixtures/released/*/0[23]_*")), ids=lambda path: path.name
)
def test_stored_sample_discussion_is_a_draft_until_edited(notebook_path, path):
    (cell,) = find_tagged_cells(read_notebook(notebook_path), "discussion")
    sample = cell.source.split('"""')[1]
    write_report(path, "Title", sample, name="Student A")
    assert "DRAFT. Still missing: your discussion." in read_lines(path)
    write_report(path, "Title", f"{sample} I also measured it.", name="Student A")
    assert "DRAFT" not in read_text(path)


def test_message_says_to_reopen_the_pdf(path, capsys):
    write_report(path, "Title", "Text")
    assert "close the tab and open it again" in capsys.readouterr().out


@pytest.mark.parametrize("length", [60, 130])
def test_one_page_overflow_reports_excess_line_count(length, path):
    with pytest.raises(UserError, match="does not fit on one page") as error:
        write_report(path, "Title", "- line\n" * length, one_page=True)
    assert not path.exists()
    extra = int(re.search(r"about (\d+) lines", str(error.value))[1])
    write_report(path, "Title", "- line\n" * (length - extra), one_page=True)
    with pytest.raises(UserError, match="does not fit"):
        write_report(path, "Title", "- line\n" * (length - extra + 3), one_page=True)


def test_nothing_is_written_below_a_failed_cell(path, monkeypatch):
    monkeypatch.setattr("coursework.report.refuse_if_stale", Mock(side_effect=UserError("stale")))
    with pytest.raises(UserError, match="stale"):
        write_report(path, "Title")
    assert not path.exists()


def test_format_1_report_is_replaced(path):
    shutil.copyfile(TESTS / "fixtures/released/1/report.pdf", path)
    for words in ("first", "second"):
        write_report(path, "Title", words)
        assert [read_text(each) for each in path.parent.iterdir()] == [f"Title {words}"]


def write_annotated_report(path):
    write_report(path, "Title", "mine")
    pdf = PdfWriter(path, incremental=True)
    pdf.add_annotation(0, {"/Subtype": "/Text", "/Contents": "Good", "/Rect": [0, 0, 9, 9]})
    pdf.write(path)


@pytest.mark.parametrize(
    "create",
    [
        write_annotated_report,
        lambda path: path.write_text("mine"),
        lambda path: write_report(path, "Other"),
    ],
)
def test_foreign_file_is_not_overwritten(create, path, capsys):
    create(path)
    before = path.read_bytes()
    for words in ("first", "second"):
        write_report(path, "Title", words)
    assert path.read_bytes() == before
    assert read_text(path.with_stem("r-2")) == "Title second"
    assert "left alone" in capsys.readouterr().out


def test_full_disk_keeps_the_previous_report(path, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_report(path, "Title", "good")
    monkeypatch.setattr("os.fsync", raise_disk_full)
    with pytest.raises(UserError, match="No space left"):
        write_report(path, "Title", "newer")
    assert [read_text(each) for each in path.parent.iterdir()] == ["Title good"]


@pytest.mark.parametrize("name", ["", "no/such/folder.pdf", "~nobody-here/r.pdf"])
def test_unwritable_path_raises_user_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=r"Cannot write|a file name"):
        write_report(name, "Title")


@pytest.mark.slow
def test_pdf_libraries_are_imported_lazily():
    code = "import sys, helpers.teaching; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "coursework.report" in modules
    assert not {"fpdf", "ziamath", "mistune"} & set(modules)
