"""The bundled notebooks and stored copies of them, exported and opened in an offline browser."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from coursework.bundled import NOTEBOOKS
from coursework.course import load_assignment
from coursework.export.deck import get_slide_type
from coursework.export.run import run_for_export
from coursework.export.site import render_notebook
from coursework.notebook import find_tagged_cells, read_notebook
from coursework.release import release_assignment
from tests.support.cells import FEW_FRAMES, create_code, create_notebook
from tests.support.exported_pages import read_downloads, read_page, write_pages
from tests.support.offline_browser import find_slide_defects, open_file, requires_browser

pytestmark = [pytest.mark.slow, requires_browser]
RELEASED = Path(__file__).parents[2] / "fixtures" / "released"


@pytest.fixture(scope="module", params=NOTEBOOKS, ids=lambda path: path.name[:2])
def exported(request, tmp_path_factory, forked_kernels):
    """A bundled notebook's path, and those of its page and its deck."""
    notebook, directory = read_notebook(request.param), tmp_path_factory.mktemp("site")
    notebook.cells.insert(0, create_notebook(create_code(FEW_FRAMES)).cells[0])
    run_for_export(notebook, request.param)
    del notebook.cells[0]
    pages = render_notebook(notebook, request.param, include_private_notes=False)
    for name, html in pages.items():
        (directory / name).write_text(html, "utf-8")
    return request.param, *(directory / name for name in pages)


def get_alt_texts(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return {output.metadata["alt"] for output in outputs if "image/png" in output.get("data", {})}


def test_every_slide_is_legible_and_fits_at_both_sizes(exported, browser):
    page = open_file(browser, exported[2])
    assert page.locator(".slide").count() > 20
    assert find_slide_defects(page, min_font_size=24) == []
    page.set_viewport_size({"width": 1024, "height": 768})
    assert find_slide_defects(page, min_font_size=19) == []


def test_page_and_deck_have_every_solution_figure_and_formula(exported):
    notebook = read_notebook(exported[0])
    slide_cells = [cell for cell in notebook.cells if get_slide_type(cell) not in ("skip", "notes")]
    for path, cells in (exported[1], notebook.cells), (exported[2], slide_cells):
        main = read_page(path).main
        solutions = [cell for cell in find_tagged_cells(notebook, "solution") if cell in cells]
        assert solutions and all(cell.source in main.text for cell in solutions)
        figures = main.select("figure img, .word-chart")
        assert {each.get("alt") or each["aria-label"] for each in figures} >= get_alt_texts(cells)
        assert not main.select(".omission, .latex, .error")
        for code in main.select("pre, code"):
            code.decompose()
        assert not re.search(r"\\[a-z]{2}", main.text)


def test_downloads_are_the_notebook_and_its_practice_copy(exported):
    (name, content), practice = read_downloads(exported[1]).items()
    assert name == exported[0].name and content.count(b'"cell_type"') > 40
    assert content.count(b'"cell_type"') == len(read_notebook(exported[0]).cells)
    assert [practice] == list(release_assignment(load_assignment(exported[0])).files.items())


def test_page_on_a_phone(exported, browser):
    page = open_file(browser, exported[1], (360, 740))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("[...document.images].every(image => image.alt && image.naturalWidth)")
    widths = page.locator("figure img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert max(widths) <= 520  # 5.4 inches: wider figures must be stacked
    headings = page.locator("main :is(h2, h3)").all_text_contents()
    assert page.locator("#contents a").all_text_contents() == headings
    page.get_by_text("Contents", exact=True).click()
    page.locator("#contents a").last.click()
    expect(page.locator("main :is(h2, h3)").last).to_be_in_viewport()
    assert page.locator(".explorer").count()
    for explorer in page.locator(".explorer").all():
        before, control = explorer.inner_html(), explorer.locator("input").first
        if control.get_attribute("type") == "text":
            control.fill("unseenword")
        else:
            control.fill("1" if control.input_value() == "0" else "0")
        expect(explorer).not_to_have_js_property("innerHTML", before)


@pytest.mark.parametrize("version", ["1", "2"])
def test_stored_notebook_gives_a_whole_page_and_a_legible_deck(version, tmp_path, browser):
    path = Path(shutil.copy(next((RELEASED / version).glob("03*")), tmp_path))
    notebook = read_notebook(path)
    page_path, deck_path = write_pages(notebook, path)  # with its stored outputs
    assert len(read_page(page_path).select("main > section")) == len(notebook.cells)
    deck = open_file(browser, deck_path)
    assert find_slide_defects(deck, min_font_size=24) == []
    text = deck.locator("main").text_content()
    assert "def normal_equations" in text and "show_source" not in text
