"""Creating and displaying figures. Importing this module sets matplotlib's default style."""

import base64
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, ScalarFormatter
from PIL import Image

from coursework.display.configuration import DisplayData, get_configuration
from coursework.display.execution_guard import display_result
from coursework.display.summary import summarise_figure

# From Paul Tol's "vibrant" palette, which stays distinct under the common colour blindnesses.
BLUE, RED, TEAL, GREY, ORANGE = "#0077BB", "#CC3311", "#009988", "#888888", "#EE7733"
STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, RED, TEAL, GREY, ORANGE]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 13,
    "axes.titley": 1.0,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.facecolor": "white",  # opaque, so that a dark theme cannot swallow the labels
    "font.size": 12,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "lines.linewidth": 2,
}
matplotlib.rcParams.update(STYLE)
DPI = 120
SCREEN_DPI = 90  # displayed smaller than drawn, so that it stays sharp on a projector
LEGEND_ROW_HEIGHT = 0.3  # inches


@contextmanager
def figure(alt: str, x: str | list[str], y: str | list[str], **settings: Any) -> Iterator[Any]:
    """Yield matplotlib axes to draw on, then add the legend and display the figure.

    `alt` is the alt text, and `x` and `y` are the axis labels. With `titles=[...]` there is one
    panel for each title. Other `settings` go to `Axes.set`.
    """
    axes = create_axes(alt, x, y, **settings)
    yield axes if len(axes) > 1 else axes[0]
    finish_figure(axes[0].figure)
    format_figure = get_configuration().format_figure or format_as_png
    display_result(*format_figure(axes[0].figure))


def create_axes(
    alt: str, x: str | list[str], y: str | list[str], titles: Sequence[str] = ("",), **settings: Any
) -> list[Any]:
    """Return the panels of a new figure. They share their y axis if `y` is a single label."""
    configuration = get_configuration()
    size = configuration.multi_panel_size if len(titles) > 1 else configuration.single_panel_size
    canvas = FigureCanvasAgg(Figure(size, DPI, layout="constrained"))
    canvas.figure.set_label(alt)
    x_labels = [x] * len(titles) if isinstance(x, str) else x
    y_labels = [y] + [""] * (len(titles) - 1) if isinstance(y, str) else y
    axes = canvas.figure.subplots(1, len(titles), squeeze=False, sharey=isinstance(y, str))[0]
    for index, ax in enumerate(axes):
        ax.set(title=titles[index], xlabel=x_labels[index], **settings)
        ax.set_ylabel(y_labels[index])
    return list(axes)


def finish_figure(figure: Figure) -> None:
    """Format the ticks, and put one legend under the panels, where it hides no data."""
    panel_width = figure.get_figwidth() / len(figure.axes)
    for ax in figure.axes:
        _format_ticks(ax.xaxis, int(9 * panel_width / max(len(ax.get_xticks()), 1)))
        _format_ticks(ax.yaxis, 32 // len(figure.axes))
    entries = collect_legend_entries(figure.axes)
    if entries:
        figure.set_figheight(figure.get_figheight() + add_legend(figure, entries))


def collect_legend_entries(axes: Sequence[Axes]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for ax in axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    return entries


def add_legend(figure: Figure, entries: dict[str, Any]) -> float:
    """Replace the legend by one with the fewest rows that fit. Return its height in inches."""
    for row_count in range(1, len(entries) + 1):
        figure.legends.clear()
        column_count = math.ceil(len(entries) / row_count)
        with matplotlib.rc_context({"text.parse_math": False}), ignore_missing_glyphs():
            legend = figure.legend(entries.values(), entries, ncols=column_count)
            legend.set_loc("outside lower center")
            if legend.get_window_extent().width < figure.bbox.width:
                break
    for handle in legend.get_lines():  # crowded points are drawn small and faint
        handle.set(alpha=1, markersize=max(handle.get_markersize(), 6))
    return LEGEND_ROW_HEIGHT * row_count


def _format_ticks(axis: Any, max_length: int) -> None:
    """Write plain numbers on a log scale, and wrap labels that are longer than `max_length`."""
    if axis.get_scale() != "linear":
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())
    elif not isinstance(axis.get_major_formatter(), ScalarFormatter):
        labels = axis.get_ticklabels()
        if any(len(label.get_text()) > max_length and not label.get_rotation() for label in labels):
            if max_length < 8:  # too many to fit side by side
                axis.set_tick_params(labelrotation=90)
                max_length = 24
            wrapped = [textwrap.fill(label.get_text(), max_length) for label in labels]
            axis.set_ticks(axis.get_ticklocs(), wrapped)


@contextmanager
def ignore_missing_glyphs() -> Iterator[None]:
    """Draw characters that the font lacks as boxes, without a warning for each."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def draw_and_freeze_layout(figure: Figure) -> None:
    """Draw `figure`, and keep its margins in all later drawings."""
    with ignore_missing_glyphs():
        figure.canvas.draw()
    figure.set_layout_engine("none")


def get_pixels(figure: Any) -> Image.Image:
    """Return what was last drawn on the canvas of `figure`."""
    return Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")


def encode_png(figure: Figure, compress_level: int) -> bytes:
    buffer = io.BytesIO()
    get_pixels(figure).save(buffer, "png", compress_level=compress_level)
    return buffer.getvalue()


def format_as_png(figure: Figure) -> DisplayData:
    """Return the image with its alt text, and a summary of its data for nbval to compare."""
    draw_and_freeze_layout(figure)
    image = base64.b64encode(encode_png(figure, compress_level=3)).decode()
    alt, width = figure.get_label(), round(figure.get_figwidth() * SCREEN_DPI)
    metadata = {"alt": alt, "image/png": {"alt": alt, "width": width}}
    return {"image/png": image, "text/plain": summarise_figure(figure)}, metadata
