"""A figure as a few lines of text, so that nbval, which ignores images, notices a changed one.

It is read back from the figure's artists, in data units. Nothing in it comes from fonts, ticks
or pixels.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle


def summarise_figure(figure: Figure) -> str:
    lines = ["Figure"]
    for ax in figure.axes:
        lines.append(f"{ax.get_title() or 'axes'}: {ax.get_ylabel()} against {ax.get_xlabel()}")
        if ax.xaxis_inverted() or ax.yaxis_inverted():
            lines.append("  an axis runs backwards")
        series = defaultdict(list)
        for artist, points in _iterate_shapes(ax):
            label = artist.get_label()
            series[label if label and not label.startswith("_") else "unlabelled"].append(points)
        for label, pieces in series.items():
            x, y = np.concatenate(pieces).astype(float).T
            x = _apply_axis_scale(
                x, ax.get_xscale(), None if ax.get_autoscalex_on() else ax.get_xlim()
            )
            y = _apply_axis_scale(
                y, ax.get_yscale(), None if ax.get_autoscaley_on() else ax.get_ylim()
            )
            lines += [
                f"  {label}, {len(x)} points",
                f"    x {_describe_values(x)}",
                f"    y {_describe_values(y)}",
            ]
        for image in ax.images:
            bottom_up = np.asarray(image.get_array())[:: 1 if image.origin == "lower" else -1]
            lines.append(f"  shading {_describe_values(bottom_up.ravel())}")
            lines.append(f"    extent {_describe_values(np.array(image.get_extent(), float))}")
        lines += [f"  text {text.get_text()!r}" for text in ax.texts]
    return "\n".join(lines)


def _iterate_shapes(ax: Any) -> Iterator[tuple[Any, np.ndarray]]:
    for line in ax.lines:
        yield line, line.get_xydata()
    for patch in ax.patches:
        is_bar = isinstance(patch, Rectangle)
        yield patch, patch.get_bbox().get_points() if is_bar else patch.get_path().vertices
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            yield collection, np.asarray(collection.get_offsets())
        else:  # bands and contours: where an outline starts and closes is the library's choice
            outlines = [path.vertices for path in collection.get_paths()] + [np.empty((0, 2))]
            yield collection, np.unique(np.concatenate(outlines).round(9), axis=0)


def _apply_axis_scale(
    values: np.ndarray, scale: str, limits: tuple[float, float] | None
) -> np.ndarray:
    """Apply the limits that were set, and the scale, so that no outlier dominates."""
    if limits is not None:
        values = np.clip(values, min(limits), max(limits))
    if scale == "log":
        return np.log10(np.maximum(values, 1e-300))
    return np.arcsinh(values) if scale == "symlog" else values


def _describe_values(values: np.ndarray) -> str:
    """Format the range, the mean, and two order-dependent statistics: trend and path length."""
    values = values[np.isfinite(values)]
    if not values.size:
        return "empty"
    magnitude = np.abs(values).max()
    weighted_mean = np.mean(values * np.linspace(-1, 1, len(values)))
    path_length = np.abs(np.diff(values)).sum()
    numbers = values.min(), values.max(), values.mean(), weighted_mean
    low, high, mean, trend = (_format_rounded(float(number), magnitude) for number in numbers)
    walk = _format_rounded(path_length, max(magnitude, path_length))
    return f"{low} to {high}, mean {mean}, trend {trend}, walk {walk}"


def _format_rounded(value: float, magnitude: float) -> str:
    """Round to four digits of `magnitude`. Rounding twice keeps the last bit out of ties."""
    decimals = 3 - math.floor(math.log10(max(magnitude, 1e-6)) + 1e-9)
    return f"{round(round(float(value), decimals + 4), decimals):zg}"
