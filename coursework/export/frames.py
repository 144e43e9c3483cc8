"""An explorer as data for the browser: a frame for each setting, or a model of word weights."""

import base64
import gzip
import io
import itertools
import json
import math
import re
from collections.abc import Callable, Hashable
from typing import Any

import matplotlib
import numpy as np
from ipywidgets import Dropdown, Text
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.lines import Line2D

from coursework.display.configuration import DisplayData
from coursework.display.explorer import Explorer, WordModel
from coursework.display.figures import ignore_missing_glyphs
from coursework.export.svg import (
    POINTS_PER_INCH,
    SVG_STYLE,
    can_stack,
    format_figure,
    freeze_layout,
    get_panel_origins,
    render_svg,
    stack_panels,
)

# For each control, the values that the page offers and their labels.
Grid = dict[str, dict[Any, str]]

MAX_POINT_COUNT = 1_500_000  # in all the frames of one explorer, which bounds time and size
MIN_LOG_WEIGHT = -1e6  # stands for log 0, which JSON cannot hold
LINE_PROPERTIES = """alpha clip_on color drawstyle fillstyle linestyle linewidth marker markevery
    markeredgecolor markeredgewidth markerfacecolor markersize visible"""
SVG_DEFINITIONS = re.compile(r"<defs>.*?</defs>", re.DOTALL)


def format_explorer(explorer: Explorer) -> DisplayData:
    if explorer.word_model:
        (control,) = explorer.controls.values()
        metadata = {
            "text_box": {"name": control.description, "value": control.value},
            "payload": _compress(_serialise_word_model(explorer.word_model)),
        }
        return {"text/plain": explorer.figure.get_label()}, metadata
    grid, initial_values = _thin_grid(explorer, _build_grid(explorer)), explorer.values()
    controls = [
        {
            "name": control.description,
            "labels": list(grid[name].values()),
            "initial_index": list(grid[name]).index(initial_values[name]),
            "is_slider": not isinstance(control, Dropdown | Text),
        }
        for name, control in explorer.controls.items()
    ]
    freeze_layout(explorer.figure)
    layouts = _render_layouts(explorer)
    payload = _compress({"layouts": layouts, **_render_frames(explorer, grid)})
    explorer.redraw(**initial_values)
    data, metadata = format_figure(explorer.figure)
    return data, metadata | {"controls": controls, "payload": payload}


def _compress(payload: dict[str, Any]) -> str:
    return base64.b64encode(gzip.compress(json.dumps(payload).encode(), 6, mtime=0)).decode()


def _serialise_word_model(model: WordModel) -> dict[str, Any]:
    return {
        "vocabulary": list(model.vocabulary),
        "weights": np.maximum(model.weights, MIN_LOG_WEIGHT).T.round(9).tolist(),
        "intercepts": np.maximum(model.intercepts, MIN_LOG_WEIGHT).tolist(),
        "classNames": list(map(str, model.class_names)),
        "negativeClass": int(model.negative_class),
        "positiveClass": int(model.positive_class),
    }


def _build_grid(explorer: Explorer) -> Grid:
    grid = {}
    for name, control in explorer.controls.items():
        if isinstance(control, Text):
            values = [control.value, *explorer.stops.get(name, [])]
            grid[name] = {value: value for value in values}
        elif name in explorer.stops:
            values = sorted({control.value, *explorer.stops[name]})
            grid[name] = {value: f"{value:g}" for value in values}
        else:
            grid[name] = {value: label for label, value in control.options}
    return grid


def _thin_grid(explorer: Explorer, grid: Grid) -> Grid:
    """Drop every other stop of the longest control, until the frames are within MAX_POINT_COUNT."""
    initial_values = explorer.values()
    lines = [artist for artist in explorer.redraw(**initial_values) if isinstance(artist, Line2D)]
    point_count = sum(np.size(line.get_xdata()) for line in lines)
    while point_count * math.prod(map(len, grid.values())) > MAX_POINT_COUNT:
        name, stops = max(grid.items(), key=lambda item: len(item[1]))
        if len(stops) <= 2:
            break
        kept_values = list(stops)[list(stops).index(initial_values[name]) % 2 :: 2]
        grid[name] = {value: stops[value] for value in kept_values}
    return grid


def _render_layouts(explorer: Explorer) -> list[dict[str, Any]]:
    """Return the background and each panel's offset: as drawn, then stacked if that is possible."""
    figure, origins = explorer.figure, get_panel_origins(explorer.figure)

    def render_layout() -> dict[str, Any]:
        explorer.clear()
        offsets = (get_panel_origins(figure) - origins).round(3).tolist()
        return {"background": render_svg(figure), "offsets": offsets}

    layouts = [render_layout()]
    if can_stack(figure):
        explorer.redraw(**explorer.values())  # the margins must have room for the captions
        with stack_panels(figure):
            layouts.append(render_layout())
    return layouts


class _UngroupedRenderer(RendererSVG):
    """Writes no numbered groups, so that equal artists give equal text."""

    def open_group(self, s: str, gid: str | None = None) -> None:
        pass

    def close_group(self, s: str) -> None:
        pass


def _get_line_key(line: Line2D) -> Hashable:
    style = tuple(str(getattr(line, f"get_{name}")()) for name in LINE_PROPERTIES.split())
    return line.axes, line.get_transform().transform(line.get_xydata()).tobytes(), style


def _render_frames(explorer: Explorer, grid: Grid) -> dict[str, Any]:
    """Draw every setting. A frame has, for each panel, the indices of its SVG fragments."""
    figure, buffer = explorer.figure, io.StringIO()
    fragments: dict[str, int] = {}
    line_fragments: dict[Hashable, int] = {}
    definitions: list[str] = []

    def record_fragment(draw: Callable[..., None], *arguments: Any) -> int:
        buffer.seek(0)
        buffer.truncate()
        draw(*arguments)
        definitions.extend(SVG_DEFINITIONS.findall(buffer.getvalue()))
        fragment = SVG_DEFINITIONS.sub("", buffer.getvalue()).strip()
        return fragments.setdefault(fragment, len(fragments))

    def record_artist(artist: Artist) -> int:
        if not isinstance(artist, Line2D):
            return record_fragment(artist.draw, renderer)
        # Markers are slow to write, and most lines are the same in many frames.
        if (key := _get_line_key(artist)) not in line_fragments:
            line_fragments[key] = record_fragment(artist.draw, renderer)
        return line_fragments[key]

    frames, original_dpi = [], figure.dpi
    figure.set_dpi(POINTS_PER_INCH)
    with ignore_missing_glyphs(), matplotlib.rc_context(SVG_STYLE):
        renderer = _UngroupedRenderer(figure.bbox.width, figure.bbox.height, buffer)
        for values in itertools.product(*grid.values()):
            panels: dict[Any, list[int]] = {ax: [] for ax in figure.axes}
            for artist in explorer.redraw(**dict(zip(grid, values, strict=True))):
                panels[artist.axes].append(record_artist(artist))
            frames.append(list(panels.values()))
        record_fragment(renderer.finalize)  # writes the clipping paths
    figure.set_dpi(original_dpi)
    return {"definitions": "".join(definitions), "fragments": list(fragments), "frames": frames}
