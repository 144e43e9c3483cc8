"""Checks for notebook 2. Where a task takes an objective, either one earns its marks."""

import functools
from collections.abc import Callable
from typing import Any

import helpers
import numpy as np
from coursework import Task
from numpy.random import Generator

from .shared import (
    NOT_HALVED,
    SUM_FOR_MEAN,
    draw_design_matrix,
    draw_labels,
    draw_numbers,
    draw_probabilities,
)

A = [[1.0, 2.0], [1.0, -1.0], [1.0, 0.5]]
Y = [1, 0, 0]
STEPS = [
    (A[:1], Y[:1], [0.0, 0.0], 1.0),
    (A[:2], Y[:2], [0.5, -1.0], 0.5),
    (A, Y, [-0.25, 0.5], 2.0),
]
DESCENTS = [(*STEPS[0], 1), (*STEPS[1], 0), (*STEPS[2], 3)]
STOPPED_DESCENTS = [(*STEPS[0], 0.01, 2), (*STEPS[0], 5, 40), (*STEPS[2], 0.1, 40)]
LOSS_HISTORIES = [
    ([1.0],),
    ([1.0, 0.5], 1, 0.5),
    ([1.0], 1, 0.5),
    ([1.0, 0.5], 1, 0.25),
    ([1.0, 2.0], 1, 0.25),
    ([4.0, 1.0, 0.5], 1, 0.25),
    ([4.0, 2.0, 2.0], 2, 0.25),
    ([1.0] * 10,),
    ([1.0] * 11,),
    ([2.0] + [1.0] * 10,),
    ([2.0, 1.019] + [1.0] * 10,),
    ([2.0, 1.021] + [1.0] * 10,),
]


@functools.cache
def load_cars() -> tuple[np.ndarray, Any]:
    """Return the attributes and labels of half of the bundled cars."""
    table = helpers.load_auto()[::2]
    origins = helpers.dummies(table["origin"], [2, 3])
    return np.hstack([table[["horsepower", "weight", "year"]], origins]), table["mpg"] >= 23


def load_car_model() -> Any:
    X, is_high = load_cars()
    return (
        helpers.design_matrix(helpers.standardise(X, X)),
        is_high,
        np.linspace(-0.7, 0.7, 6),
    )


def repeat_for_nll(cases: list[Any]) -> list[Any]:
    """The cases without an objective also suit stored copies, whose functions take none."""
    return cases + [(*case, "nll") for case in cases]


def draw_objective(rng: Generator) -> list[str]:
    return ["nll"] if rng.random() < 0.4 else []


def draw_model(rng: Generator, row_count: int, column_count: int) -> Any:
    A, y = draw_design_matrix(rng, row_count, column_count), draw_labels(rng, row_count)
    return A, y, draw_numbers(rng, column_count + 1) / 4


def draw_step(rng: Generator, row_count: int, column_count: int) -> Any:
    return *draw_model(rng, row_count, column_count), 2 * draw_probabilities(rng, 1)[0]


def draw_stopped_descent(rng: Generator, row_count: int, column_count: int) -> Any:
    tolerance, limit = draw_probabilities(rng, 1)[0] / 4, 10 + 2 * row_count
    return (
        *draw_step(rng, row_count, column_count),
        tolerance,
        limit,
        *draw_objective(rng),
    )


def draw_loss_history(rng: Generator, row_count: int, window: int) -> Any:
    """Return losses, and a tolerance a little above or below how far they have moved."""
    losses = draw_probabilities(rng, window + row_count) * rng.integers(2, 9)
    change = abs(losses[-1] - losses[-1 - window]) / losses[0]
    return losses, window, round(change * rng.choice([0.95, 1.05]), 6) + 1e-6


def draw_starts(rng: Generator, row_count: int, column_count: int) -> Any:
    starts = draw_numbers(rng, row_count + 1, column_count + 1)
    return halve_start, starts, *draw_model(rng, row_count, column_count)[:2]


