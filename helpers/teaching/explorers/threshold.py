"""The explorer of notebook 1: a linear model's scores, cut by a threshold."""

from collections.abc import Callable

import numpy as np
from ipywidgets import Dropdown, FloatSlider, IntSlider

import helpers
from coursework.display.explorer import Explorer
from coursework.display.figures import create_axes
from helpers.teaching.drawing import draw_classes
from helpers.teaching.explorers import draw_caption


def fit_and_score(
    X_train: np.ndarray,
    t_train: np.ndarray,
    X_test: np.ndarray,
    design_matrix: Callable[[np.ndarray], np.ndarray],
    linear_combiner: Callable[..., np.ndarray],
) -> np.ndarray:
    """Return the scores of `X_test` under the least-squares fit, using notebook 1's functions."""
    # Not a cell of the notebook, where it would show the solution of task 8.
    theta = helpers.least_squares(design_matrix(X_train), t_train)
    return linear_combiner(design_matrix(X_test), theta)


def explore_threshold(
    X_train: np.ndarray,
    t_train: np.ndarray,
    X_test: np.ndarray,
    t_test: np.ndarray,
    *,
    threshold: float = 0.5,
    design_matrix: Callable[..., np.ndarray] = helpers.design_matrix,
    linear_combiner: Callable[..., np.ndarray] = helpers.linear_combiner,
    detection_error_loss: Callable[..., float] = helpers.detection_error_loss,
    cost_loss: Callable[..., float] = helpers.cost_loss,
) -> Explorer:
    """Show the confusion counts and both losses, by order, feature order and threshold.

    `threshold` is the slider's initial value. The functions replace those of `helpers`.
    """
    alt = "Test patients by score and true label, cut by a threshold into four confusion counts."
    (ax,) = axes = create_axes(alt, "least-squares score", "true label t", [" "], yticks=[0, 1])
    ax.set(xlim=(-0.6, 1.6), ylim=(-0.5, 1.6), xticks=np.arange(-1, 4) / 2)
    jittered_labels = t_test + np.linspace(-0.25, 0.25, len(t_test))
    feature_count = X_train.shape[1]

    def draw(order: int, direction: int, threshold: float) -> None:
        def build_matrix(X: np.ndarray) -> np.ndarray:
            return design_matrix(X[:, ::direction], order)

        scores = fit_and_score(X_train, t_train, X_test, build_matrix, linear_combiner)
        t_hat = (scores > threshold).astype(int)
        points = np.column_stack([scores.clip(-0.58, 1.58), jittered_labels])
        draw_classes(ax, points, t_test, ["t = 0", "t = 1"])
        ax.plot([threshold] * 2, [-0.5, 1.6], "k-", label="threshold")
        tp, fp, fn, tn = helpers.confusion_counts(t_hat, t_test)
        ax.text(-0.58, 1.38, f"misses: {fn}")
        ax.text(1.6, 1.38, f"true positives: {tp}", ha="right")
        ax.text(-0.58, 0.38, f"true negatives: {tn}")
        ax.text(1.6, 0.38, f"false alarms: {fp}", ha="right")
        error, cost = detection_error_loss(t_hat, t_test), cost_loss(t_hat, t_test)
        draw_caption(ax, f"detection error {error:.3f}     mean cost {cost:.3f}")

    return Explorer(
        axes,
        draw,
        {"order": range(feature_count + 1), "threshold": np.union1d(np.arange(21) / 20, threshold)},
        order=IntSlider(feature_count, 0, feature_count, description="order"),
        direction=Dropdown(
            options=[("as given", 1), ("reversed", -1)], description="feature order"
        ),
        threshold=FloatSlider(
            threshold,
            min=min(0, threshold),
            max=max(1, threshold),
            step=0.01,
            description="threshold",
        ),
    )
