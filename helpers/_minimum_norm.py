"""Least squares with linearly dependent columns, where many θ fit equally well.

`numpy.linalg.lstsq` determines the rank from the columns as given, and so takes a column in small
units for zero. Here each column is first divided by its rounding error, which makes 1 the threshold
for zero. The norm that is minimised is still that of θ in its own units.
"""

import numpy as np
from scipy.linalg import lapack, lu, qr, qr_delete

MAX_BACKWARD_ERROR = 1e5  # in rounding errors; about eight digits remain


def solve_minimum_norm(
    A: np.ndarray, y: np.ndarray, errors: np.ndarray, lam: float = 0
) -> np.ndarray:
    """Return the θ of minimum norm that minimises ‖Aθ − y‖² + λ‖θ‖².

    `errors` holds the rounding error of each column.
    """
    theta = np.zeros(A.shape[1])
    if not A.size:
        return theta
    Q, R, order = qr(A / errors, mode="economic", pivoting=True, check_finite=False)
    rank = int(np.sum(np.abs(R.diagonal()) > 1))
    if rank == 0:
        return theta
    basis, scales = R[:rank, :rank], errors[order]
    basic_solution = lapack.dtrtrs(basis, y @ Q[:, :rank])[0]

    # Every θ with constraints @ θ = basic_solution is a least-squares solution.
    constraints = np.hstack([np.eye(rank), compute_basis_coefficients(basis, R[:rank, rank:])])
    constraints *= scales
    if lam:  # with a further unknown for each residual, the penalised fit is the minimum norm
        constraints = np.hstack([constraints, np.sqrt(lam) * lapack.dtrtri(basis)[0]])
    # Pivoting leaves L well conditioned, whatever the units of the columns.
    L, U = lu(constraints.T, permute_l=True, check_finite=False)
    solution = L @ np.linalg.solve(L.T @ L, lapack.dtrtrs(U, basic_solution, trans=1)[0])
    theta[order] = solution[: len(theta)]
    return theta


def compute_basis_coefficients(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Write each of `columns` as a combination of the columns of the triangular `basis`."""
    if not columns.size:
        return columns
    coefficients = lapack.dtrtrs(basis, columns)[0]
    # A duplicate column has one non-zero coefficient. Rounding adds small ones, which unequal
    # units would amplify, so refit without them and keep the result if it is as accurate.
    uncertainty = np.linalg.norm(lapack.dtrtri(basis)[0], axis=1)
    is_significant = np.abs(coefficients) > uncertainty[:, np.newaxis]
    for index in np.flatnonzero((~is_significant & (coefficients != 0)).any(axis=0)):
        support, refitted = is_significant[:, index], np.zeros(len(basis))
        if support.any():
            refitted[support] = lapack.dgels(basis[:, support], columns[:, index])[1][
                : sum(support)
            ]
        if np.linalg.norm(basis @ refitted - columns[:, index]) <= 4:
            coefficients[:, index] = refitted
    return coefficients


def solve_nested_minimum_norm(A: np.ndarray, y: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Return in row k the minimum-norm θ for columns 0 to k of the upper-triangular A."""
    scaled, column_count = A / errors, A.shape[1]
    Q, basis, independent = select_independent_columns(scaled)
    dependent = np.setdiff1d(np.arange(column_count), independent)
    is_available = independent[:, np.newaxis] <= np.arange(column_count)  # (rank, orders)
    rotated_y = np.where(is_available, (y @ Q)[:, np.newaxis], 0)
    thetas = np.zeros((column_count, column_count))  # a column for each order
    thetas[independent] = lapack.dtrtrs(basis, rotated_y)[0] / errors[independent, np.newaxis]
    if not dependent.size:
        return thetas.T

    # Each dependent column, minus its combination of earlier ones, is a vector of the null space.
    rotated = np.where(is_available[:, dependent], Q.T @ scaled[:, dependent], 0)
    null_space = np.zeros((column_count, len(dependent)))
    null_space[dependent] = np.eye(len(dependent))
    null_space[independent] = -compute_basis_coefficients(basis, rotated)
    null_space *= errors[dependent] / errors[:, np.newaxis]
    thetas = remove_null_components(
        thetas, null_space, dependent[:, np.newaxis] <= np.arange(column_count)
    )

    # Columns taken in order can form an ill-conditioned basis. Redo any fit that this spoilt.
    backward_errors = np.abs(Q.T @ (A @ thetas) - rotated_y).max(axis=0)
    limits = MAX_BACKWARD_ERROR * (errors @ np.abs(thetas))
    for k in np.flatnonzero(~(backward_errors <= limits)):
        thetas[: k + 1, k] = solve_minimum_norm(A[:, : k + 1], y, errors[: k + 1])
    return thetas.T


def select_independent_columns(R: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Delete each column that depends on earlier ones. Return Q, R and indices of the others."""
    Q, indices = np.eye(len(R)), np.arange(R.shape[1])
    while (rank := count_leading_independent(R)) < min(R.shape):
        Q, R = qr_delete(Q, R, rank, which="col", check_finite=False)
        indices = np.delete(indices, rank)
    return Q[:, :rank], R[:rank, :rank], indices[:rank]


def count_leading_independent(R: np.ndarray) -> int:
    """A column is independent if its pivot exceeds its own error and that of earlier columns."""
    count = np.logical_and.accumulate(np.abs(R.diagonal()) > 1).sum()
    inverse = lapack.dtrtri(R[:count, :count])[0]
    return int(np.logical_and.accumulate(np.linalg.norm(inverse, axis=0) < 1).sum())


def remove_null_components(
    thetas: np.ndarray, null_space: np.ndarray, is_used: np.ndarray
) -> np.ndarray:
    """Make thetas[:, k] orthogonal to the leading null vectors, those marked by is_used[:, k]."""
    # The first j columns of L span the first j null vectors, and are well conditioned.
    permutation, L, _ = lu(null_space, p_indices=True, check_finite=False)
    thetas, null_count = thetas[np.argsort(permutation)], L.shape[1]
    # Eliminate the largest weights exactly first, so that the projection has little cancellation.
    thetas -= L @ np.where(is_used, lapack.dtrtrs(L[:null_count], thetas[:null_count], 1)[0], 0)
    thetas[:null_count][is_used] = 0
    factor = np.linalg.cholesky(L.T @ L).T
    components = np.where(is_used, lapack.dtrtrs(factor, L.T @ thetas, trans=1)[0], 0)
    thetas -= L @ lapack.dtrtrs(factor, components)[0]
    return thetas[permutation]
