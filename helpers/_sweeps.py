"""The errors of a series of least-squares fits, from one factorisation."""

import numpy as np
from scipy.linalg import qr

from helpers._linalg import (
    append_rows,
    factorise,
    find_large_pivots,
    require_finite,
    slice_rows,
    solve_penalties,
)
from helpers._minimum_norm import solve_nested_minimum_norm
from helpers._shift import Shift, Table
from helpers._threads import use_one_pool


@np.errstate(over="ignore", invalid="ignore")
@use_one_pool
def compute_mse_by_order(training: Table, test: Table) -> np.ndarray:
    """The factor of the first k columns is the top left corner of the whole factor."""
    shift, row_count = Shift(training, test), len(training[0])
    R = factorise(training, shift)
    is_wide = len(R) < R.shape[1]
    if is_wide:
        R = qr(R, mode="r", check_finite=False)[0]
    unshifted = shift.undo(R)
    A, y = unshifted[:, :-1], unshifted[:, -1]
    if not is_wide and find_large_pivots(R, shift).all():
        thetas = np.linalg.solve(A[:-1], (np.tri(len(y) - 1) * y[:-1]).T).T
    else:
        thetas = solve_nested_minimum_norm(A, y, shift.estimate_rounding_errors(R, row_count))
    return compute_mse(test, shift, shift.convert_weights(thetas, R))


@np.errstate(over="ignore", invalid="ignore")
@use_one_pool
def compute_mse_by_penalty(training: Table, validation: Table, lams: np.ndarray) -> np.ndarray:
    """Return the training and validation MSE. One pass over the training rows serves every λ."""
    shift, row_count = Shift(training, validation), len(training[0])
    R = factorise(training, shift)
    batches = slice_rows(len(lams), R.size, 1) if len(R) == R.shape[1] else [slice(None)]
    thetas = np.vstack([solve_penalties(R, lams[batch], shift, row_count) for batch in batches])
    weights = shift.convert_weights(thetas, R)
    residuals = weights @ R.T
    training_mse = np.vecdot(residuals, residuals) / row_count
    return require_finite(np.array([training_mse, compute_mse(validation, shift, weights)]))


@np.errstate(over="ignore", invalid="ignore")
@use_one_pool
def compute_mse_by_size(
    training: Table, validation: Table, lam: float, sizes: np.ndarray
) -> np.ndarray:
    """Return the training and validation MSE. Each size appends rows to the previous factor."""
    if len(training[0]) < training[0].shape[1]:  # a square factor would be larger than the table
        subsets = ([columns[:size] for columns in training] for size in sizes)
        return np.hstack(
            [compute_mse_by_penalty(subset, validation, np.array([lam])) for subset in subsets]
        )
    shift = Shift(training, validation)
    sizes, positions = np.unique(sizes, return_inverse=True)
    R_validation = factorise(validation, shift)
    R, row_count = np.zeros((len(shift.offsets), len(shift.offsets))), 0
    sums_of_squares = np.empty((2, len(sizes)))
    for batch in slice_rows(len(sizes), R.size, 1):
        factors = np.empty((len(sizes[batch]), *R.shape))
        for index, size in enumerate(sizes[batch]):
            R = factors[index] = append_rows(R, shift.apply(training, slice(row_count, size)))
            row_count = size
        thetas = solve_penalties(factors, np.full(len(factors), lam), shift, sizes[batch])
        weights = shift.convert_weights(thetas, factors)
        residuals = np.vecdot(factors, weights[:, np.newaxis]), weights @ R_validation.T
        sums_of_squares[:, batch] = [np.vecdot(part, part) for part in residuals]
    errors = np.array([sums_of_squares[0] / sizes, sums_of_squares[1] / len(validation[0])])
    return require_finite(errors[:, positions])


def compute_mse(table: Table, shift: Shift, weights: np.ndarray) -> np.ndarray:
    """Return the MSE on `table` for each row of `weights`, from `Shift.convert_weights`."""
    totals = np.zeros(len(weights))
    for rows in slice_rows(len(table[0]), max(weights.shape)):
        residuals = weights @ shift.apply(table, rows).T
        totals += np.vecdot(residuals, residuals)
    return require_finite(totals / len(table[0]))
