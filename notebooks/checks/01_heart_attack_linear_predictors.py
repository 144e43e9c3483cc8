"""Checks for notebook 1."""

import functools
from typing import Any

import helpers
import numpy as np
from coursework import Task
from numpy.random import Generator

from .shared import (
    ACCURACY,
    BROADCAST,
    CANCELLING,
    DECISIONS,
    NOT_HALVED,
    SUM_FOR_MEAN,
    draw_decisions,
    draw_design_matrix,
    draw_labels,
    draw_numbers,
    draw_probabilities,
)

X = [[2.0, 7.0], [3.0, 1.0], [5.0, 4.0], [8.0, 6.0], [9.0, 0.0]]
T = [0, 1, 1, 0, 1]


@functools.cache
def load_patients() -> Any:
    table = helpers.load_heart().to_numpy()
    return helpers.fill_gaps(table, table)[:, :-1], table[:, -1]


def load_split() -> Any:
    X, t = load_patients()
    return helpers.split_train_test(X, t, 0.7)


def draw_split(rng: Generator, row_count: int, column_count: int) -> Any:
    """Eighths are exact in floating point, so a half is a half however it is worked out."""
    return (
        draw_numbers(rng, row_count + 3, column_count),
        draw_labels(rng, row_count + 3),
        rng.integers(1, 7) / 8,
    )


def draw_two_sets(rng: Generator, row_count: int, column_count: int) -> Any:
    enough = row_count + column_count + 2
    train = draw_numbers(rng, enough, column_count), draw_labels(rng, enough)
    return (
        *train,
        draw_numbers(rng, row_count, column_count),
        draw_labels(rng, row_count),
    )


