"""Skipping the layout and drawing of figures, which take half of a notebook's time."""

import contextlib
from unittest import mock

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox


@contextlib.contextmanager
def skip_rasterisation():
    """Replace every picture by one pixel. A figure's text summary does not depend on pixels."""
    pixel = np.zeros((1, 1, 4), np.uint8)
    with (
        mock.patch.object(Figure, "draw", lambda *_: None),
        mock.patch.object(Figure, "draw_artist", lambda *_: None),
        # These two would create the ticks.
        mock.patch.object(Axis, "set_clip_path", Artist.set_clip_path),
        mock.patch.object(Axis, "set_tick_params", lambda *_, **__: None),
        mock.patch.object(Legend, "get_window_extent", lambda *_: Bbox.unit()),
        mock.patch.object(FigureCanvasAgg, "buffer_rgba", lambda _: pixel),
    ):
        yield
