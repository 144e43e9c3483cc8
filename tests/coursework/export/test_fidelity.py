"""A page shows what JupyterLab shows, and not what it hides."""

import base64
from xml.etree import ElementTree

import pytest
from sklearn.linear_model import Ridge

from coursework.export.run import run_for_export
from coursework.export.site import _unfold_edited_cells, export_site
from coursework.markdown_tables import complete_table_rows
from coursework.markup import parse_html, render_markdown, render_untrusted_markdown
from coursework.notebook import find_tagged_cells, parse_notebook
from coursework.outputs import render_output
from tests.support.cells import create_code, create_notebook, create_output
from tests.support.exported_pages import read_downloads, render_cells
from tests.support.submission_factory import read_released_copy


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("|1|\n|2|3|", [["1", ""], ["2", "3"]]),
        ("|1|2\n3|4|", [["1", "2"], ["3", "4"]]),
        ("|1|2|3|", [["1", "2|3"]]),
        (r"|1\|2|", [["1|2", ""]]),
    ],
)
@pytest.mark.parametrize("header", ["|a|b|\n|-|:-:|", "Text\na | b\n--- | ---"])
def test_table_with_irregular_rows_is_a_table(header, rows, expected):
    soup = parse_html(render_markdown(f"{header}\n{rows}\n\nAfter."))
    assert [[cell.text for cell in row("td")] for row in soup.tbody("tr")] == expected
    assert soup("p")[-1].text == "After."


def test_padding_is_bounded_by_the_length_of_the_text():
    source = "|a" * 100 + "\n" + "|-" * 100 + "\n|" * 200
    assert complete_table_rows(source) == source


def test_table_in_code_is_left_as_typed():
    table = "a | b\n--|--\n1 |\n"
    assert parse_html(render_markdown(f"```\n{table}```")).pre.text == table


@pytest.mark.parametrize(
    "attribute", ["hidden", 'style="display: none"', "style=visibility:hidden"]
)
def test_hidden_element_is_shown_only_to_a_marker(attribute):
    source = f"<div {attribute}>SECRET</div>\n\nvisible"
    for html in render_markdown(source), render_output(create_output("text/html", source)):
        assert parse_html(html).text.strip() == "visible"
    assert "SECRET" in render_untrusted_markdown(source)


@pytest.mark.parametrize("background", ["navy", "linear-gradient(red, blue)", "url(a.png)"])
def test_white_text_keeps_its_background_or_loses_its_colour(background):
    html = render_markdown(f'<div style="color: white; background: {background}">text</div>')
    assert ("white" in html) == (background in html) == ("url" not in background)


@pytest.mark.parametrize("attributes", ["", ' xmlns="http://www.w3.org/2000/svg"'])
def test_svg_output_is_a_valid_image(attributes):
    html = render_output(create_output("image/svg+xml", f"<svg{attributes}><g/></svg>"))
    content = base64.b64decode(parse_html(html).img["src"].partition(",")[2])
    assert ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"


def test_estimator_is_shown_as_its_repr():
    output = {"output_type": "execute_result", "data": Ridge(alpha=3)._repr_mimebundle_()}
    text = parse_html(render_output(output)).text
    assert text == "Ridge(alpha=3)Not shown: the estimator's diagram."


def test_script_beside_text_is_noted():
    html = render_output(create_output("text/html", "<p>Title</p><script>draw()</script>"))
    assert "Title" in html and "Not shown" in html and "draw()" not in html


def test_download_runs_past_an_intended_error(tmp_path):
    page, _ = render_cells(tmp_path, create_code("1 / 0", tags=["raises-exception"]))
    (content,) = read_downloads(page).values()
    assert parse_notebook(content, "download").cells[0].metadata.tags == ["raises-exception"]


@pytest.mark.parametrize("walkthrough_name", [None, "the teacher's.ipynb"])
def test_only_what_a_student_edited_is_unfolded(walkthrough_name):
    notebook = read_released_copy(3, 3)
    if walkthrough_name:
        notebook.metadata.coursework.walkthrough = walkthrough_name
    hints = find_tagged_cells(notebook, "idea") + find_tagged_cells(notebook, "formula")
    findings = find_tagged_cells(notebook, "finding")
    hints[0].source = hints[0].source.replace("</details>", "My working.\n\n</details>")
    findings[0].source += "\nadded = 1"
    _unfold_edited_cells(notebook)
    assert [cell for cell in hints if "<details open>" in cell.source] == hints[:1]
    assert [cell for cell in findings if "jupyter" not in cell.metadata] == findings[:1]


def test_handout_of_an_unknown_assignment_folds_no_code():
    notebook = create_notebook(create_code("added = 1", jupyter={"source_hidden": True}))
    notebook.metadata.coursework = {"practice": True}
    _unfold_edited_cells(notebook)
    assert "jupyter" not in notebook.cells[0].metadata


@pytest.mark.parametrize("include_private_notes", [False, True])
def test_export_with_private_notes_says_so(include_private_notes, tmp_path, capsys):
    export_site([], tmp_path, include_private_notes=include_private_notes)
    assert ("do not publish" in capsys.readouterr().out) == include_private_notes


@pytest.mark.slow
@pytest.mark.usefixtures("forked_kernels")
def test_help_is_an_output(tmp_path):
    notebook = create_notebook(create_code("len?"))
    run_for_export(notebook, tmp_path / "help.ipynb")
    assert "number of items" in render_output(notebook.cells[0].outputs[0])
