"""Feature construction, scaling and imputation."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from helpers._validation import (
    check_count,
    check_matrix,
    check_matrix_pair,
    check_number,
    check_vector,
)


def add_ones(X: ArrayLike) -> np.ndarray:
    """Return [1, X]: a column of ones, then the columns of X (n, d)."""
    return design_matrix(X)


def design_matrix(X: ArrayLike, order: int | None = None) -> np.ndarray:
    """Return a column of ones, then the first `order` columns of X (N, d).

    The shape is (N, order + 1). With no order given, all d columns are used.
    """
    X = check_matrix("X", X)
    order = X.shape[1] if order is None else check_count("order", order)
    if order > X.shape[1]:
        raise ValueError(f"order is {order}, but X has only {X.shape[1]} columns")
    return np.column_stack([np.ones(len(X)), X[:, :order]])


def dummies(codes: ArrayLike, levels: ArrayLike) -> np.ndarray:
    """Return a 0/1 column for each of the levels (k,): shape (n, k).

    A row has 1 in a level's column if its entry in codes (n,) is that level.
    """
    codes, levels = check_vector("codes", codes), check_vector("levels", levels)
    return (codes[:, np.newaxis] == levels).astype(int)


def poly_features(x: ArrayLike, degree: int) -> np.ndarray:
    """Return the columns x, x², … up to `degree`, from x (m,): shape (m, degree)."""
    x, degree = check_vector("x", x), check_count("degree", degree)
    return x[:, np.newaxis] ** np.arange(1, degree + 1)


def standardise(X: ArrayLike, reference: ArrayLike) -> np.ndarray:
    """Return X (N, d), standardised by the columns of `reference` (n, d).

    The standard deviation divides by n − 1. A column that is constant in the
    reference is only centred.
    """
    X, reference = check_matrix_pair(X=X, reference=reference)
    if len(reference) == 1:
        return X - reference
    mean, deviation = reference.mean(axis=0), reference.std(axis=0, ddof=1)
    is_constant = reference.min(axis=0) == reference.max(axis=0)
    return (X - mean) / np.where(is_constant, 1, deviation)


def fill_gaps(X: ArrayLike, reference: ArrayLike, default: float | None = None) -> np.ndarray:
    """Return X with each missing value replaced by the mode of that column of `reference`.

    A column with no value in `reference` is filled with `default`, which is then required.
    """
    X, reference = check_matrix_pair(X=X, reference=reference, allow_nan=True)
    if default is not None:
        default = check_number("default", default)
    filled = X.copy()
    for column in np.flatnonzero(np.isnan(X).any(axis=0)):
        observed = reference[~np.isnan(reference[:, column]), column]
        if not observed.size and default is None:
            raise ValueError(f"reference has only NaN in column {column}, so give a default")
        values, counts = np.unique(observed, return_counts=True)
        mode = values[counts.argmax()] if observed.size else default
        filled[np.isnan(X[:, column]), column] = mode
    return filled