def halve_start(start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """start ↦ weights start / 2, and losses [1, 0.1, |start[0]| / 4]"""
    return start / 2, np.array([1, 0.1, abs(start[0]) / 4])


def create_split_case(row_count: int) -> Any:
    return row_count, np.random.default_rng(row_count)


def measure_split(halves: Any, row_count: int, rng: Generator) -> np.ndarray:
    """Return whether each row occurs once, whether `rng` was used, and whether it is shuffled."""
    is_partition = np.array_equal(np.sort(np.concatenate(halves)), np.arange(row_count))
    has_used_rng = rng.bit_generator.state != np.random.default_rng(row_count).bit_generator.state
    # Among few rows, a random split can come out regular by chance.
    is_shuffled = row_count < 300 or len(set(np.diff(np.sort(halves[0])))) > 2
    return np.array([is_partition, has_used_rng, is_shuffled])


def define_tasks(reference: Any) -> dict[str, Task]:
    return define_step_tasks(reference) | define_data_tasks(reference) | define_run_tasks(reference)


def define_step_tasks(reference: Any) -> dict[str, Task]:
    def step_with(
        backward_pass: Callable[..., np.ndarray],
    ) -> Callable[..., np.ndarray]:
        """Return a step whose backward pass for the MSE is `backward_pass(p, y)`."""

        def take_step(A: Any, y: Any, weights: Any, rate: float, objective: str = "mse") -> Any:
            if objective != "mse":
                return reference.gradient_step(A, y, weights, rate, objective)
            return weights + rate * backward_pass(helpers.sigmoid(A @ weights), y) @ A / len(y)

        return take_step

    return {
        "logistic_mse": Task(
            examples=[case[:3] for case in STEPS],
            generate_inputs=draw_model,
            load_inputs=lambda: [load_car_model()],
            library_functions=[
                helpers.logistic_mse,
                helpers.logistic_loss,
                helpers.gradient_descent,
            ],
            mistakes={
                SUM_FOR_MEAN: lambda A, y, w: len(y) * reference.logistic_mse(A, y, w),
                "the labels are compared with the scores. Pass those through the sigmoid first.": (
                    lambda A, y, w: np.mean((A @ w - y) ** 2)
                ),
                NOT_HALVED: lambda A, y, w: reference.logistic_mse(A, y, w) / 2,
                "the probabilities are rounded to 0 or 1. Compare them with y as they are.": (
                    lambda A, y, w: np.mean(((A @ w >= 0) - y) ** 2)
                ),
            },
        ),
        "gradient_step": Task(
            examples=repeat_for_nll(STEPS),
            generate_inputs=lambda rng, *shape: (
                *draw_step(rng, *shape),
                str(rng.choice(["mse", "nll"])),
            ),
            load_inputs=lambda: [
                (*load_car_model(), 1),
                (*load_car_model(), 1000, "nll"),
            ],
            variant_parameter="objective",
            library_functions=[
                helpers.gradient_step,
                helpers.gradient_descent,
                helpers.backward_pass,
                helpers.row_by_row_pass,
            ],
            mistakes={
                "the gradient's sign is wrong, so the step goes uphill.": (
                    lambda A, y, w, *rest: 2 * w - reference.gradient_step(A, y, w, *rest)
                ),
                "the factor 2, from differentiating the square, is missing.": (
                    step_with(lambda p, y: (y - p) * p * (1 - p))
                ),
                "the sigmoid's slope σ′ = p(1 − p) is missing from the MSE's backward pass.": (
                    step_with(lambda p, y: 2 * (y - p))
                ),
                'the gradient of the NLL, y − p, is used for "mse".': step_with(lambda p, y: y - p),
                "the rows' terms are summed, but the step takes their mean.": (
                    lambda A, y, w, rate, *rest: reference.gradient_step(
                        A, y, w, rate * len(y), *rest
                    )
                ),
                'the objective "nll" is treated like "mse".': (
                    lambda A, y, w, rate, *rest: reference.gradient_step(A, y, w, rate)
                ),
            },
        ),
        "row_by_row_pass": Task(
            examples=repeat_for_nll(STEPS),
            generate_inputs=lambda rng, *shape: (
                *draw_step(rng, *shape),
                *draw_objective(rng),
            ),
            load_inputs=lambda: [(*load_car_model(), 1)],
            variant_parameter="objective",
            library_functions=[helpers.row_by_row_pass],
            mistakes={
                "every row sees the old weights. Update them inside the loop.": (
                    lambda *case: reference.gradient_step(*case)
                ),
                "each update uses the rate, but should use rate / n.": (
                    lambda A, y, w, rate, *rest: reference.row_by_row_pass(
                        A, y, w, rate * len(y), *rest
                    )
                ),
                "the sign is wrong, so each update goes uphill.": (
                    lambda A, y, w, rate, *rest: reference.row_by_row_pass(A, y, w, -rate, *rest)
                ),
                "each update is half as large as it should be. Is the MSE's factor 2 missing?": (
                    lambda A, y, w, rate, *rest: reference.row_by_row_pass(A, y, w, rate / 2, *rest)
                ),
            },
        ),
    }


def define_data_tasks(reference: Any) -> dict[str, Task]:
    return {
        "dummies": Task(
            examples=[([2], [2, 3]), ([1, 3, 2, 3], [2, 3]), ([1, 1], [2])],
            generate_inputs=lambda rng, row_count, level_count: (
                rng.integers(0, level_count + 2, row_count),
                rng.permutation(level_count + 2)[:level_count],
            ),
            load_inputs=lambda: [(helpers.load_auto()["origin"], [2, 3])],
            library_functions=[helpers.dummies],
            mistakes={
                "each level has a row, but should have a column.": (
                    lambda codes, levels: reference.dummies(codes, levels).T
                ),
                "every code that occurs gets a column, but only the given levels should.": (
                    lambda codes, levels: reference.dummies(codes, np.unique(codes))
                ),
                "the first level has no column. `levels` already leaves out the reference.": (
                    lambda codes, levels: reference.dummies(codes, levels)[:, 1:]
                ),
            },
        ),
        "standardise": Task(
            examples=[
                ([[4.0]], [[1.0], [3.0]]),
                ([[0.0], [5.0]], [[1.0], [2.0], [6.0]]),
                ([[6.0], [7.0]], [[2.0], [6.0]]),
                ([[3.0, 1.0], [1.0, 4.0]], A),
            ],
            generate_inputs=lambda rng, row_count, column_count: (
                draw_numbers(rng, row_count, column_count),
                draw_numbers(rng, row_count + 1, column_count),
            ),
            load_inputs=lambda: [(load_cars()[0][:90], load_cars()[0])],
            library_functions=[helpers.standardise],
            mistakes={
                "the deviation divides by n. Pass ddof=1 to divide by n − 1.": (
                    lambda X, R: (X - R.mean(0)) / np.where(R.std(0), R.std(0), 1)
                ),
                "a constant column has deviation 0, and you divide by it.": (
                    lambda X, R: (X - R.mean(0)) / R.std(0, ddof=1)
                ),
                "the deviation divides by n, so pass ddof=1. It is also 0 in a constant column.": (
                    lambda X, R: (X - R.mean(0)) / R.std(0)
                ),
                "the mean and deviation are those of X, but should be those of `reference`.": (
                    lambda X, R: reference.standardise(X, X)
                ),
                "one mean and deviation serve all the columns. Pass axis=0.": (
                    lambda X, R: (X - R.mean()) / R.std(ddof=1)
                ),
            },
        ),
        "random_halves": Task(
            examples=[create_split_case(4), create_split_case(5)],
            generate_inputs=lambda rng, row_count, column_count: create_split_case(
                row_count * column_count + int(rng.integers(20))
            ),
            load_inputs=lambda: [create_split_case(392)],
            library_functions=[helpers.random_halves],
            measure=measure_split,
            remark=lambda n, rng: (
                f"Any split by `rng` is right that gives train {(n + 1) // 2} rows."
            ),
            mistakes={
                "the rows are not shuffled.": lambda n, rng: np.array_split(np.arange(n), 2),
                "the shuffle does not use `rng`, so your birthday has no say in it.": (
                    lambda n, rng: reference.random_halves(n, np.random.default_rng(n + 1))
                ),
                "when n is odd the extra row goes to test, but belongs to train.": (
                    lambda n, rng: np.split(rng.permutation(n), [n // 2])
                ),
                "Python's round sends 2.5 to 2, so train sometimes lacks the extra row.": (
                    lambda n, rng: np.split(rng.permutation(n), [round(n / 2)])
                ),
            },
        ),
    }


def define_run_tasks(reference: Any) -> dict[str, Task]:
    def keep_losses(kept: slice) -> Callable[..., Any]:
        return lambda *case: (
            reference.descend(*case)[0],
            reference.descend(*case)[1][kept],
        )

    def shift_limit(shift: int) -> Callable[..., Any]:
        return lambda *case: reference.descend_until(*case[:5], case[5] + shift, *case[6:])

    def pick_loss(pick: Callable[..., float]) -> Callable[..., Any]:
        return lambda trainer, *rest: reference.try_starts(
            lambda start: (trainer(start)[0], [pick(trainer(start)[1])]), *rest
        )

    return {
        "descend": Task(
            examples=repeat_for_nll(DESCENTS),
            generate_inputs=lambda rng, row_count, column_count: (
                *draw_step(rng, row_count, column_count),
                row_count + 1,
                *draw_objective(rng),
            ),
            load_inputs=lambda: [(*load_car_model(), 1, 30)],
            parts=["the weights", "the losses"],
            variant_parameter="objective",
            library_functions=[helpers.gradient_descent],
            mistakes={
                "the loss of the start is missing from the losses.": keep_losses(slice(1, None)),
                "the loss after the last step is missing from the losses.": keep_losses(slice(-1)),
            },
        ),
        "should_stop": Task(
            examples=LOSS_HISTORIES,
            generate_inputs=draw_loss_history,
            load_inputs=lambda: [[0.07 + 0.1 * 0.93 ** np.arange(n)] for n in (30, 60, 1001)],
            library_functions=[helpers.should_stop],
            mistakes={
                "you look back one step too few. `window` steps back is index [-1 - window].": (
                    lambda L, window=10, tolerance=0.01: (
                        len(L) > window and reference.should_stop(L, window - 1, tolerance)
                    )
                ),
                "the tolerance is a share of the initial loss, not an amount by itself.": (
                    lambda L, window=10, tolerance=0.01: reference.should_stop(
                        L, window, tolerance / L[0]
                    )
                ),
                "a loss that rises has moved too. Take the absolute value.": (
                    lambda L, window=10, tolerance=0.01: (
                        len(L) > window and L[-1 - window] - L[-1] <= tolerance * L[0]
                    )
                ),
                "the tolerance is scaled by the earlier loss, not by the initial one.": (
                    lambda L, window=10, tolerance=0.01: (
                        len(L) > window
                        and abs(L[-1] - L[-1 - window]) <= tolerance * L[-1 - window]
                    )
                ),
            },
        ),
        "descend_until": Task(
            examples=repeat_for_nll(STOPPED_DESCENTS),
            generate_inputs=draw_stopped_descent,
            load_inputs=lambda: [(*load_car_model(), rate, 0.01, 200) for rate in (1, 0.001)],
            variant_parameter="objective",
            library_functions=[helpers.gradient_descent],
            mistakes={
                "the rule is never heeded: the run always takes all its steps.": (
                    lambda A, y, w, rate, tolerance, *rest: reference.descend(A, y, w, rate, *rest)
                ),
                "the rule is used with its default tolerance, not the one that was given.": (
                    lambda A, y, w, rate, tolerance, *rest: reference.descend_until(
                        A, y, w, rate, 0.01, *rest
                    )
                ),
                "a run that the rule does not stop takes one step more than `limit`.": shift_limit(
                    1
                ),
                "a run that the rule does not stop takes one step fewer than `limit`.": shift_limit(
                    -1
                ),
            },
        ),
        "try_starts": Task(
            examples=[
                (halve_start, [[2.0, 0.0]], A[:1], Y[:1]),
                (halve_start, [[2.0, 0.0], [-1.0, 3.0]], A, Y),
            ],
            generate_inputs=draw_starts,
            load_inputs=lambda: [
                (
                    halve_start,
                    np.linspace(-0.7, 0.7, 600).reshape(100, 6),
                    *load_car_model()[:2],
                )
            ],
            parts=["the training losses", "the test MSEs"],
            mistakes={
                "the test MSE is that of the start, but should be that of the trained weights.": (
                    lambda trainer, *rest: reference.try_starts(
                        lambda start: (start, trainer(start)[1]), *rest
                    )
                ),
                "the training and test results are swapped.": (
                    lambda *case: reference.try_starts(*case)[::-1]
                ),
                "the training loss is the first of each run, but should be the last.": pick_loss(
                    lambda losses: losses[0]
                ),
                "the training loss is the lowest of each run, but should be the last.": pick_loss(
                    min
                ),
            },
        ),
        "best_start": Task(
            examples=[
                ([0.3], [0.4]),
                ([0.2, 0.1], [0.3, 0.5]),
                ([0.4, 0.3, 0.1, 0.2], [0.2, 0.6, 0.5, 0.7]),
            ],
            generate_inputs=lambda rng, row_count, column_count: np.split(
                rng.permutation(99)[: 2 * row_count] / 200, 2
            ),
            parts=["the index", "the test MSE"],
            library_functions=[helpers.best_start],
            mistakes={
                "you choose by test error, which lets the test rows into the training.": (
                    lambda train, test: reference.best_start(test, test)
                ),
                "you keep the run with the highest training error, not the lowest.": (
                    lambda train, test: reference.best_start(-train, test)
                ),
                "you report the chosen run's training MSE, not its test MSE.": (
                    lambda train, test: reference.best_start(train, train)
                ),
                "you report the lowest test MSE, not that of the run that you chose.": (
                    lambda train, test: (train.argmin(), test.min())
                ),
            },
        ),
    }
