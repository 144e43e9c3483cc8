"""A figure as SVG, with its panels side by side and, for narrow screens, stacked."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from coursework.display.configuration import DisplayData
from coursework.display.figures import add_legend, ignore_missing_glyphs

POINTS_PER_INCH = 72
MAX_VECTOR_POINTS = 5000  # a line with more is embedded as a bitmap
PANEL_PADDING = 0.08  # inches
# Text stays text, and the ids of clipping paths are the same on every run.
SVG_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "coursework"}
NO_LAYOUT_STYLE: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}


def format_figure(figure: Figure) -> DisplayData:
    metadata = {"alt": figure.get_label()}
    freeze_layout(figure)
    if can_stack(figure):
        with stack_panels(figure):
            metadata["stacked_svg"] = render_svg(figure)
    return {"image/svg+xml": render_svg(figure)}, metadata


def freeze_layout(figure: Figure) -> None:
    """Compute the margins once. With any layout engine, even "none", `savefig` draws twice."""
    if isinstance(engine := figure.get_layout_engine(), ConstrainedLayoutEngine):
        with ignore_missing_glyphs():
            engine.execute(figure)
    with matplotlib.rc_context(NO_LAYOUT_STYLE):
        figure.set_layout_engine(None)


def render_svg(figure: Figure) -> str:
    for ax in figure.axes:
        for line in ax.lines:
            line.set_rasterized(np.size(line.get_xdata()) > MAX_VECTOR_POINTS)
    buffer = io.StringIO()
    with ignore_missing_glyphs(), matplotlib.rc_context(SVG_STYLE):
        figure.savefig(buffer, format="svg", dpi=300, metadata={"Date": None})
    return buffer.getvalue().replace("</svg>", "<style>text{white-space:pre}</style></svg>")


def can_stack(figure: Figure) -> bool:
    """Return whether `figure` is one row of several panels, with no colour bar or twin axes."""
    grids = [ax.get_gridspec() for ax in figure.axes]
    return len(grids) > 1 and all(grid and grid.get_geometry() == (1, len(grids)) for grid in grids)


def get_panel_origins(figure: Figure) -> np.ndarray:
    """Return the top left corner of each panel in SVG coordinates: points from the top left."""
    corners = [(ax.get_position().x0, 1 - ax.get_position().y1) for ax in figure.axes]
    return np.array(corners) * figure.get_size_inches() * POINTS_PER_INCH


@contextmanager
def stack_panels(figure: Figure) -> Iterator[None]:
    """Temporarily put the panels of `figure`, whose layout is frozen, in one column.

    Each keeps its size, so that what was drawn in it needs only a translation.
    """
    with ExitStack() as restore:
        restore.callback(setattr, figure, "legends", list(figure.legends))
        restore.callback(figure.set_size_inches, *figure.get_size_inches())
        first_panel = figure.axes[0]
        for ax in figure.axes:
            restore.callback(ax.set_position, ax.get_position(original=True))
            if ax is not first_panel and ax.get_shared_y_axes().joined(ax, first_panel):
                restore.callback(ax.set_ylabel, ax.get_ylabel())
                restore.callback(ax.tick_params, labelleft=False)
                ax.set_ylabel(first_panel.get_ylabel())
                ax.tick_params(labelleft=True)
        _arrange_in_column(figure)
        yield


def _arrange_in_column(figure: Any) -> None:
    to_inches = figure.dpi_scale_trans.inverted()
    panels = np.array([ax.bbox.transformed(to_inches).extents for ax in figure.axes])
    with ignore_missing_glyphs():
        outlines = [ax.get_tightbbox().transformed(to_inches).extents for ax in figure.axes]
    # The space that the labels need at the left, bottom, right and top of any panel.
    left, bottom, right, top = np.abs(outlines - panels).max(axis=0) + PANEL_PADDING
    sizes = panels[:, 2:] - panels[:, :2]
    figure.set_figwidth(left + sizes[:, 0].max() + right)
    y = 0.0
    if figure.legends:
        legend = figure.legends[0]
        labels = [text.get_text() for text in legend.get_texts()]
        entries = dict(zip(labels, legend.legend_handles, strict=True))
        y = add_legend(figure, entries) + 2 * PANEL_PADDING
    figure.set_figheight(y + (bottom + sizes[:, 1] + top).sum())
    for ax, (width, height) in zip(figure.axes[::-1], sizes[::-1], strict=True):
        bounds = np.array([left, y + bottom, width, height])
        ax.set_position(bounds / np.tile(figure.get_size_inches(), 2))
        y += bottom + height + top
