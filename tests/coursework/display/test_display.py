"""Figures, explorers and text output."""

import io
import itertools
from unittest import mock

import ipywidgets
import matplotlib
import mistune
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.font_manager import findfont
from PIL import Image

from coursework.display.figures import create_axes, get_pixels
from coursework.display.summary import summarise_figure
from coursework.display.text import format_table_cells
from helpers import teaching
from helpers.teaching.drawing import RED_TO_BLUE
from tests.support.explorer_examples import EXPLORERS

USER_TEXTS = [
    "",
    "<b>free</b> $5 or $6",
    r"$\frac{$ \( x \)",
    "*a* _b_ `c` [d](e)",
    "語 🙂",
    "money " * 5000,
]


def get_extreme_values(control):
    if isinstance(control, ipywidgets.Text):
        return USER_TEXTS
    if hasattr(control, "min"):
        return control.min, control.max
    options = control.options
    values = list(options.values()) if isinstance(options, dict) else [v for _, v in options]
    return values[0], values[-1]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", EXPLORERS)
def test_explorer_renders_every_combination_of_extremes(name):
    explorer, images = EXPLORERS[name](), set()
    initial_values, initial_image = explorer.values(), explorer.render_png()
    for values in itertools.product(*map(get_extreme_values, explorer.controls.values())):
        for control, value in zip(explorer.controls.values(), values, strict=True):
            control.value = value
        images.add(image := explorer.render_png())
        assert explorer.image.value == image
        assert "nan" not in summarise_figure(explorer.figure)
    assert len(images) > 2 and Image.open(io.BytesIO(image)).width > 800
    for key, value in initial_values.items():
        explorer.controls[key].value = value
    assert explorer.render_png() == initial_image, "earlier steps left a trace"


def test_summary_includes_the_explorer_caption():
    assert "P(ill, given 1 positive) = 0.1610" in summarise_figure(EXPLORERS["test"]().figure)
    explorer = EXPLORERS["threshold"]()
    explorer.controls["order"].value, explorer.controls["threshold"].value = 0, 1
    assert "mean cost 1.286" in summarise_figure(explorer.figure)  # always answering 0


@pytest.mark.parametrize("text", USER_TEXTS[1:5])
def test_plain_escapes_markdown_html_and_latex(text):
    escaped = teaching.plain(text)
    page = BeautifulSoup(mistune.html(f"Read {escaped}"), "html.parser")
    assert page.text.strip() == f"Read {text}"
    assert {tag.name for tag in page()} <= {"p", "span"} and "$" not in escaped


def summarise_curve(y, **style):
    with matplotlib.rc_context(style):
        (ax,) = create_axes("alt", "x", "y")
        ax.plot(y)
        teaching.draw_band(ax, range(len(y)), [y, 2 * y], "o-", "band")
        return summarise_figure(ax.figure)


def test_summary_ignores_style_and_rounding_but_not_one_changed_point():
    y = np.linspace(0, 1.2345, 1001)
    assert summarise_curve(y) == summarise_curve(y, **{"font.size": 30, "axes.ymargin": 0.3})
    assert (
        summarise_curve(y)
        == summarise_curve(y * (1 + 1e-14) + 1e-17)
        == summarise_curve(y * (1 - 1e-14))
    )
    assert summarise_curve(y) != summarise_curve(y + 0.01 * (np.arange(1001) == 500))


def test_shading_at_a_point_encodes_its_score():
    (ax,) = create_axes("alt", "x", "y", xlim=(0, 4), ylim=(10, 12))

    def score(points):
        return points @ [0.05, 0.4] - 4

    teaching.draw_shade(ax, score, "score")
    ax.figure.canvas.draw()
    for point in np.array([[0.5, 10.2], [3.5, 10.2], [0.5, 11.8], [3.5, 11.8]]):
        x, y = ax.transData.transform(point).astype(int)
        colour = np.asarray(get_pixels(ax.figure))[-y, x] / 255
        assert np.allclose(colour, RED_TO_BLUE(score(point))[:3], atol=0.02)


@pytest.mark.filterwarnings("error::UserWarning")
def test_words_use_a_fallback_font_for_missing_glyphs():
    words = ["free", "𝐛𝐨𝐥𝐝"]  # DejaVu Sans lacks the second
    (ax,) = create_axes("alt", "x", "y")
    with mock.patch("coursework.display.fonts.findSystemFonts", lambda: [findfont("STIXGeneral")]):
        teaching.draw_word_bars(ax, words, np.array([1.0, -1.0]))
    ax.figure.canvas.draw()  # it warns of each letter that it draws as a box
    assert ax.texts[1].get_family() == ["DejaVu Sans", "STIXGeneral"]


def test_table_keeps_its_index_labels():
    frame = pd.DataFrame({"group": ["a", "b", "b"], "x": [1.0, 2.0, 4.0]})
    assert format_table_cells(frame.describe(), 2)[:3] == [
        ["", "x"],
        ["count", "3.00"],
        ["mean", "2.33"],
    ]
    assert format_table_cells(frame.groupby("group").x.sum(), 2) == [
        ["group", "x"],
        ["a", "1"],
        ["b", "6"],
    ]


def test_tables_and_fractions_have_no_rounding_noise():
    cells = format_table_cells({"a": [-1e-17, 0.5], "b": [2.0, 3.0]}, digits=2)
    assert cells == [["a", "b"], ["0.00", "2"], ["0.50", "3"]]
    numbers = [0.6, 2 / 3, 0, np.pi]
    assert list(map(teaching.exact, numbers)) == ["3/5 = 0.6", "2/3 ≈ 0.6667", "0", "3.1416"]


@pytest.mark.parametrize("size", [1e-9, 1, 2e8])
def test_agree_counts_digits_at_any_size(size, capsys):
    teaching.agree("These", [size, 2 * size], [size, 2.001 * size])
    assert "differ" in capsys.readouterr().out
    teaching.agree("These", [size, 2 * size], [size, 2.0000001 * size])
    assert "✓" in capsys.readouterr().out
