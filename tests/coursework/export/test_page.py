"""A page holds all that JupyterLab shows of its notebook, and nothing private."""

import re

import numpy as np
import pandas as pd
import pytest

from coursework.bundled import NOTEBOOKS
from coursework.export.site import _unfold_edited_cells
from coursework.notebook import find_tagged_cells, read_notebook
from tests.support.cells import create_cell, create_code, create_markdown, create_output
from tests.support.exported_pages import print_to_text, read_downloads, read_page, render_cells
from tests.support.notebooks import RELEASED_FORMATS
from tests.support.offline_browser import open_file, requires_browser

FOLDED = {"source_hidden": True}


def render_main(directory, *cells):
    return read_page(render_cells(directory, *cells)[0]).main


def test_raw_cell_is_shown_as_typed(tmp_path):
    assert render_main(tmp_path, create_cell("raw", "<b>7</b> $x$")).pre.text == "<b>7</b> $x$"


def test_only_code_that_is_saved_folded_is_folded(tmp_path):
    main = render_main(
        tmp_path,
        create_code("say(edited)"),
        create_code("finding(a, 'b')\nadded = 1", tags=["finding"], jupyter=FOLDED),
        create_code("finding(unfolded, 'b')", tags=["finding"]),
    )
    assert ["added = 1" in details.text for details in main("details")] == [True]
    assert "say(edited)" in main.text and "unfolded" in main.text


def test_record_cell_is_not_printed(tmp_path):
    cell = create_code("record = 'ENCODED'", tags=["record"], jupyter=FOLDED)
    assert all("ENCODED" not in path.read_text("utf-8") for path in render_cells(tmp_path, cell))


def test_discussion_is_rendered_as_markdown(tmp_path):
    source = 'DISCUSSION = r"""\n    A **step** of $\\eta$.\n"""'
    main = render_main(tmp_path, create_code(source, tags=["discussion"]))
    assert (main.strong.text, main.img["alt"]) == ("step", "\\eta")
    assert "DISCUSSION" not in main.text


def test_discussion_with_other_code_keeps_that_code(tmp_path):
    source = 'error = 1\nDISCUSSION = f"It is {error}."'
    assert (
        render_main(tmp_path, create_code(source, tags=["discussion"])).pre.text.strip() == source
    )


@pytest.mark.parametrize("include_private_notes", [False, True])
def test_private_content_is_not_published(include_private_notes, tmp_path, capsys):
    (tmp_path / "SECRET-directory").mkdir()
    (data_path := tmp_path / "SECRET-directory" / "rows.csv").write_text("SECRET rows")
    page, deck = render_cells(
        tmp_path,
        create_markdown("# Title <!-- SECRET comment -->", remark="SECRET metadata"),
        create_code(f"DATA_FILE = {str(data_path)!r}", "skip", tags=["parameters"]),
        create_code("DATA_FILE", outputs=[create_output("text/plain", str(data_path))]),
        create_code("7", tags=["remove-output"], outputs=[create_output("text/plain", "SECRET 7")]),
        create_markdown("SECRET note", "notes"),
        create_markdown("## SECRET heading", "skip"),
        create_code(
            "'SECRET code'", "skip", outputs=[create_output("text/plain", "SECRET output")]
        ),
        create_markdown("SECRET removed", tags=["remove-cell"]),
        create_markdown("public note", "notes", slideshow={"public": True}),
        include_private_notes=include_private_notes,
    )
    assert "SECRET" not in page.read_text("utf-8")
    assert b"SECRET" not in b"".join(read_downloads(page).values())
    leaked = re.findall(r"SECRET.\w+", deck.read_text("utf-8"))
    assert leaked == (["SECRET note"] if include_private_notes else [])
    assert (
        "public note" in read_page(page).main.text and "public note" in read_page(deck).aside.text
    )
    assert "needs rows.csv" in read_page(page).nav.text
    assert "not published: a Notes cell" in capsys.readouterr().out


@pytest.mark.slow
@requires_browser
@pytest.mark.parametrize("has_groups", [False, True])
def test_wide_table_is_printed_whole(has_groups, tmp_path, browser):
    values = np.arange(10_000_000, 10_000_056).reshape(2, 28)
    frame = pd.DataFrame(values, ["top", "low"]).add_prefix("column")
    if has_groups:
        frame.columns = pd.MultiIndex.from_product([["groupA", "groupB"], frame.columns[:14]])
    cell = create_code("frame", outputs=[create_output("text/html", frame.to_html())])
    page = open_file(browser, render_cells(tmp_path, cell)[0], (360, 740))
    assert page.locator("table:visible").count() == 1
    text = " ".join(print_to_text(page))
    for label, row in zip(frame.index, values, strict=True):
        assert "".join(re.findall(rf"{label}((?: \d+)+)", text)).split() == list(map(str, row))
    assert text.count("column") == 28 and ("groupB" in text) == has_groups


def test_mermaid_diagram_is_noted_above_its_source(tmp_path):
    text = render_main(tmp_path, create_markdown("```mermaid\ngraph LR\n```")).get_text()
    assert re.search(r"Not shown: a Mermaid diagram.*graph LR", text, re.DOTALL)


@pytest.mark.parametrize("path", [NOTEBOOKS[2], RELEASED_FORMATS / "2" / NOTEBOOKS[2].name])
def test_edited_cell_of_a_bundled_notebook_is_unfolded(path):
    notebook = read_notebook(path)
    findings = find_tagged_cells(notebook, "finding")
    findings[0].source += "\nadded = 1"
    _unfold_edited_cells(notebook)
    assert ["jupyter" in cell.metadata for cell in findings] == [False] + [True] * len(findings[1:])
