"""Least squares in exact fractions: the oracle for the floating-point solvers."""

from fractions import Fraction

import numpy as np

convert_to_fractions = np.vectorize(Fraction, otypes=[object])


def reduce_rows(matrix):
    """Return the non-zero rows of the reduced row echelon form."""
    rows, rank = matrix.copy(), 0
    for column in range(rows.shape[1]):
        pivot = next((index for index in range(rank, len(rows)) if rows[index, column]), None)
        if pivot is not None:
            rows[[rank, pivot]] = rows[[pivot, rank]]
            rows[rank] /= rows[rank, column]
            for index in set(range(len(rows))) - {rank}:
                rows[index] -= rows[index, column] * rows[rank]
            rank += 1
    return rows[:rank]


def solve_exactly(A, y, lam=0):
    """Return the ridge minimiser of minimum norm: the one in the Gram matrix's row space."""
    table = convert_to_fractions(np.column_stack([A, y]).astype(float))
    denominator = max(value.denominator for value in table.flat)  # each is a power of two
    integers = np.frompyfunc(int, 1, 1)(table * denominator)  # they multiply faster than fractions
    system = (integers[:, :-1].T @ integers) * Fraction(1, denominator**2)  # [AᵀA Aᵀy]
    for index in range(1, len(system)):
        system[index, index] += Fraction(lam)
    reduced = reduce_rows(system)
    basis = reduced[:, :-1]
    coefficients = reduce_rows(np.column_stack([basis @ basis.T, reduced[:, -1]]))[:, -1]
    return basis.T @ coefficients


def compute_exact_mse(A, y, theta):
    A, y, theta = map(convert_to_fractions, (A, y, theta))
    return float(np.mean((A @ theta - y) ** 2))


def count_correct_digits(actual, expected):
    """Return the number of correct digits in the least accurate entry."""
    expected = np.asarray(expected, float)
    return -np.log10(max(np.max(np.abs(actual - expected) / np.abs(expected)), 1e-16))
