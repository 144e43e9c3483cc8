"""A deck in a browser: layout, navigation, notes and printing."""

import base64
import io
import re

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.cells import create_code, create_markdown, create_output
from tests.support.exported_pages import print_to_text, render_cells
from tests.support.offline_browser import find_slide_defects, open_file, requires_browser

pytestmark = [pytest.mark.slow, requires_browser]


def create_figure(size):
    buffer = io.BytesIO()
    Image.new("L", size).save(buffer, "png")
    image = base64.b64encode(buffer.getvalue()).decode()
    return create_code("plot()", outputs=[create_output("image/png", image)])


@pytest.fixture
def deck(tmp_path, browser):
    cells = [
        create_markdown("# Cover", "slide"),
        create_markdown("## Second\n\nText.", "slide"),
        create_markdown("## Third", "slide"),
        create_figure((400, 300)),
        create_markdown("**Why?**\n\nBecause.", "fragment", tags=["answer"]),
        create_markdown("A remark.", "notes", slideshow={"public": True}),
        create_markdown("## Last\n\nText.", "slide"),
    ]
    return open_file(browser, render_cells(tmp_path, *cells)[1])


def test_overflow_continues_on_further_slides_and_loses_nothing(tmp_path, browser):
    table = pd.DataFrame({"heading": [f"row{n}." for n in range(40)]}).to_html()
    printed = "\n".join(f"printed{n}." for n in range(60))
    cells = [
        create_markdown("## Table\n\nIntroduction."),
        create_code("frame", outputs=[create_output("text/html", table)]),
        create_markdown("## List\n\n" + "\n".join(f"1. item{n}." for n in range(40))),
        create_markdown("## Prose\n\n" + " ".join(f"*word{n}.*" for n in range(600))),
        create_markdown("## Code\n\n```python\n" + "\n".join(f"line{n}.f()" for n in range(40))),
        create_code("print()", outputs=[{"output_type": "stream", "text": printed}]),
        create_markdown("## Figure"),
        create_figure((300, 2000)),
        create_markdown("\n\n".join(f"caption{n}. " + "text " * 25 for n in range(6))),
    ]
    page = open_file(browser, render_cells(tmp_path, *cells)[1])
    assert find_slide_defects(page, min_font_size=24) == []
    text = " ".join(page.locator(".body").all_text_contents())
    counts = {"row": 40, "item": 40, "word": 600, "line": 40, "printed": 60, "caption": 6}
    for word, count in counts.items():
        assert re.findall(rf"{word}(\d+)\.", text) == list(map(str, range(count)))
    assert text.count("heading") == page.locator("table").count() > 1
    lists = page.locator("ol").evaluate_all("all => all.map(ol => [ol.start, ol.textContent])")
    assert len(lists) > 1 and all(items.split()[0] == f"item{start - 1}." for start, items in lists)
    captioned_slides = page.locator(".slide", has_text="caption")
    assert captioned_slides.count() == captioned_slides.locator("figure").count() > 1


def test_keys_clicks_and_swipes(deck):
    title = deck.locator(".ready .current h2")
    forward_keys = ["ArrowRight", "ArrowDown", "PageDown", "Space", "Enter"]
    back_keys = ["ArrowLeft", "ArrowUp", "PageUp", "Shift+Space", "Backspace"]
    for forward_key, back_key in zip(forward_keys, back_keys, strict=True):
        deck.keyboard.press(forward_key)
        expect(deck.locator(".current footer")).to_have_text("2 / 4")
        deck.keyboard.press(back_key)
        expect(title).to_have_text("Cover")
    deck.keyboard.press("End")
    expect(title).to_have_text("Last")
    deck.keyboard.press("Home")
    deck.mouse.click(900, 600)
    deck.touchscreen.tap(900, 600)
    expect(title).to_have_text("Third")
    deck.mouse.click(20, 600)
    expect(title).to_have_text("Second")

    session = deck.context.new_cdp_session(deck)
    for positions, expected in ([300, 200, 100], "Third"), ([800, 900, 1000], "Second"):
        for event, x in zip(["touchStart", "touchMove", "touchMove"], positions, strict=True):
            points = [{"x": x, "y": 400}]
            session.send("Input.dispatchTouchEvent", {"type": event, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(title).to_have_text(expected)
    deck.reload()
    expect(title).to_have_text("Second")


def test_question_and_answer_are_revealed_in_turn_and_notes_are_shown(deck):
    deck.evaluate("location.hash = 3")
    expect(deck.locator(".current figure")).to_be_visible()
    steps = {"Shift": "", "ArrowRight": "Why?", "Space": "Why? Because.", "ArrowLeft": "Why?"}
    for key, expected in steps.items():
        deck.keyboard.press(key)
        assert deck.locator(".current .body").inner_text().split() == expected.split()
    deck.keyboard.press("n")
    assert "A remark." in deck.locator("#notes:visible").inner_text()
    with deck.expect_popup() as popup:
        deck.keyboard.press("s")
    expect(popup.value.locator("body")).to_contain_text("A remark.")
    popup.value.keyboard.press("Home")
    expect(deck.locator(".slide").first).to_be_visible()


def test_deck_prints_one_slide_to_a_sheet_with_its_answers(deck):
    deck.set_viewport_size({"width": 1024, "height": 768})
    deck.evaluate("location.hash = 3")
    sheets = print_to_text(deck)
    assert len(sheets) == 4 and "Because." in sheets[2] and "remark" not in sheets[2]
