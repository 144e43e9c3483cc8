"""Exported explorers in a browser, against what Python draws and computes."""

import io
import re

import numpy as np
import pytest
from ipywidgets import Dropdown, IntSlider, Text
from PIL import Image
from playwright.sync_api import expect
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from coursework.display import configuration
from coursework.display.explorer import Explorer, WordModel
from coursework.display.figures import create_axes
from coursework.export import frames
from coursework.export.kernel import EXPORT_CONFIGURATION
from coursework.export.svg import format_figure, render_svg
from tests.support.cells import create_code, create_markdown
from tests.support.exported_pages import render_cells
from tests.support.offline_browser import open_file, requires_browser

pytestmark = [pytest.mark.slow, requires_browser]
DESKTOP, PHONE = (1280, 720), (360, 740)
TEXTS = ["free money now", "free café 42", "fix the bug", "bug_1 <b> fix", "constructor news"]
LABELS = ["spam", "spam", "ham", "ham", "<news>"]


@pytest.fixture(autouse=True)
def use_export_configuration(monkeypatch):
    monkeypatch.setattr(configuration, "_configuration", EXPORT_CONFIGURATION)


def create_power_explorer(power=1, sign=1):
    titles, limits = ["points", "curve"], {"xlim": (0, 1), "ylim": (-1, 1)}
    left, right = axes = create_axes("A power of x.", "x", "y", titles, **limits)
    x = np.linspace(0, 1.2, 13)

    def draw(power, sign):
        left.plot(x, sign * x**power, "o", color="red", label="the points on the curve")
        right.plot(x, sign * x**power, color="blue", label="the curve through the points")
        left.plot(x, -x / 2, "s-", color="black" if sign > 0 else "yellow")  # same data, new style
        right.text(0.1, -0.9, f"$1 &' {sign * power}", parse_math=False)

    return Explorer(
        axes,
        draw,
        {"power": [1, 2, 4, 8]},
        power=IntSlider(power, 1, 8, description="power"),
        sign=Dropdown(options=[("up", 1), ("down", -1)], value=sign, description="sign"),
    )


def create_display_cell(data, metadata):
    output = {"output_type": "display_data", "data": data, "metadata": metadata}
    return create_code("explore()", outputs=[output])


def take_screenshot(image):
    image.evaluate("image => image.decode()")
    return np.asarray(Image.open(io.BytesIO(image.screenshot())).convert("L"), float)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_frame_equals_the_figure_that_python_draws(viewport, tmp_path, browser):
    explorer_cell = create_display_cell(*frames.format_explorer(create_power_explorer()))
    figure_cell = create_display_cell(*format_figure(create_power_explorer(4, -1).figure))
    images = []
    for cell in explorer_cell, figure_cell:
        page = open_file(browser, render_cells(tmp_path, cell)[0], viewport)
        page.locator("figure").evaluate("figure => figure.style = 'border: 0; padding: 0'")
        if cell is explorer_cell:
            initial = take_screenshot(page.locator("figure img"))
            page.locator("input").fill("2")
            page.locator("select").select_option(label="down")
            expect(page.locator("figure img")).to_have_attribute(
                "alt", "A power of x. | $1 &amp;' -4"
            )
            expect(page.locator("output")).to_have_text("4")
        images.append(take_screenshot(page.locator("figure img")))
    frame, expected = images
    assert np.mean(np.abs(frame - expected) > 80) < 0.0005 < np.mean(np.abs(frame - initial) > 80)
    assert (frame.shape[0] > frame.shape[1]) == (viewport == PHONE)


def test_stacking_keeps_the_font_legible_and_restores_the_figure():
    figure = create_power_explorer().figure
    before = render_svg(figure)
    data, metadata = format_figure(figure)
    width_in_points = float(re.search(r'width="([\d.]+)pt"', metadata["stacked_svg"])[1])
    assert 12 * (PHONE[0] - 50) / width_in_points > 11  # pixels of a 12 pt font, inside the margins
    assert data["image/svg+xml"] == before


@pytest.mark.parametrize(("panel_count", "expected_draw_count"), [(1, 1), (2, 2)])
def test_figure_is_drawn_once_for_each_layout(panel_count, expected_draw_count):
    figure = create_axes("alt", "x", "y", [" "] * panel_count)[0].figure
    events = []
    figure.canvas.mpl_connect("draw_event", events.append)
    format_figure(figure)
    assert len(events) == expected_draw_count


def test_many_points_give_fewer_stops_that_include_the_initial_value(monkeypatch):
    monkeypatch.setattr(frames, "MAX_POINT_COUNT", 39 * 4)
    power, sign = frames.format_explorer(create_power_explorer(2))[1]["controls"]
    assert (power["labels"], power["initial_index"], sign["labels"]) == (
        ["2", "8"],
        0,
        ["up", "down"],
    )


def test_copies_on_several_slides_stay_in_sync_and_keep_the_arrow_keys(tmp_path, browser):
    prompts = create_markdown("## Explore\n\n" + f"1. {'Move it. ' * 15}\n" * 4)
    cell = create_display_cell(*frames.format_explorer(create_power_explorer()))
    page = open_file(browser, render_cells(tmp_path, prompts, cell)[1])
    assert page.locator(".explorer").count() == page.locator(".slide").count() > 1
    page.locator(".current input").press("ArrowRight")
    expect(page.locator(".slide").first.locator("output:visible")).to_have_text("2")
    page.keyboard.press("PageDown")
    expect(page.locator(".slide").nth(1).locator("output:visible")).to_have_text("2")


@pytest.mark.parametrize("is_deck", [False, True])
def test_text_box_matches_scikit_learn(is_deck, tmp_path, browser):
    vectoriser = CountVectorizer(token_pattern=r"\w+")
    model = MultinomialNB().fit(vectoriser.fit_transform(TEXTS), LABELS)
    words, weights = list(vectoriser.get_feature_names_out()), model.feature_log_prob_
    word_model = WordModel(words, weights, model.class_log_prior_, model.classes_, 1, 2)
    axes, text_box = create_axes("Votes.", "x", "y"), Text("free", description="subject")
    explorer = Explorer(axes, lambda text: None, {}, word_model=word_model, text=text_box)
    cell = create_display_cell(*frames.format_explorer(explorer))
    page = open_file(browser, render_cells(tmp_path, cell)[is_deck])
    expect(page.locator(".word-row bdi")).to_have_text(["free"])
    for typed, text, unknown_count in [
        ("FREE free, bugs fix news", "free free fix news", 1),
        ("Cafe\u0301 42 bug_1 <b> constructor toString 語", "café 42 bug_1 b constructor", 2),
        ("", "", 0),
    ]:
        page.locator("input").clear()
        page.locator("input").press_sequentially(typed)  # in a deck, n, s, f and b are shortcuts
        counts = vectoriser.transform([text]).toarray()
        expected = (
            f"P(spam) = {model.predict_proba(counts)[0, 2]:.3f}unknown words: {unknown_count}"
        )
        expect(page.locator("output")).to_have_text(expected)
        votes = counts[0] * (weights[2] - weights[1])
        rows = [f"{words[j]}{votes[j]:+.2f}".replace("-", "−") for j in np.flatnonzero(counts)]
        assert sorted(page.locator(".word-row").all_text_contents()[1:]) == sorted(rows)
