"""The pages show what a marker needs, and students' text stays inert."""

import base64
import shutil

import pytest

from coursework.notebook import Node
from tests.support.answers import vectors
from tests.support.notebooks import fill_in_answers
from tests.support.submission_factory import (
    build_blank_copy,
    build_submission,
    create_cell,
    find_cell,
    write_answer,
)

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9"
    "awAAAABJRU5ErkJggg=="
)
PAGES = "questions/1-task-9.html", "feedback/a-*"


def create_output(mime_type, value):
    return Node(output_type="display_data", data={mime_type: value}, metadata={})


def test_answers_and_comments_are_typeset_with_pasted_pictures(classroom):
    long_image = f"![](data:image/png;base64,{'A' * 30_000})"
    text = f"$\\frac{{a}}{{b}}$\n\n- one\n- two\n\n|x|y|\n|-|-|\n|1|2|\n\n{long_image} The end."
    notebook = write_answer(build_submission(1), "task-9", text)
    pictures = [
        create_cell("markdown", "![](attachment:a.png)", attachments={"a.png": {"image/png": data}})
        for data in (PNG, "BBBB")
    ]
    index = notebook.cells.index(find_cell(notebook, "task-9")) + 1
    notebook.cells[index:index] = [*pictures, create_cell("code", "a * b * c  # mine")]
    classroom.submit_notebook("a", notebook)
    classroom.mark()
    classroom.write_overrides("a,1,task-9,5,Use $x^2$.")
    classroom.mark()
    assert "The end." in classroom.list_sheets()[0].read_text("utf-8")
    for page in map(classroom.read_page, PAGES):
        answer = page.select_one(".answer")
        assert answer.mfrac and len(answer("li")) == len(answer("td")) == 2
        assert [image["src"][-4:] for image in answer("img")] == ["AAAA", PNG[-4:], "BBBB"]
        assert "The end." in answer.text and answer.pre.text == "a * b * c  # mine"
        assert page.select_one(".comment msup")


def test_markup_in_names_answers_comments_and_outputs_is_inert(classroom, tmp_path):
    (tmp_path / "secret.png").write_bytes(base64.b64decode(PNG))
    markup = (
        f"<script>alert(1)</script><img src=x onerror=alert(1)> ![]({tmp_path}/secret.png) "
        "[a](javascript:alert(1)) </div></article><style>*{display:none}</style> {{ 7 * 7 }}"
    )
    notebook = write_answer(build_submission(1), "task-9", markup)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [create_output("text/html", markup)]
    for student in ("a", "&amp; b"):
        classroom.submit_notebook(student, notebook)
    classroom.mark()
    classroom.write_overrides(f"a,1,task-9,5,{markup}")
    classroom.mark()
    for pattern in (*PAGES, "index.html", "similarity.html"):
        body = classroom.read_page(pattern).body
        assert not body.select("script, style, img, [onerror], [href^=javascript]")
    assert "{{ 7 * 7 }}" in classroom.read_page().select_one("article .answer").text
    assert "&amp; b" in classroom.read_page().text


def test_question_shows_stored_outputs_pdfs_and_the_model_answer(classroom):
    for student in "ab":
        notebook = write_answer(build_submission(1), "task-9", "See the curve.")
        index = notebook.cells.index(find_cell(notebook, "task-9")) - 1
        outputs = [
            create_output("image/png", PNG),
            create_output("text/markdown", f"MSE {student}"),
        ]
        notebook.cells.insert(index, create_cell("code", "plot()", outputs=outputs))
        notebook.cells.insert(
            2, create_cell("code", "x", outputs=[create_output("text/plain", "Far")])
        )
        path = classroom.submit_notebook(student, notebook)
    path.with_name("report #1.pdf").write_bytes(b"%PDF mine")
    classroom.mark()
    page, directory = classroom.read_page(), classroom.output_directory / "questions"
    assert [each.text.strip() for each in page.select("article .outputs")] == ["MSE a", "MSE b"]
    assert (directory / page.article.img["src"]).read_bytes() == base64.b64decode(PNG)
    assert (directory / page.find("a", string="report #1.pdf")["href"]).read_bytes() == b"%PDF mine"
    model_text = max(page.select_one(".model").stripped_strings, key=len)
    assert len(model_text) > 40 and model_text not in classroom.read_page("feedback/a-*").text


def test_class_page_charts_count_blanks_and_every_link_resolves(classroom):
    for student, skipped in {"a": [], "b": ["mse_loss"], "c": ["mse_loss", "mse_vs_order"]}.items():
        classroom.submit_notebook(student, fill_in_answers(build_blank_copy(1), vectors, skipped))
    rows = classroom.mark("mse_loss", "mse_vs_order")
    assert rows == {"a": ("10", "20"), "b": ("0", "20"), "c": ("0", "0")}
    page = classroom.read_page("index.html")
    rates = {row.code.text: row("td")[1].text for row in page.select(".pass-rates tr")}
    assert (rates["cost_loss"], rates["mse_loss"], rates["mse_vs_order"]) == ("100%", "33%", "67%")
    assert [row("td")[1].text for row in page.select(".histogram tr")] == list("0000001011")
    targets = [link["href"] for link in page("a") if not link["href"].startswith("#")]
    assert len(targets) > 5 and all((classroom.output_directory / t).exists() for t in targets)


def test_similar_pairs_are_listed_without_a_flag(classroom):
    copied = "my grandmother sorts her buttons by colour and never once by size, so neither will I"
    for student in "abcdef":
        classroom.submit(student, f"{copied} says {student}" if student in "be" else student)
    assert set(classroom.mark("flags").values()) == {("",)}
    (pair,) = classroom.read_page("similarity.html").select(".pair")
    assert " ".join(pair.summary.text.split()) == "b and e: task-9 (17 words)"


def test_pages_of_removed_submissions_go_and_the_teachers_files_stay(classroom):
    classroom.submit("a")
    other = write_answer(build_submission(3), "task-2", "Mine.")
    classroom.submit_notebook("b", other).with_name("b.pdf").write_bytes(b"%PDF")
    classroom.mark()
    directory = classroom.output_directory
    assert list(directory.glob("questions/files/*.pdf")) and list(directory.glob("questions/3-*"))
    own_paths = [
        directory / "feedback" / "b-abcdef.html",
        directory / "questions" / "my-notes.html",
    ]
    for path in own_paths:
        path.write_text("Mine")
    shutil.rmtree(classroom.submissions / "b")
    classroom.mark()
    patterns = "feedback/b-*", "questions/m*", "questions/3-*", "questions/files/*.pdf"
    assert [path for pattern in patterns for path in directory.glob(pattern)] == own_paths


def test_unchanged_class_is_neither_typeset_nor_compared_again(classroom, monkeypatch):
    classroom.submit("a", "$x^2$")
    classroom.mark()
    for name in ("render_untrusted_markdown", "render_untrusted_output"):
        monkeypatch.setattr(f"coursework.grading.pages.rendering.{name}", pytest.fail)
    monkeypatch.setattr("coursework.grading.pages.similarity.find_shared_passages", pytest.fail)
    classroom.type_mark("$x^2$", "4")
    classroom.mark()
    assert (
        classroom.read_page().select_one(".answer msup") and "4 of 10" in classroom.read_page().text
    )
