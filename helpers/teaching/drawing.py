"""Plot elements that several notebooks draw on matplotlib axes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from coursework.display.figures import BLUE, RED
from coursework.display.fonts import font_for_figure

RED_TO_BLUE = LinearSegmentedColormap.from_list("classes", ["#EE9C88", "white", "#7DB9DD"])
ScoreFunction = Callable[[np.ndarray], np.ndarray]


def draw_classes(ax: Axes, points: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> None:
    """Draw the `points` (n, 2) with label 0 as red circles, and with label 1 as blue triangles."""
    style: dict[str, Any] = {"markersize": 6}
    if len(points) > 500:
        style = {"markersize": 4, "alpha": 0.6, "markeredgewidth": 0}
    for label, (name, colour, marker) in enumerate(zip(names, (RED, BLUE), "o^", strict=True)):
        ax.plot(*np.asarray(points)[labels == label].T, marker, color=colour, label=name, **style)


def draw_rings(ax: Axes, points: np.ndarray, label: str) -> None:
    """Draw a ring around each of the `points` (n, 2)."""
    ax.plot(*points.T, "ko", markersize=12, fillstyle="none", markeredgewidth=1.3, label=label)


def draw_line(
    ax: Axes, weights: np.ndarray, level: float, label: str, style: str = "k-", **properties: Any
) -> None:
    """Draw the line w₀ + w₁x + w₂y = `level` without changing the limits. It may be vertical."""
    normal = np.asarray(weights[1:], float)
    if not normal.any():  # a constant score has no decision boundary
        return
    limits, data_limits = np.array([ax.get_xlim(), ax.get_ylim()]), ax.dataLim.frozen()
    centre, diagonal = limits.mean(axis=1), np.hypot(*np.ptp(limits, axis=1))
    nearest = centre + normal * (level - weights[0] - normal @ centre) / (normal @ normal)
    direction = np.array([-normal[1], normal[0]]) / np.hypot(*normal)
    points = nearest + np.outer(np.linspace(-diagonal, diagonal, 41), direction)
    ax.plot(*points.T, style, label=label, **properties)
    ax.dataLim.set(data_limits)
    ax.set(xlim=limits[0], ylim=limits[1])


def draw_line_through(ax: Axes, points: np.ndarray, label: str) -> None:
    """Draw the infinite line through the two rows of `points`."""
    dx, dy = points[1] - points[0]
    normal = np.array([dy, -dx])
    draw_line(ax, np.append(0, normal), normal @ points[0], label)


def draw_shade(ax: Axes, score: ScoreFunction, label: str) -> None:
    """Colour the plane by `score(points)`, from red at 0 to blue at 1."""
    x, y, scores = _evaluate_on_grid(ax, score)
    extent = x.min(), x.max(), y.min(), y.max()
    image = ax.imshow(
        scores, RED_TO_BLUE, vmin=0, vmax=1, extent=extent, origin="lower", aspect="auto"
    )
    ax.figure.colorbar(image, ax=ax, label=label, pad=0.03, fraction=0.1)


def draw_boundary(
    ax: Axes,
    score: ScoreFunction,
    label: str,
    linestyle: str = "--",
    color: str = "black",
    linewidth: float = 2,
) -> None:
    """Draw the contour on which `score(points)` is 0, if it lies within the limits."""
    x, y, scores = _evaluate_on_grid(ax, score)
    if scores.min() < 0 < scores.max():
        ax.contour(x, y, scores, [0], colors=color, linestyles=linestyle, linewidths=linewidth)
        # A contour has no legend entry.
        ax.plot([], [], label=label, color=color, linestyle=linestyle, linewidth=linewidth)


def _evaluate_on_grid(ax: Axes, score: ScoreFunction) -> tuple[np.ndarray, ...]:
    x, y = np.meshgrid(np.linspace(*ax.get_xlim(), 120), np.linspace(*ax.get_ylim(), 120))
    return x, y, score(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def draw_band(ax: Axes, x: np.ndarray, curves: np.ndarray, style: str, label: str) -> None:
    """Draw the mean of `curves` (one per row), and a band from the 10th to the 90th percentile."""
    (line,) = ax.plot(x, np.mean(curves, axis=0), style, label=label)
    lower, upper = np.percentile(curves, [10, 90], axis=0)
    ax.fill_between(x, lower, upper, color=line.get_color(), alpha=0.18, linewidth=0)


def draw_errors(
    ax: Axes, x: np.ndarray, errors: np.ndarray, baseline: float, noise_floor: float | None = None
) -> None:
    """Draw the training and validation `errors` (2, n), with two horizontal reference lines."""
    ax.plot(x, errors[0], "o-", label="training error")
    ax.plot(x, errors[1], "s--", label="validation error")
    ax.axhline(baseline, color="grey", linewidth=1, label="baseline (ignores x)", zorder=1)
    if noise_floor is not None:
        ax.axhline(noise_floor, color="grey", linestyle=":", label="noise floor")
    error_axis(ax, baseline)
    ax.locator_params(axis="x", integer=True)


def error_axis(ax: Axes, baseline: float, headroom: float = 50) -> None:
    """Make the y axis linear near 0 and logarithmic above, up to `headroom` times `baseline`."""
    scale = baseline or 1
    linear_range = 10 ** np.floor(np.log10(scale / 10))
    ax.set_yscale("symlog", linthresh=linear_range, linscale=0.5)
    ax.set_ylim(-0.2 * linear_range, headroom * scale)


def draw_boxes(ax: Axes, groups: Mapping[str, np.ndarray]) -> None:
    """Draw a box plot for each of the named `groups`, with its values beside it."""
    ax.boxplot(
        list(groups.values()),
        tick_labels=list(groups),
        widths=0.3,
        medianprops={"color": RED, "linewidth": 2.5},
        showfliers=False,
    )
    for position, values in enumerate(groups.values(), 1):
        ax.plot(position + np.linspace(0.2, 0.35, len(values)), values, ".", color=BLUE, alpha=0.5)


def draw_word_bars(
    ax: Axes, words: Sequence[str], votes: np.ndarray, limit: float = np.inf
) -> None:
    """Draw a labelled horizontal bar for each word's vote (log odds), the first on top.

    A bar longer than `limit` is clipped, ends in an arrowhead, and has its value in its label.
    """
    ax.set_yticks([])
    rows, ends = -np.arange(len(words)), np.clip(votes, -limit, limit)
    for mask, colour, arrowhead in ((votes > 0, RED, ">"), (votes <= 0, BLUE, "<")):
        ax.hlines(rows[mask], 0, ends[mask], colour, linewidth=9)
        if (is_clipped := mask & (ends != votes)).any():
            ax.plot(ends[is_clipped], rows[is_clipped], arrowhead, color=colour, markersize=17)
    font = font_for_figure("".join(words))
    for row, word, vote in zip(rows.tolist(), words, votes, strict=True):
        alignment = "right" if vote > 0 else "left"
        suffix = f" ({vote:+.1f}, off the scale)" if abs(vote) > limit else ""
        text = f" {word[:24]}{suffix} "
        ax.text(0, row, text, ha=alignment, va="center", family=font, size=11, parse_math=False)
