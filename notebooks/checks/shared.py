"""Inputs and messages that several notebooks use. Numbers are short enough to read in a result."""

import numpy as np
from numpy.random import Generator

DECISIONS = [
    ([1], [0]),
    ([0, 1], [1, 1]),
    ([1, 0], [1, 0]),
    ([1, 1, 0, 0, 1], [0, 0, 1, 0, 1]),
]
SUM_FOR_MEAN = "this is the sum over the rows, but the task asks for their mean."
ACCURACY = "this is the share of right answers, not of wrong ones."
CANCELLING = "without the absolute value, mistakes of the two kinds cancel."
NOT_HALVED = "you divide by twice the number of rows, but this mean is not halved."
BROADCAST = (
    "an (n, 1) column met an (n,) vector, and numpy broadcast them to an n×n table of all pairs. "
    "Give both the same shape."
)


def draw_numbers(rng: Generator, *shape: int) -> np.ndarray:
    return rng.uniform(-3, 3, shape).round(2)


def draw_probabilities(rng: Generator, count: int) -> np.ndarray:
    return rng.uniform(0.05, 0.95, count).round(3)


def draw_labels(rng: Generator, row_count: int) -> np.ndarray:
    return rng.integers(0, 2, row_count)


def draw_design_matrix(rng: Generator, row_count: int, column_count: int) -> np.ndarray:
    """Return a column of ones, and `column_count` more."""
    return np.column_stack([np.ones(row_count), draw_numbers(rng, row_count, column_count)])


def draw_decisions(rng: Generator, row_count: int, column_count: int) -> list[np.ndarray]:
    return [draw_labels(rng, row_count + column_count) for _ in range(2)]
