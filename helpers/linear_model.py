"""Linear models: least squares, ridge regression and the linear discriminant."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from helpers._linalg import solve_ridge
from helpers._validation import (
    check_matrix,
    check_matrix_and_weights,
    check_nonnegative,
    check_number,
    check_targets,
    check_vector,
)


def linear_combiner(A: ArrayLike, theta: ArrayLike) -> np.ndarray:
    """Return the score of each row of A (N, d) under theta (d,): shape (N,)."""
    A, theta = check_matrix_and_weights(A=A, theta=theta)
    return A @ theta


def rss(A: ArrayLike, y: ArrayLike, beta: ArrayLike) -> float:
    """Return the residual sum of squares of beta (d,) on A (n, d) and y (n,)."""
    A, beta = check_matrix_and_weights(A=A, beta=beta)
    residuals = check_targets("y", y, A) - A @ beta
    return float(np.sum(residuals**2))


def least_squares(A: ArrayLike, t: ArrayLike) -> np.ndarray:
    """Return the θ (d,) that minimises ‖Aθ − t‖², or the smallest such θ if there are several."""
    A = check_matrix("A", A)
    return solve_ridge(A, check_targets("t", t, A), lam=0)


def normal_equations(A: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Return the β (d,) that solves AᵀAβ = Aᵀy, for A (n, d) and y (n,).

    This is the least-squares solution. It comes from the same solver, because solving with
    AᵀA as it stands loses twice as many digits.
    """
    return fit_ridge(A, y, lam=0)


def ridge_cost(
    A: ArrayLike, y: ArrayLike, theta: ArrayLike, lam: float
) -> tuple[float, np.ndarray]:
    """Return the cost J and its gradient (n,), for A (m, n), y (m,), theta (n,).

    The intercept theta[0] is not penalised.
    """
    A, theta = check_matrix_and_weights(A=A, theta=theta)
    y, lam = check_targets("y", y, A), check_nonnegative("lam", lam)
    residuals = A @ theta - y
    penalised = np.append(0, theta[1:])
    cost = (residuals @ residuals + lam * penalised @ penalised) / (2 * len(y))
    gradient = (A.T @ residuals + lam * penalised) / len(y)
    return float(cost), gradient


def fit_ridge(A: ArrayLike, y: ArrayLike, lam: float) -> np.ndarray:
    """Return the theta (n,) that minimises `ridge_cost`, for A (m, n) and y (m,).

    If several do, as with lam = 0 and fewer rows than columns, return the smallest.
    """
    A = check_matrix("A", A)
    y, lam = check_targets("y", y, A), check_nonnegative("lam", lam)
    return solve_ridge(A, y, float(lam))


def classify(scores: ArrayLike, threshold: float = 0.5) -> np.ndarray:
    """Return 1 for each of the scores (n,) that reaches the threshold, else 0."""
    scores, threshold = check_vector("scores", scores), check_number("threshold", threshold)
    return (scores >= threshold).astype(int)


def line_points(beta: ArrayLike) -> np.ndarray:
    """Return two different points on the decision boundary, one in each row.

    There the score beta[0] + beta[1]·x1 + beta[2]·x2 is ½. Either slope may be 0, but not both.
    """
    beta = check_vector("beta", beta)
    if len(beta) != 3 or not beta[1:].any():
        raise ValueError("beta must hold an intercept and two slopes that are not both 0")
    normal = beta[1:]
    nearest = normal * (0.5 - beta[0]) / (normal @ normal)
    direction = np.array([-beta[2], beta[1]]) / (normal @ normal)
    return np.array([nearest, nearest + direction])
