"""The solver beneath every least-squares fit.

A QR factorisation reduces the table [A y], however tall, to a small triangular factor R with the
same sums of squares: ‖Aθ − y‖ = ‖R·(θ, −1)‖ for every θ. All fits then work on R.
"""

import numpy as np
from scipy.linalg import lapack

from helpers._minimum_norm import solve_minimum_norm
from helpers._shift import EPS, Shift, Table
from helpers._threads import use_one_pool

BLOCK_SIZE = 30_000  # numbers handled at a time, so that they stay in the cache
MIN_RECIPROCAL_CONDITION = 1e-5  # a Gram matrix that is this well conditioned gives 11 digits
MIN_GRAM_DIAGONAL = 1e-250  # below this, squares may have underflowed
MIN_RELATIVE_PIVOT = 1e-4  # a smaller diagonal entry of R calls for the rank-revealing solver


@use_one_pool
def solve_ridge(A: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Return the θ of minimum norm that minimises ‖Aθ − y‖² + λ‖θ[1:]‖²."""
    table = [A, y[:, np.newaxis]]
    shift = Shift(table)
    return solve_penalties(factorise(table, shift), np.array([lam]), shift, len(y))[0]


def slice_rows(row_count: int, width: int, min_rows: int = 256) -> list[slice]:
    step = max(BLOCK_SIZE // width, min_rows)
    return [slice(start, start + step) for start in range(0, row_count, step)]


def factorise(table: Table, shift: Shift) -> np.ndarray:
    """Return R for the shifted table. For a wide table, only the first column is triangular."""
    row_count, width = len(table[0]), len(shift.offsets)
    if row_count < width - 1:
        return reflect_first_column(shift.apply(table, slice(None)))
    blocks = slice_rows(row_count, width)
    if len(blocks) > 1 and (cholesky_factor := factorise_gram(table, shift, blocks)) is not None:
        return cholesky_factor
    R = np.zeros((width, width))
    for rows in blocks:
        R = append_rows(R, shift.apply(table, rows))
    return R


@np.errstate(over="ignore", invalid="ignore")
def factorise_gram(table: Table, shift: Shift, blocks: list[slice]) -> np.ndarray | None:
    """Return R as the Cholesky factor of the Gram matrix, unless that would cost digits.

    This takes half the arithmetic of QR, but squares the condition number.
    """
    gram = np.zeros((len(shift.offsets), len(shift.offsets)))
    for rows in blocks:
        block = shift.apply(table, rows)
        gram += block.T @ block
    if not np.isfinite(gram).all():
        return None
    # The shift turns a constant column into zeros, and so into a zero row and column of R.
    is_zero = gram.diagonal() < MIN_GRAM_DIAGONAL
    if is_zero.any() and any(shift.apply(table, rows)[:, is_zero].any() for rows in blocks):
        return None
    norms = np.sqrt(np.where(is_zero, 1, gram.diagonal()))
    normalised = gram / np.outer(norms, norms) + np.diag(is_zero)
    try:  # succeeds if and only if every eigenvalue is above the threshold
        np.linalg.cholesky(normalised - MIN_RECIPROCAL_CONDITION * np.eye(len(gram)))
    except np.linalg.LinAlgError:
        return None
    return np.linalg.cholesky(normalised).T * np.where(is_zero, 0, norms)


def append_rows(R: np.ndarray, rows: np.ndarray, is_triangular: bool = False) -> np.ndarray:
    """Return the factor of R's table with `rows` appended."""
    panel_width = min(len(R), 8 + len(R) // 32)
    return lapack.dtpqrt(len(rows) if is_triangular else 0, panel_width, R, rows)[0]


def reflect_first_column(matrix: np.ndarray) -> np.ndarray:
    """Zero the first column below row 0, in place, with one Householder reflection."""
    pivot, tail, tau = lapack.dlarfg(len(matrix), matrix[0, 0], matrix[1:, 0])
    reflector = np.append(1, tail)
    projection = tau * (reflector @ matrix)
    for row, factor in zip(matrix, reflector, strict=True):
        row -= factor * projection
    matrix[0, 0], matrix[1:, 0] = pivot, 0
    return matrix


@np.errstate(over="ignore", invalid="ignore")
def solve_penalties(
    R: np.ndarray, lams: np.ndarray, shift: Shift, row_count: int | np.ndarray
) -> np.ndarray:
    """Return a row θ for each λ. R and `row_count` are shared, or are given for each λ."""
    factors = np.broadcast_to(R, (len(lams), *R.shape[-2:]))
    if R.shape[-2] < R.shape[-1]:
        thetas = solve_wide(R, lams, shift)
    else:
        thetas = solve_triangular(factors, lams, shift)
    for index in np.flatnonzero(~np.isfinite(thetas).all(axis=1)):
        size = np.broadcast_to(row_count, len(lams))[index]
        thetas[index] = solve_ill_conditioned(factors[index], lams[index], shift, size)
    return require_finite(thetas)


def solve_triangular(factors: np.ndarray, lams: np.ndarray, shift: Shift) -> np.ndarray:
    """Solve by back-substitution. An ill-conditioned problem gets a row of NaN."""
    width = factors.shape[-1]
    slopes = np.arange(1, width - 1)
    penalised = np.zeros(factors.shape)
    penalised[:, slopes, slopes] = np.sqrt(lams)[:, np.newaxis]  # the penalty is a row per slope
    for index, R in enumerate(factors):
        penalised[index] = append_rows(penalised[index], R, True) if lams[index] else R
    is_solvable = find_large_pivots(penalised, shift).all(axis=1)
    unshifted = shift.undo(penalised)
    thetas = np.full((len(lams), width - 1), np.nan)
    for index in np.flatnonzero(is_solvable).tolist():
        thetas[index] = lapack.dtrtrs(unshifted[index, :-1, :-1], unshifted[index, :-1, -1])[0]
    return thetas


def find_large_pivots(R: np.ndarray, shift: Shift) -> np.ndarray:
    """Mark each column of A that is clearly independent of the earlier ones. R may be a stack."""
    magnitudes = np.abs(R[..., :-1, :-1])
    offset_errors = 1000 * EPS * np.abs(shift.undo(R[..., :1, :])[..., 0, :-1])
    thresholds = MIN_RELATIVE_PIVOT * magnitudes.max(axis=-2) + offset_errors
    return magnitudes.diagonal(0, -2, -1) > thresholds


def solve_wide(R: np.ndarray, lams: np.ndarray, shift: Shift) -> np.ndarray:
    """Solve for θ as a combination of the rows. An ill-conditioned problem gets a row of NaN."""
    thetas = np.full((len(lams), R.shape[1] - 1), np.nan)
    if not lams.all():
        unshifted = shift.undo(R)
        thetas[lams == 0] = solve_dual(unshifted[:, :-1], unshifted[:, -1], np.zeros(1))
    if lams.any() and R[0, 0] and len(R) > 1:
        slopes = solve_dual(R[1:, 1:-1], R[1:, -1], lams[lams > 0])
        thetas[lams > 0] = prepend_intercepts(slopes, shift.undo(R[:1])[0])
    return thetas


def solve_dual(A: np.ndarray, y: np.ndarray, lams: np.ndarray) -> np.ndarray:
    """Return Aᵀ(AAᵀ + λI)⁻¹y for each λ, at a cost that is linear in the number of columns."""
    gram = A @ A.T
    coefficients = np.full((len(lams), len(A)), np.nan)
    for index, lam in enumerate(lams):
        penalised = gram + lam * np.eye(len(A))
        norm = np.linalg.norm(penalised, 1)
        factor, solution, failure = lapack.dposv(penalised.T, y, overwrite_a=True)
        if failure or not MIN_GRAM_DIAGONAL < norm < np.inf:
            continue
        if lapack.dpocon(factor, norm)[0] > MIN_RECIPROCAL_CONDITION:
            coefficients[index] = solution
    return coefficients @ A


def solve_ill_conditioned(R: np.ndarray, lam: float, shift: Shift, row_count: int) -> np.ndarray:
    errors = shift.estimate_rounding_errors(R, row_count)
    R = shift.undo(R)
    if not lam:
        return solve_minimum_norm(R[:, :-1], R[:, -1], errors)
    if not R[0, 0]:  # the first column is all zeros
        return np.append(0, solve_minimum_norm(R[:, 1:-1], R[:, -1], errors[1:], lam))
    slopes = solve_minimum_norm(R[1:, 1:-1], R[1:, -1], errors[1:], lam)
    return prepend_intercepts(slopes[np.newaxis], R[0])[0]


def prepend_intercepts(slopes: np.ndarray, first_row: np.ndarray) -> np.ndarray:
    """The intercept has no penalty and occurs only in R's first row, so it fits that exactly."""
    intercepts = (first_row[-1] - slopes @ first_row[1:-1]) / first_row[0]
    return np.column_stack([intercepts, slopes])


def require_finite(results: np.ndarray) -> np.ndarray:
    if not np.isfinite(results).all():
        raise ValueError("the fit overflows the range of a float; rescale the features or targets")
    return results