def define_tasks(reference: Any) -> dict[str, Task]:
    return {
        "true_negative": Task(
            examples=[
                (0.5, 0.75, 0.2),
                (0.9, 0.6, 0.3),
                (1.0, 0.7, 0.4),
                (0.6, 0.9, 0.0),
            ],
            generate_inputs=lambda rng, *shape: list(draw_probabilities(rng, 3)),
            load_inputs=lambda: [(0.8, 0.85, 0.05)],
            library_functions=[helpers.true_negative, helpers.posterior],
            mistakes={
                "sensitivity and specificity are swapped. Specificity is about the healthy.": (
                    lambda se, sp, prior: reference.true_negative(sp, se, prior)
                ),
                "the prior is P(t = 1), the share of the ill, but you used it for the healthy.": (
                    lambda se, sp, prior: reference.true_negative(se, sp, 1 - prior)
                ),
                "this is P(healthy and cleared). Divide it by the chance of being cleared.": (
                    lambda se, sp, prior: sp * (1 - prior)
                ),
                "an ill person is cleared with probability 1 − sensitivity, not 1 − specificity.": (
                    lambda se, sp, p: sp * (1 - p) / (sp * (1 - p) + (1 - sp) * p)
                ),
            },
        ),
        "split_train_test": Task(
            examples=[
                (X[:3], T[:3], 0.7),
                (X[:4], T[:4], 0.3),
                (X, T, 0.5),
                (X, T, 0.75),
                (X, T, 0.49),
                (X, T, 0.51),
            ],
            generate_inputs=draw_split,
            load_inputs=lambda: [(*load_patients(), 0.7)],
            library_functions=[helpers.split_train_test],
            mistakes={
                "you train on the first rows, but training takes the last ones.": (
                    lambda X, t, ratio: tuple(
                        part[::-1] for part in reference.split_train_test(X[::-1], t[::-1], ratio)
                    )
                ),
                "Python's round (and numpy's) sends 2.5 to 2, but here halves must go up.": (
                    lambda X, t, ratio: reference.split_train_test(
                        X, t, round(ratio * len(t)) / len(t)
                    )
                ),
                "the number of training rows is rounded down, not to the nearest.": (
                    lambda X, t, ratio: reference.split_train_test(
                        X, t, int(ratio * len(t)) / len(t)
                    )
                ),
                "the number of training rows is rounded up, not to the nearest.": (
                    lambda X, t, ratio: reference.split_train_test(
                        X, t, np.ceil(ratio * len(t)) / len(t)
                    )
                ),
                "the test set gets `ratio` of the rows, but the training set should.": (
                    lambda X, t, ratio: reference.split_train_test(
                        X, t, 1 - int(ratio * len(t) + 0.5) / len(t)
                    )
                ),
            },
        ),
        "detection_error_loss": Task(
            examples=DECISIONS,
            generate_inputs=draw_decisions,
            load_inputs=lambda: [(load_patients()[0][:, 11], load_patients()[1])],
            library_functions=[helpers.detection_error_loss, helpers.error_rate],
            mistakes={
                SUM_FOR_MEAN: lambda t_hat, t: np.sum(t_hat != t),
                BROADCAST: lambda t_hat, t: np.mean(t_hat[:, None] != t),
                ACCURACY: (lambda t_hat, t: np.mean(t_hat == t)),
                CANCELLING: lambda t_hat, t: np.mean(t_hat - t),
                "this is a percentage. Give a share of 1.": lambda t_hat, t: (
                    100 * np.mean(t_hat != t)
                ),
            },
        ),
        "cost_loss": Task(
            examples=[
                *DECISIONS,
                ([1, 0, 0], [0, 1, 1], 2, 5),
                ([1, 1, 0], [0, 0, 1], 0.5, 0),
            ],
            generate_inputs=lambda rng, *shape: (
                *draw_decisions(rng, *shape),
                *rng.integers(1, 20, 2).tolist(),
            ),
            load_inputs=lambda: [(load_patients()[0][:, 11], load_patients()[1])],
            library_functions=[helpers.cost_loss],
            mistakes={
                "the cost table is transposed. A false alarm is t = 0 with a prediction of 1.": (
                    lambda t_hat, t, *costs: reference.cost_loss(t, t_hat, *costs)
                ),
                SUM_FOR_MEAN: lambda t_hat, t, *costs: (
                    len(t) * reference.cost_loss(t_hat, t, *costs)
                ),
                "the costs are fixed at 10 and 3. Use the arguments.": (
                    lambda t_hat, t, *costs: reference.cost_loss(t_hat, t)
                ),
            },
        ),
        "design_matrix": Task(
            examples=[(X[:2], 1), (X[:2], 0), (X[:3], 2), (X[:3],)],
            generate_inputs=lambda rng, row_count, column_count: (
                draw_numbers(rng, row_count, column_count),
                int(rng.integers(column_count + 1)),
            ),
            load_inputs=lambda: [(load_patients()[0], 13), (load_patients()[0], None)],
            library_functions=[helpers.design_matrix, helpers.add_ones],
            mistakes={
                "there is no column of ones, so the model has no intercept.": (
                    lambda X, order=None: X[:, :order]
                ),
                "the column of ones belongs first, not last.": (
                    lambda *arguments: np.roll(reference.design_matrix(*arguments), -1, axis=1)
                ),
                "order 0 is treated like no order. Test `order is None`, since 0 is false too.": (
                    lambda X, order=None: reference.design_matrix(X, order or None)
                ),
                "there is one feature too many. Order k keeps the first k.": (
                    lambda X, order=None: reference.design_matrix(
                        X, None if order is None else order + 1
                    )
                ),
            },
        ),
        "linear_combiner": Task(
            examples=[
                ([[1.0, 3.0]], [2.0, -1.0]),
                ([[1.0], [1.0]], [0.4]),
                ([[1, *x] for x in X], [0.5, -1, 2]),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                draw_design_matrix(rng, row_count, column_count),
                draw_numbers(rng, column_count + 1),
            ),
            load_inputs=lambda: [
                (helpers.design_matrix(load_patients()[0], 2), [-0.6, 0.006, 0.001])
            ],
            library_functions=[helpers.linear_combiner],
            mistakes={
                "`*` multiplies entry by entry. The matrix product is `@`.": lambda A, theta: (
                    A * theta
                ),
                "the products are summed down each column, but a score sums along a row.": (
                    lambda A, theta: (A * theta).sum(axis=0)
                ),
                "the intercept θ₀ is left out of the sum.": lambda A, theta: A[:, 1:] @ theta[1:],
            },
        ),
        "mse_loss": Task(
            examples=[
                ([0.5], [1.0]),
                ([0.25, 1.0], [0, 1]),
                ([-0.5, 2.0, 0.75], [0, 1, 1]),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                draw_numbers(rng, row_count),
                draw_numbers(rng, row_count),
            ),
            load_inputs=lambda: [(load_patients()[0][:, 0] / 200, load_patients()[1])],
            library_functions=[helpers.mse_loss],
            mistakes={
                SUM_FOR_MEAN: lambda t_hat, t: np.sum((t_hat - t) ** 2),
                BROADCAST: lambda t_hat, t: np.mean((t_hat[:, None] - t) ** 2),
                "the differences are not squared.": lambda t_hat, t: np.mean(np.abs(t_hat - t)),
                NOT_HALVED: lambda t_hat, t: np.mean((t_hat - t) ** 2) / 2,
                "the mean is squared. Square each difference first.": lambda t_hat, t: (
                    np.mean(t_hat - t) ** 2
                ),
                "this is the square root of the MSE.": lambda t_hat, t: (
                    np.mean((t_hat - t) ** 2) ** 0.5
                ),
            },
        ),
        "mse_vs_order": Task(
            examples=[
                ([[0.0], [1.0], [3.0]], [0.0, 1.0, 1.0], [[2.0], [4.0]], [0.0, 1.0]),
                (X, T, [[1.0, 2.0], [4.0, 4.0]], [1, 0]),
            ],
            generate_inputs=draw_two_sets,
            load_inputs=lambda: [load_split()],
            library_functions=[helpers.mse_vs_order],
            mistakes={
                "order 0, the model with only an intercept, is missing.": (
                    lambda *data: reference.mse_vs_order(*data)[1:]
                ),
                "the highest order is missing: range(d) stops at d − 1.": (
                    lambda *data: reference.mse_vs_order(*data)[:-1]
                ),
                "the loss is measured on the training rows, not the test rows.": (
                    lambda X, t, *test: reference.mse_vs_order(X, t, X, t)
                ),
                "the model is fitted to the test rows. Fit it to the training rows.": (
                    lambda X, t, *test: reference.mse_vs_order(*test, *test)
                ),
            },
        ),
    }
