"""A figure that follows its controls, and that is a static image when no kernel is running."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist

from coursework.display.configuration import get_configuration
from coursework.display.execution_guard import display_result, refuse_if_stale
from coursework.display.figures import (
    SCREEN_DPI,
    draw_and_freeze_layout,
    encode_png,
    finish_figure,
    format_as_png,
    ignore_missing_glyphs,
)

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


@dataclass(frozen=True)
class WordModel:
    """A linear text classifier, which an exported page evaluates on what the reader types.

    The score of class k is `intercepts[k]` plus `weights[k, j]` for each occurrence of word j, and
    the probabilities are the softmax of the scores. The page shows P(`positive_class`), and each
    word's weight for that class minus its weight for `negative_class`. Both are row indices.
    A word is a run of letters, digits and underscores with their combining marks, in lower case.
    """

    vocabulary: Sequence[str]
    weights: np.ndarray
    intercepts: np.ndarray
    class_names: Sequence[str]
    negative_class: int
    positive_class: int


class Explorer:
    """`draw(**values)` adds the dynamic artists to `axes`, whose limits and contents are fixed.

    The fixed artists are rasterised once, so that a step costs only what changed. `stops` are the
    values that an exported page offers, for each control that has no list of options. With a
    `word_model`, the only control is a Text, and the page has a text box in place of stops.
    """

    def __init__(
        self,
        axes: list[Any],
        draw: Callable[..., None],
        stops: dict[str, Any],
        *,
        word_model: WordModel | None = None,
        **controls: Any,
    ) -> None:
        refuse_if_stale()  # IPython would catch this error during display, and show a repr
        self.figure, self.draw, self.controls = axes[0].figure, draw, controls
        self.stops, self.word_model = stops, word_model
        for ax in axes:
            ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
        self._fixed_artists = {artist for ax in axes for artist in ax.get_children()}
        self.draw(**self.values())  # once, so that the legend includes the dynamic artists
        finish_figure(self.figure)
        self.clear()
        draw_and_freeze_layout(self.figure)
        self._background = self.figure.canvas.copy_from_bbox(self.figure.bbox)
        size = {"width": f"{self.figure.get_figwidth() * SCREEN_DPI:.0f}px", "max_width": "100%"}
        self.image = widgets.Image(value=self.render_png(), layout=size)
        for control in controls.values():
            control.style.description_width = "11em"
            control.layout.width = "36em"
            control.observe(lambda _: setattr(self.image, "value", self.render_png()), "value")

    def values(self) -> dict[str, Any]:
        """Return the current value of each control, by name."""
        return {name: control.value for name, control in self.controls.items()}

    def render_png(self) -> bytes:
        """Return the figure for the controls' current values, as a PNG."""
        self.figure.canvas.restore_region(self._background)
        with ignore_missing_glyphs():
            for artist in self.redraw(**self.values()):
                self.figure.draw_artist(artist)
        return encode_png(self.figure, compress_level=1)

    def redraw(self, **values: Any) -> list[Artist]:
        """Replace the dynamic artists by those for `values`, and return them."""
        self.clear()
        self.draw(**values)
        return self._find_dynamic_artists()

    def clear(self) -> None:
        for artist in self._find_dynamic_artists():
            artist.remove()

    def _find_dynamic_artists(self) -> list[Artist]:
        artists = [artist for ax in self.figure.axes for artist in ax.get_children()]
        return [artist for artist in artists if artist not in self._fixed_artists]

    def _ipython_display_(self) -> None:
        if format_explorer := get_configuration().format_explorer:
            display_result(*format_explorer(self))
            return
        # One output in two forms: JupyterLab prefers the widget, and other viewers get the image.
        box = widgets.VBox([*self.controls.values(), self.image])
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        data, metadata = format_as_png(self.figure)
        display_result(data | {WIDGET_VIEW: view}, metadata)
