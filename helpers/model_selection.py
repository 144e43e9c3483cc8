"""Train/test splits, and held-out errors of a series of fits that share one factorisation."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from helpers._shift import Table
from helpers._sweeps import compute_mse_by_order, compute_mse_by_penalty, compute_mse_by_size
from helpers._validation import (
    check_count,
    check_matrix,
    check_matrix_pair,
    check_nonnegative,
    check_probability,
    check_targets,
    check_vector,
    require_integers,
    require_nonnegative,
)


def split_train_test(
    X: ArrayLike, t: ArrayLike, ratio: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return X_train, t_train, X_test, t_test, from X (N, d) and t (N,).

    Training takes the last ratio·N rows, rounded with halves going up.
    Testing takes the rest. Nothing is shuffled.
    """
    X = check_matrix("X", X, allow_nan=True)
    t = check_targets("t", t, X, "X", allow_nan=True)
    ratio = check_probability("ratio", ratio)
    train_size = round(ratio * len(t), 9)  # in floats, 0.7 * 45 is just under 31.5
    test_size = len(t) - math.floor(train_size + 0.5)
    test, train = np.arange(test_size), np.arange(test_size, len(t))
    return X[train], t[train], X[test], t[test]


def random_halves(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Split the row indices 0, …, n − 1 at random, using `rng`. Return train and test.

    If n is odd, train gets one more.
    """
    indices = rng.permutation(check_count("n", n))
    train_size = (len(indices) + 1) // 2
    return indices[:train_size], indices[train_size:]


def mse_vs_order(
    X_train: ArrayLike, t_train: ArrayLike, X_test: ArrayLike, t_test: ArrayLike
) -> np.ndarray:
    """Return the test MSE of the least-squares model of each order from 0 to d: shape (d + 1,)."""
    X_train, X_test = check_matrix_pair(X_train=X_train, X_test=X_test)
    t_train = check_targets("t_train", t_train, X_train, "X_train")
    t_test = check_targets("t_test", t_test, X_test, "X_test")
    training = [np.ones((len(t_train), 1)), X_train, t_train[:, np.newaxis]]
    test = [np.ones((len(t_test), 1)), X_test, t_test[:, np.newaxis]]
    return compute_mse_by_order(training, test)


def learning_curve(
    A: ArrayLike,
    y: ArrayLike,
    A_val: ArrayLike,
    y_val: ArrayLike,
    lam: float,
    sizes: ArrayLike | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the training and validation errors of a fit to the first i rows, for i in `sizes`.

    By default i runs from 1 to m. An error is the ridge cost with no penalty: half the MSE.
    """
    training, validation = _check_tables(A, y, A_val, y_val)
    lam, row_count = check_nonnegative("lam", lam), len(training[0])
    sizes = np.arange(1, row_count + 1) if sizes is None else check_vector("sizes", sizes)
    require_integers("sizes", sizes)
    if sizes.min() < 1 or sizes.max() > row_count:
        raise ValueError(f"sizes must lie between 1 and the {row_count} rows of A")
    errors = compute_mse_by_size(training, validation, float(lam), sizes.astype(int))
    return errors[0] / 2, errors[1] / 2


def validation_curve(
    A: ArrayLike, y: ArrayLike, A_val: ArrayLike, y_val: ArrayLike, lams: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Return the training and validation errors (half the MSE) of the fit for each λ in `lams`."""
    training, validation = _check_tables(A, y, A_val, y_val)
    lams = check_vector("lams", lams)
    require_nonnegative("lams", lams)
    errors = compute_mse_by_penalty(training, validation, lams)
    return errors[0] / 2, errors[1] / 2


def _check_tables(
    A: ArrayLike, y: ArrayLike, A_val: ArrayLike, y_val: ArrayLike
) -> tuple[Table, Table]:
    A, A_val = check_matrix_pair(A=A, A_val=A_val)
    y, y_val = check_targets("y", y, A), check_targets("y_val", y_val, A_val, "A_val")
    return [A, y[:, np.newaxis]], [A_val, y_val[:, np.newaxis]]
