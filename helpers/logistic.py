"""Logistic regression by gradient descent."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from helpers._descent import DescentResult, run_descent
from helpers._validation import (
    check_count,
    check_matrix_and_weights,
    check_nonnegative,
    check_targets,
    check_vector,
    check_vector_pair,
    require_binary,
)


def sigmoid(scores: ArrayLike) -> np.ndarray:
    """Return σ(s) = 1 / (1 + e⁻ˢ) for each score."""
    return expit(scores, dtype=float)


def logistic_mse(A: ArrayLike, y: ArrayLike, weights: ArrayLike) -> float:
    """Return the MSE of the model with these weights (k,), on A (n, k), y (n,)."""
    A, weights = check_matrix_and_weights(A=A, weights=weights)
    errors = _check_labels(y, A) - sigmoid(A @ weights)
    return float(errors @ errors / len(errors))


def logistic_loss(
    A: ArrayLike, y: ArrayLike, weights: ArrayLike, objective: str = "mse"
) -> float | np.ndarray:
    """Return the objective, "mse" or "nll", at one weight vector or at each row of `weights`."""
    A, weights = check_matrix_and_weights(A=A, weights=weights, allow_batch=True)
    losses = gradient_descent(A, y, weights, rate=0, steps=0, objective=objective).losses[..., 0]
    return losses if losses.ndim else float(losses)


def backward_pass(p: np.ndarray, y: np.ndarray, objective: str) -> np.ndarray:
    """Return the negative derivative of each row's loss with respect to its score."""
    if objective == "mse":
        return 2 * (y - p) * p * (1 - p)
    return y - p


def gradient_step(
    A: ArrayLike, y: ArrayLike, weights: ArrayLike, rate: float, objective: str = "mse"
) -> np.ndarray:
    """Return the weights (k,) after one step of gradient descent on A (n, k), y (n,).

    The objective is "mse", the mean squared error, or "nll", the mean negative log-likelihood.
    """
    A, weights = check_matrix_and_weights(A=A, weights=weights)
    y, rate = _check_labels(y, A), check_nonnegative("rate", rate)
    _require_objective(objective)
    p = sigmoid(A @ weights)
    return weights + rate / len(y) * (backward_pass(p, y, objective) @ A)


def row_by_row_pass(
    A: ArrayLike, y: ArrayLike, weights: ArrayLike, rate: float, objective: str = "mse"
) -> np.ndarray:
    """Return the weights (k,) after one pass over A (n, k), y (n,).

    They are updated after every row, in order, by that row's term of `gradient_step`.
    """
    A, weights = check_matrix_and_weights(A=A, weights=weights)
    y, rate = _check_labels(y, A), check_nonnegative("rate", rate)
    _require_objective(objective)
    for row, label in zip(A, y, strict=True):
        p = sigmoid(row @ weights)
        weights = weights + rate / len(y) * (backward_pass(p, label, objective) * row)
    return weights


def gradient_descent(
    A: ArrayLike, y: ArrayLike, start: ArrayLike, rate: float, steps: int, objective: str = "mse"
) -> DescentResult:
    """Repeat `gradient_step` from `start`: one weight vector, or one row for each run.

    The result has `.weights`, `.path`, `.losses`, `.diverged` and `.stopped_by(rule)`.
    """
    A, start = check_matrix_and_weights(A=A, start=start, allow_batch=True)
    y, rate = _check_labels(y, A), check_nonnegative("rate", rate)
    _require_objective(objective)
    return run_descent(A, y, start, float(rate), check_count("steps", steps), objective)


def should_stop(losses: ArrayLike, window: int = 10, tolerance: float = 0.01) -> bool:
    """Return whether to stop, given the initial loss and the loss after each step.

    Stop if the latest loss differs from the one `window` steps earlier, up or
    down, by no more than `tolerance` times the initial loss. Never stop before
    `window` steps have been taken.
    """
    losses, window = check_vector("losses", losses), check_count("window", window)
    tolerance = check_nonnegative("tolerance", tolerance)
    if len(losses) <= window:
        return False
    return bool(abs(losses[-1] - losses[-1 - window]) <= tolerance * losses[0])


def best_start(train_mse: ArrayLike, test_mse: ArrayLike) -> tuple[int, float]:
    """Return the index of the run with the lowest training MSE, and that run's test MSE."""
    train_mse, test_mse = check_vector_pair(train_mse=train_mse, test_mse=test_mse)
    best = int(np.argmin(train_mse))
    return best, float(test_mse[best])


def _check_labels(y: ArrayLike, A: np.ndarray) -> np.ndarray:
    y = check_targets("y", y, A)
    require_binary("y", y)
    return y


def _require_objective(objective: str) -> None:
    if objective not in ("mse", "nll"):
        raise ValueError(f'objective must be "mse" or "nll", but is {objective!r}')
