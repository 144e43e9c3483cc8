"""Checks for notebook 4."""

import functools
from collections.abc import Callable
from typing import Any

import helpers
import numpy as np
from coursework import Task
from numpy.random import Generator

from .shared import draw_decisions, draw_design_matrix, draw_numbers

A = [[1.0, 2.0], [1.0, -1.0], [1.0, 4.0]]
Y = [3.0, 1.0, 2.0]
VALIDATION = [[1.0, 0.0], [1.0, 3.0], [1.0, 1.0], [1.0, 5.0]], [1.0, 4.0, 0.0, 2.0]
INTERCEPT = "θ₀ is penalised, but the intercept must be left out of the penalty."
PENALTY = "the penalty is counted as error. Fit with λ, but measure with λ = 0."
NO_HALF = "you divide by m, but the cost divides by 2m."
CURVES = ["the training errors", "the validation errors"]


@functools.cache
def load_polynomial(degree: int) -> Any:
    """Return the bundled training and validation rows, as the notebook prepares them."""
    train, validation, _ = helpers.load_curve()
    powers = [helpers.poly_features(part["x"], degree) for part in (train, validation)]
    A, A_val = (helpers.design_matrix(helpers.standardise(X, powers[0])) for X in powers)
    return A, train["y"].to_numpy(), A_val, validation["y"].to_numpy()


def draw_problem(rng: Generator, row_count: int, column_count: int) -> Any:
    return draw_design_matrix(rng, row_count, column_count), draw_numbers(rng, row_count)


def draw_two_sets(rng: Generator, row_count: int, column_count: int) -> Any:
    training = draw_problem(rng, row_count, column_count)
    return *training, *draw_problem(rng, row_count + 2, column_count)


def draw_penalty(rng: Generator) -> float:
    return round(rng.uniform(0.2, 5), 1)


