"""The gradient descent explorer."""

import textwrap
from collections.abc import Callable

import numpy as np
from ipywidgets import Dropdown

import helpers
from coursework.display.explorer import Explorer
from coursework.display.figures import create_axes
from coursework.errors import UserError
from helpers.teaching.drawing import draw_classes
from helpers.teaching.explorers import HELD_OUT, TRAINING, create_slider, draw_caption

RATES = [0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000, 10_000]
STEP_COUNTS = [1, 3, 10, 30, 100, 300, 1000]


def explore_descent(
    A: np.ndarray,
    y: np.ndarray,
    A_test: np.ndarray,
    y_test: np.ndarray,
    start: np.ndarray,
    objective: str = "mse",
    *,
    descend: Callable[..., tuple[np.ndarray, np.ndarray]] | None = None,
    compute_loss: Callable[..., float | np.ndarray] = helpers.logistic_loss,
) -> Explorer:
    """Plot the loss curves and the fitted probabilities by learning rate, steps and objective.

    `descend` and `compute_loss` have the signatures of notebook 2's functions. Without `descend`,
    `helpers.gradient_descent` trains.
    """
    alt = "Left, training and test loss by step. Right, each test car's fitted probability."
    x_names, y_names = ["step + 1", "test cars, grouped by class"], ["objective", "fitted P(high)"]
    loss_ax, probability_ax = axes = create_axes(alt, x_names, y_names, [" ", " "])
    loss_ax.set(xscale="log", xlim=(1, STEP_COUNTS[-1] + 1), ylim=(0, 0.7))
    probability_ax.set(xlim=(-3, len(y_test) + 2), ylim=(-0.05, 1.05))
    probability_ax.axhline(0.5, color="grey", linewidth=1)
    positions = np.argsort(np.argsort(y_test, kind="stable"))

    def train(rate: float, steps: int, objective: str) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """Return the training losses, and the weights by step count."""
        if descend is None:
            run = helpers.gradient_descent(A, y, start, rate, steps, objective)
            return run.losses, dict(enumerate(run.path))
        # `descend` returns no path and may keep state between steps, so restart it for each count.
        counts = [count for count in (0, *STEP_COUNTS) if count <= steps]
        runs = {count: descend(A, y, start, rate, count, objective) for count in counts}
        return runs[steps][1], {count: weights for count, (weights, _) in runs.items()}

    def draw(rate: float, steps: int, objective: str) -> None:
        try:
            losses, path = train(rate, steps, objective)
        except UserError as error:  # a student may have implemented only the other objective
            loss_ax.text(1.2, 0.1, textwrap.fill(str(error), 32), parse_math=False)
            return
        test_losses = [compute_loss(A_test, y_test, each, objective) for each in path.values()]
        loss_ax.plot(np.arange(len(losses)) + 1, losses, **TRAINING)
        loss_ax.plot(np.array(list(path)) + 1, test_losses, **HELD_OUT, label="test")
        points = np.column_stack([positions, helpers.sigmoid(A_test @ path[steps])])
        draw_classes(probability_ax, points, y_test, ["low mpg", "high mpg"])
        suffix = "  DIVERGED" if losses[-1] > losses[0] else ""
        draw_caption(loss_ax, f"training {losses[-1]:.3f}, test {test_losses[-1]:.3f}{suffix}")

    objectives = [("MSE", "mse"), ("NLL", "nll")]
    return Explorer(
        axes,
        draw,
        {},
        rate=create_slider("learning rate η", RATES, 1),
        steps=create_slider("steps", STEP_COUNTS, 100),
        objective=Dropdown(options=objectives, value=objective, description="objective"),
    )
