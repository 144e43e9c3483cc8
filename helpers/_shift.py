"""A change of origin that keeps large offsets, such as timestamps, from costing digits.

If the first column of A is constant, subtracting the first row from the other columns and from y
changes only the intercept. That subtraction is exact precisely when the offset is large.
"""

import numpy as np

# The matrix [A y] as groups of columns, which are never joined in full.
Table = list[np.ndarray]

EPS = np.finfo(float).eps
MAX_OFFSET_RATIO = 1e9  # with no intercept, offset / deviation beyond this leaves under six digits
MAX_SAFE_MAGNITUDE = 2.0**48  # beyond this, a difference of 1 is as small as rounding error


class Shift:
    """The first row of a training table as the origin, or no shift if there is no intercept."""

    def __init__(self, table: Table, *held_out: Table) -> None:
        first_row = np.concatenate([columns[0] for columns in table])
        is_constant = all((other[0][:, 0] == first_row[0]).all() for other in (table, *held_out))
        self.constant = first_row[0] if is_constant else 0.0
        self.offsets = np.zeros_like(first_row)
        if self.constant:
            self.offsets[1:] = first_row[1:]
        if not self.constant or np.abs(first_row).max() > MAX_SAFE_MAGNITUDE:
            for columns in table:
                self.require_resolvable_variation(columns)

    def require_resolvable_variation(self, columns: np.ndarray) -> None:
        """Refuse a column whose variation would be lost in the rounding error of its offset."""
        candidates = columns[:, np.abs(columns[-1] - columns[0]) < 1e-6 * np.abs(columns[0])]
        offsets = candidates[0]
        variation = ((candidates - offsets) / offsets).std(axis=0)
        if self.constant:
            is_lost = (variation < 4 * EPS) & (np.abs(offsets) > MAX_SAFE_MAGNITUDE)
            remedy = "subtract the offset before converting to floats, or drop the column"
        else:
            is_lost = variation < 1 / MAX_OFFSET_RATIO
            remedy = "subtract the offset, or make the first column of A all ones"
        lost_offsets = offsets[is_lost & (variation > 0)]
        if lost_offsets.size:
            raise ValueError(
                f"a feature or target varies too little around {lost_offsets[0]:g} "
                f"for an accurate fit; {remedy}"
            )

    def apply(self, table: Table, rows: slice) -> np.ndarray:
        """Return these rows of the shifted table, as one new matrix."""
        block = np.concatenate([columns[rows] for columns in table], axis=1)
        block -= self.offsets
        return block

    def undo(self, R: np.ndarray) -> np.ndarray:
        """Return the factor (or stack of factors) of the unshifted table. Only row 0 differs."""
        R = R.copy()
        if self.constant:
            R[..., 0, :] += R[..., 0, :1] / self.constant * self.offsets
        return R

    def convert_weights(self, thetas: np.ndarray, R: np.ndarray) -> np.ndarray:
        """For each fitted θ, return the w for which (shifted table) @ w gives the residuals."""
        weights = np.column_stack([thetas, np.full(len(thetas), -1)])
        if self.constant:  # row 0 of R says that the training residuals sum to 0
            weights[:, 0] = -np.vecdot(weights[:, 1:], R[..., 0, 1:]) / R[..., 0, 0]
        return weights

    def estimate_rounding_errors(self, R: np.ndarray, row_count: int) -> np.ndarray:
        """Bound the rounding error in each column of A: from the QR, and in the data as given."""
        growth = 4 * max(min(row_count, R.shape[1]), np.sqrt(row_count))
        from_qr = growth * np.hypot.reduce(R, axis=0, initial=0)  # hypot cannot overflow
        errors = EPS * (from_qr + 2 * np.sqrt(row_count) * np.abs(self.offsets))
        if self.constant:  # it is exact, which also makes it the first pivot
            errors[0] = EPS * abs(R[0, 0]) / 4
        return np.where(errors > 0, errors, 1)[:-1]