def measure_fit(theta: np.ndarray, A: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """All minimisers make the same predictions, and with a penalty there is only one."""
    return np.append(A @ theta, theta[1:] * lam**0.5)


def measure_curves(errors: Any, A: np.ndarray, *rest: Any) -> tuple[np.ndarray, np.ndarray]:
    """Leave out the validation errors that depend on which of many exact fits was chosen."""
    return errors[0], errors[1][0 if rest[-1] else A.shape[1] - 1 :]


def explain_singularity(row_count: int, weight_count: int, lam: float) -> str:
    if lam or row_count >= weight_count:
        return ""
    subject = "one row is" if row_count == 1 else f"{row_count} rows are"
    return (
        f"Here {subject} fitted with {weight_count} weights and λ = 0. Many θ fit, so AᵀA is "
        "singular: `solve` and `inv` fail, `least_squares` copes."
    )


def prepend_zeros(A: np.ndarray) -> np.ndarray:
    """With a column of zeros in its position, the intercept is penalised."""
    return np.column_stack([np.zeros(len(A)), A])


def tabulate_by_size(compute_errors: Callable[..., Any], A: np.ndarray, y: np.ndarray) -> Any:
    """Return both curves, from `compute_errors(A[:i], y[:i])` at each size i."""
    errors = [np.ravel(compute_errors(A[:i], y[:i])) for i in range(1, len(y) + 1)]
    return tuple(np.transpose(errors))


def define_tasks(reference: Any) -> dict[str, Task]:
    return define_ridge_tasks(reference) | define_curve_tasks(reference)


def define_ridge_tasks(reference: Any) -> dict[str, Task]:
    def penalise_intercept(A: Any, y: Any, theta: Any, lam: float) -> Any:
        cost, gradient = reference.ridge_cost(prepend_zeros(A), y, np.append(0, theta), lam)
        return cost, gradient[1:]

    def scale_penalty(in_cost: float, in_gradient: float, *case: Any) -> Any:
        *problem, lam = case
        cost = reference.ridge_cost(*problem, lam * in_cost)[0]
        return cost, reference.ridge_cost(*problem, lam * in_gradient)[1]

    return {
        "ridge_cost": Task(
            examples=[
                (A[:1], Y[:1], [1.0, 2.0], 0.0),
                (A[:2], Y[:2], [1.0, 2.0], 1.0),
                (A, Y, [-2.0, 0.5], 3.0),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                *draw_problem(rng, row_count, column_count),
                draw_numbers(rng, column_count + 1),
                draw_penalty(rng),
            ),
            load_inputs=lambda: [(*load_polynomial(8)[:2], np.arange(9), lam) for lam in (0, 100)],
            parts=["the cost", "the gradient"],
            library_functions=[helpers.ridge_cost],
            mistakes={
                INTERCEPT: penalise_intercept,
                "the penalty squares the sum of the weights, but should sum their squares.": (
                    lambda A, y, w, lam: (
                        reference.ridge_cost(A, y, w, 0)[0] + lam * w[1:].sum() ** 2 / (2 * len(y)),
                        reference.ridge_cost(A, y, w, lam)[1],
                    )
                ),
                NO_HALF: lambda *case: (
                    2 * reference.ridge_cost(*case)[0],
                    reference.ridge_cost(*case)[1],
                ),
                "both results are doubled: you divide by m, but the cost divides by 2m.": (
                    lambda *case: tuple(2 * part for part in reference.ridge_cost(*case))
                ),
                "the cost is right, but the gradient lacks its penalty term.": (
                    lambda *case: scale_penalty(1, 0, *case)
                ),
                "the cost's penalty is 2m times too large. Divide it by 2m, like the errors.": (
                    lambda A, *rest: scale_penalty(2 * len(A), 1, A, *rest)
                ),
                "the penalty is 2m times too large in both results. It is λ/(2m) · Σθ².": (
                    lambda A, *rest: scale_penalty(2 * len(A), 2 * len(A), A, *rest)
                ),
                "the gradient penalises θ₀, though the cost rightly does not.": (
                    lambda *case: (reference.ridge_cost(*case)[0], penalise_intercept(*case)[1])
                ),
                "the gradient's penalty is not divided by m.": lambda A, *rest: scale_penalty(
                    1, len(A), A, *rest
                ),
                "the penalty is multiplied by m. `lam / 2 * m` needs brackets: `lam / (2 * m)`.": (
                    lambda A, *rest: scale_penalty(len(A) ** 2, 1, A, *rest)
                ),
            },
        ),
        "fit_ridge": Task(
            examples=[
                (A[:2], Y[:2], 0.0),
                (A[:2], Y[:2], 4.0),
                (A[:1], Y[:1], 2.0),
                (A[:1], Y[:1], 0.0),
                (A, Y, 0.5),
            ],
            generate_inputs=lambda rng, *shape: (
                *draw_problem(rng, *shape),
                draw_penalty(rng),
            ),
            load_inputs=lambda: [(*load_polynomial(8)[:2], lam) for lam in (100, 1, 0.001, 0)],
            library_functions=[helpers.fit_ridge],
            measure=measure_fit,
            remark=lambda A, y, lam: explain_singularity(len(A), A.shape[1], lam),
            mistakes={
                INTERCEPT: lambda A, y, lam: reference.fit_ridge(prepend_zeros(A), y, lam)[1:],
                "the penalty acts as λ². An extra row gets squared, so it should hold √λ.": (
                    lambda A, y, lam: reference.fit_ridge(A, y, lam**2)
                ),
                "the penalty acts as 2m·λ. The cost's 1/(2m) covers both terms, so it cancels.": (
                    lambda A, y, lam: reference.fit_ridge(A, y, 2 * len(y) * lam)
                ),
                "the penalty acts as λ/m. The cost's 1/(2m) covers both terms, so it cancels.": (
                    lambda A, y, lam: reference.fit_ridge(A, y, lam / len(y))
                ),
            },
        ),
        "poly_features": Task(
            examples=[([3.0], 2), ([2.0, -1.0], 1), ([0.0, 0.5, -2.0], 3)],
            generate_inputs=lambda rng, row_count, degree: (
                draw_numbers(rng, row_count),
                degree,
            ),
            load_inputs=lambda: [(np.linspace(46, 230, 300), 8)],
            library_functions=[helpers.poly_features],
            mistakes={
                "the powers start at 0, but should run from 1 to the degree.": (
                    lambda x, degree: np.vander(x, degree, increasing=True)
                ),
                "the powers start at 0, which adds a column of ones. Start at 1.": (
                    lambda x, degree: np.vander(x, degree + 1, increasing=True)
                ),
                "the highest power is missing: range(1, degree) stops one short.": (
                    lambda x, degree: reference.poly_features(x, degree)[:, :-1]
                ),
                "each power has a row, but should have a column.": lambda x, degree: (
                    reference.poly_features(x, degree).T
                ),
            },
        ),
    }


def define_curve_tasks(reference: Any) -> dict[str, Task]:
    def compute_penalised_errors(A: Any, y: Any, A_val: Any, y_val: Any, lam: float) -> Any:
        theta = reference.fit_ridge(A, y, lam)
        return [reference.ridge_cost(*rows, theta, lam)[0] for rows in ((A, y), (A_val, y_val))]

    sweeps = [helpers.learning_curve, helpers.validation_curve]
    return {
        "learning_curve": Task(
            examples=[
                (A[:2], Y[:2], *VALIDATION, 1.0),
                (A, Y, *VALIDATION, 3.0),
                (A, Y, *VALIDATION, 0.0),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                *draw_two_sets(rng, min(row_count, 5), column_count),
                draw_penalty(rng),
            ),
            load_inputs=lambda: [(*load_polynomial(1), 0), (*load_polynomial(8), 1)],
            parts=CURVES,
            library_functions=sweeps,
            measure=measure_curves,
            remark=lambda A, *rest: explain_singularity(1, A.shape[1], rest[-1]),
            mistakes={
                PENALTY: lambda A, y, B, z, lam: tabulate_by_size(
                    lambda A, y: compute_penalised_errors(A, y, B, z, lam), A, y
                ),
                "validation is measured on only i rows, but should use the whole validation set.": (
                    lambda A, y, B, z, lam: tabulate_by_size(
                        lambda A, y: reference.validation_curve(
                            A, y, B[: len(y)], z[: len(y)], [lam]
                        ),
                        A,
                        y,
                    )
                ),
                "the training error covers all m rows, but should cover only the i fitted ones.": (
                    lambda A, y, B, z, lam: (
                        reference.learning_curve(A, y, A, y, lam)[1],
                        reference.learning_curve(A, y, B, z, lam)[1],
                    )
                ),
                NO_HALF: lambda *case: tuple(2 * part for part in reference.learning_curve(*case)),
                "every model is fitted with λ = 0. Fit with the given λ, and measure without it.": (
                    lambda *case: reference.learning_curve(*case[:-1], 0)
                ),
            },
        ),
        "validation_curve": Task(
            examples=[
                (A[:2], Y[:2], *VALIDATION, [1.0]),
                (A, Y, *VALIDATION, [0.0, 0.5, 3.0]),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                *draw_two_sets(rng, row_count, column_count),
                [draw_penalty(rng) for _ in range(1 + column_count % 4)],
            ),
            load_inputs=lambda: [(*load_polynomial(8), [0, 0.001, 0.03, 1, 10])],
            parts=CURVES,
            library_functions=sweeps,
            mistakes={
                PENALTY: lambda A, y, B, z, lams: tuple(
                    np.transpose([compute_penalised_errors(A, y, B, z, lam) for lam in lams])
                ),
                NO_HALF: lambda *case: tuple(
                    2 * part for part in reference.validation_curve(*case)
                ),
                "the training error includes the penalty. Measure it with λ = 0 too.": (
                    lambda A, y, B, z, lams: (
                        [compute_penalised_errors(A, y, B, z, lam)[0] for lam in lams],
                        reference.validation_curve(A, y, B, z, lams)[1],
                    )
                ),
                "the validation error comes from a second fit, to the validation rows.": (
                    lambda A, y, B, z, lams: (
                        reference.validation_curve(A, y, B, z, lams)[0],
                        reference.validation_curve(B, z, B, z, lams)[0],
                    )
                ),
            },
        ),
        "precision_recall": Task(
            examples=[
                ([1, 1], [1, 0]),
                ([1, 0, 0, 1, 0], [1, 1, 1, 0, 0]),
                ([0, 0], [1, 0]),
                ([1, 0], [0, 0]),
            ],
            generate_inputs=draw_decisions,
            load_inputs=lambda: [(np.arange(20_000) % 70 == 0, np.arange(20_000) < 100)],
            parts=["the precision", "the recall"],
            library_functions=[helpers.precision_recall],
            mistakes={
                "precision and recall are swapped. Precision divides by the predicted positives.": (
                    lambda t_hat, t: reference.precision_recall(t, t_hat)
                ),
                "with no positives you divide 0 by 0. The task counts that as 0.": (
                    lambda t_hat, t: (t_hat @ t / t_hat.sum(), t_hat @ t / t.sum())
                ),
            },
        ),
    }
