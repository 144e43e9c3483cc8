"""Checks for notebook 3."""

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
    SUM_FOR_MEAN,
    draw_decisions,
    draw_design_matrix,
    draw_labels,
    draw_numbers,
)

LINE = [[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]]
PLANE = [[1.0, 0.0, 2.0], [1.0, 1.0, -1.0], [1.0, 3.0, 0.5], [1.0, -2.0, 1.0]]


@functools.cache
def load_points() -> Any:
    train = helpers.load_red_blue()[0].to_numpy()
    return helpers.design_matrix(train[:, :2]), train[:, 2]


def draw_system(rng: Generator, row_count: int, column_count: int) -> Any:
    return draw_design_matrix(rng, row_count + column_count + 2, column_count), draw_labels(
        rng, row_count + column_count + 2
    )


def score_points(points: np.ndarray, beta: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return the points' scores, and whether the points differ."""
    return beta[0] + points @ beta[1:], bool((points[0] != points[1]).any())


def define_tasks(reference: Any) -> dict[str, Task]:
    return {
        "add_ones": Task(
            examples=[([[2.0, 7.0]],), ([[2.0, 7.0], [3.0, 0.5], [5.0, 4.0]],)],
            generate_inputs=lambda rng, row_count, column_count: [
                draw_numbers(rng, row_count, column_count)
            ],
            load_inputs=lambda: [[load_points()[0][:, 1:]]],
            library_functions=[helpers.add_ones, helpers.design_matrix],
            mistakes={
                "the column of ones belongs first, not last.": lambda X: np.roll(
                    reference.add_ones(X), -1, 1
                ),
                "the ones are added as a row, but each point needs its own 1.": (
                    lambda X: reference.add_ones(X.T).T
                ),
                "the first coordinate is overwritten. The ones are an extra column.": (
                    lambda X: reference.add_ones(X[:, 1:])
                ),
            },
        ),
        "normal_equations": Task(
            examples=[
                ([[1.0], [1.0]], [0, 1]),
                (LINE[1:], [1, 0]),
                (LINE, [0, 1, 1]),
                (PLANE, [0, 1, 1, 0]),
            ],
            generate_inputs=draw_system,
            load_inputs=lambda: [load_points()],
            library_functions=[helpers.normal_equations, helpers.least_squares, helpers.fit_ridge],
            mistakes={
                "this is the right-hand side, Aᵀy. The system still has to be solved.": (
                    lambda A, y: A.T @ y
                ),
                "`** -1` and `1 /` invert each entry, not the matrix. Use np.linalg.solve.": (
                    lambda A, y: (1 / (A.T @ A)) @ (A.T @ y)
                ),
                "Aᵀy is multiplied by AᵀA, not by its inverse. Use np.linalg.solve.": (
                    lambda A, y: A.T @ A @ A.T @ y
                ),
                "`*` multiplies entry by entry. The matrix product is `@`.": (
                    lambda A, y: np.linalg.inv(A.T @ A) * (A.T @ y)
                ),
            },
        ),
        "rss": Task(
            examples=[
                (LINE[:2], [0, 1], [0.5, 1.0]),
                (LINE[:2], [0, 1], [0.0, 1.0]),
                (PLANE, [0, 1, 1, 0], [1.0, 0.5, -1.0]),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                *draw_system(rng, row_count, column_count),
                draw_numbers(rng, column_count + 1),
            ),
            load_inputs=lambda: [(*load_points(), [0.5, 0.1, -0.15])],
            library_functions=[helpers.rss],
            mistakes={
                "this is the mean of the squares, but the RSS is their sum.": (
                    lambda A, y, beta: reference.rss(A, y, beta) / len(y)
                ),
                "this is the length of the residual vector. The RSS is its square.": (
                    lambda A, y, beta: reference.rss(A, y, beta) ** 0.5
                ),
                BROADCAST: lambda A, y, beta: np.sum((y[:, None] - A @ beta) ** 2),
                "the sum is squared. Square each residual first.": lambda A, y, beta: (
                    np.sum(y - A @ beta) ** 2
                ),
                "this is half the RSS.": lambda A, y, beta: reference.rss(A, y, beta) / 2,
            },
        ),
        "line_points": Task(
            examples=[
                ([0.0, 1.0, 1.0],),
                ([1.5, 0.0, 2.0],),
                ([-1.5, 4.0, 0.0],),
                ([0.5, 1.0, -2.0],),
            ],
            generate_inputs=lambda rng, row_count, column_count: [draw_numbers(rng, 3) + 0.005],
            load_inputs=lambda: [[helpers.normal_equations(*load_points())]],
            library_functions=[helpers.line_points],
            measure=score_points,
            remark=lambda beta: "" if beta[2] else "This line is vertical, so x2 is free.",
            mistakes={
                "at your points the score is 0, but the decision boundary is where it is ½.": (
                    lambda beta: reference.line_points(beta + np.array([0.5, 0, 0]))
                ),
                "your two points are the same point.": lambda beta: reference.line_points(beta)[
                    [0, 0]
                ],
            },
        ),
        "classify": Task(
            examples=[
                ([0.2, 0.9],),
                ([0.5],),
                ([-0.7, 0.49, 1.8],),
                ([0.1, 0.3, 0.6], 0.3),
                ([0.4999, 0.5001],),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                draw_numbers(rng, 2 * row_count),
                draw_numbers(rng, 1)[0],
            ),
            load_inputs=lambda: [[load_points()[0] @ [0.5, 0.1, -0.15]]],
            library_functions=[helpers.classify],
            mistakes={
                "you use > where the task has ≥, so a score exactly at the threshold gets 0.": (
                    lambda scores, threshold=0.5: scores > threshold
                ),
                "the labels are the wrong way round. High scores mean 1.": (
                    lambda scores, threshold=0.5: scores < threshold
                ),
                "the threshold is fixed at 0.5. Use the argument.": lambda scores, threshold=0.5: (
                    scores >= 0.5
                ),
            },
        ),
        "error_rate": Task(
            examples=DECISIONS,
            generate_inputs=draw_decisions,
            load_inputs=lambda: [(load_points()[1], load_points()[0][:, 1] > 0)],
            library_functions=[helpers.error_rate, helpers.detection_error_loss],
            mistakes={
                SUM_FOR_MEAN: lambda z, z_hat: np.sum(z != z_hat),
                CANCELLING: (lambda z, z_hat: np.mean(z - z_hat)),
                ACCURACY: lambda z, z_hat: np.mean(z == z_hat),
                "the absolute value comes after the sum, so mistakes of the two kinds cancel.": (
                    lambda z, z_hat: abs(np.mean(z - z_hat))
                ),
            },
        ),
    }
