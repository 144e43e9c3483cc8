"""What a slide repeats when its content continues on the next one."""

import pytest

from tests.support.cells import create_code, create_markdown
from tests.support.exported_pages import render_cells
from tests.support.offline_browser import open_file, requires_browser

pytestmark = [pytest.mark.slow, requires_browser]
PARAGRAPH = "word " * 140


def list_item_kinds(directory, browser, *cells):
    """Return, for each slide, the CSS class of each item."""
    page = open_file(browser, render_cells(directory, *cells)[1])
    script = (
        "all => all.map(slide => [...slide.querySelectorAll('.item > *')].map(e => e.className))"
    )
    return page.locator(".slide").evaluate_all(script)


def test_rest_of_an_answer_is_under_its_question(tmp_path, browser):
    slides = list_item_kinds(
        tmp_path,
        browser,
        create_markdown("## Title\n\nIntroduction.", "slide"),
        create_markdown("\n\n".join(["**Why?**", *[PARAGRAPH] * 5]), "fragment", tags=["answer"]),
    )
    assert len(slides) > 1 and all("question" in slide[:2] for slide in slides)
    assert sum(slide.count("text") for slide in slides) == 6


def test_repeated_formula_is_never_alone(tmp_path, browser):
    slides = list_item_kinds(
        tmp_path,
        browser,
        create_markdown(f"## Title\n\n{PARAGRAPH}\n\n$$a = b$$", "slide"),
        create_code("x = 1\n" * 11, "-", tags=["show"]),
        create_markdown("- item\n" * 8, "-"),
    )
    assert slides[0] == ["text", "formula"] and slides[1][:2] == ["formula", "code"]
