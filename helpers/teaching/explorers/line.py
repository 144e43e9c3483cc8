"""The decision boundary explorer."""

from collections.abc import Callable

import numpy as np
from ipywidgets import FloatSlider, IntSlider

import helpers
from coursework.display.explorer import Explorer
from coursework.display.figures import BLUE, create_axes
from helpers.teaching.drawing import draw_classes, draw_line
from helpers.teaching.explorers import draw_caption


def explore_line(
    X: np.ndarray,
    y: np.ndarray,
    far: np.ndarray,
    *,
    add_ones: Callable[..., np.ndarray] = helpers.design_matrix,
    fit: Callable[..., np.ndarray] = helpers.least_squares,
    classify: Callable[..., np.ndarray] = helpers.classify,
    error_rate: Callable[..., float] = helpers.error_rate,
    draw_fit: Callable[..., None] = draw_line,
    threshold: float = 0.5,
) -> Explorer:
    """Compare a line set by sliders with least squares, fitted with some `far` blue points added.

    The functions have the signatures of notebook 3's. `threshold` is the score at which `classify`
    changes its label, and `draw_fit(ax, weights, threshold, label)` draws that boundary.
    """
    alt = "The red and blue points with two lines: one set by hand and one by least squares."
    (ax,) = axes = create_axes(alt, "x1", "x2", [" "])
    draw_classes(ax, X, y, ["red", "blue"])
    ax.update_datalim(far)
    centre, scale = X.mean(axis=0), X.std(axis=0)
    if scale.max() <= 4 * scale.min() or not scale.all():  # similar units share one scale
        scale[:] = np.sqrt(np.mean(scale**2))
    ax.set_aspect(scale[0] / scale[1])  # so that the slider's angle is the angle on the screen

    def draw(angle: float, shift: float, added: int) -> None:
        normal = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))]) / scale
        offset = normal @ centre + shift
        A = add_ones(np.vstack([X, far[:added]]))
        weights = fit(A, np.append(y, np.ones(added)))
        ax.plot(*far[:added].T, "x", color=BLUE, label="far blue points")
        draw_line(ax, np.append(0, normal), offset, "your line", "k--")
        draw_fit(ax, weights, threshold, "least squares")
        manual_error = error_rate(y, (X @ normal >= offset).astype(int))
        fitted_error = error_rate(y, classify(A[: len(y)] @ weights))
        errors = f"yours {manual_error:.2%}, least squares {fitted_error:.2%}"
        draw_caption(ax, f"training error: {errors}")

    shifts = [-1, -0.4, -0.2, -0.1, 0, 0.1, 0.2, 0.4, 1]
    return Explorer(
        axes,
        draw,
        {"angle": range(-180, 181, 5), "shift": shifts, "added": [0, len(far) // 4, len(far)]},
        angle=IntSlider(0, -180, 180, description="blue side faces (°)"),
        shift=FloatSlider(0, min=-1.5, max=1.5, step=0.02, description="shift towards blue"),
        added=IntSlider(0, 0, len(far), 10, description="far blue points"),
    )
