"""Splits, and the sweeps on tables with dependent columns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

import helpers as h
from helpers import _minimum_norm
from tests.benchmarks.measure import measure_peak_memory
from tests.support.exact_solver import compute_exact_mse, solve_exactly
from tests.support.regression_problems import make_regression, rngs


@pytest.mark.parametrize(
    ("row_count", "ratio", "train_size"),
    [(303, 0.7, 212), (5, 0.5, 3), (45, 0.7, 32), (4, 0, 0), (4, 1, 4)],
)
def test_split_trains_on_the_last_rows_and_rounds_halves_up(row_count, ratio, train_size):
    _, t_train, _, t_test = h.split_train_test(np.ones((row_count, 2)), range(row_count), ratio)
    assert len(t_train) == train_size
    assert [*t_test, *t_train] == list(range(row_count))


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        lambda A, y: h.fit_ridge(A, y, 1),
        lambda A, y: h.mse_vs_order(A, y, A, y),
        lambda A, y: h.learning_curve(A, y, A, y, 1),
        lambda A, y: h.validation_curve(A, y, A, y, np.arange(100)),
        lambda A, y: h.gradient_descent(A, y > 0, A[:100], 1, 2),
        lambda A, y: h.least_squares(A.T[:, :2000], y[:20]),
    ],
)
def test_extra_memory_is_within_three_times_the_input(function, rng):
    A, y = rng.normal(size=(20_000, 20)), rng.normal(size=20_000)
    assert measure_peak_memory(lambda: function(A, y))[1] < 3 * A.nbytes


@pytest.mark.parametrize("row_count", [1, 6, 7])
def test_random_halves_partition_the_rows(row_count, rng):
    train, test = h.random_halves(row_count, rng)
    assert sorted([*train, *test]) == list(range(row_count))
    assert len(train) - len(test) == row_count % 2


@given(rngs, st.sampled_from([1, 2, 4, 12]), st.sampled_from([0, 1e7]))
def test_every_order_is_exact_with_dependent_columns(rng, row_count, offset):
    size = row_count + 3
    first, second = rng.integers(-99, 99, (2, size))
    candidates = [
        first + offset,
        3 * (first + offset),
        second * 2.0**-20,
        first - second,
        np.full(size, 0.3),
        np.zeros(size),
        rng.normal(size=size),
    ]
    A = h.design_matrix(np.transpose(rng.permutation(candidates)[:5]))
    A[row_count:, 1:] += rng.integers(0, 2, (3, 5))  # so that the choice among equal fits matters
    y = rng.normal(size=size)
    A, y, A_test, y_test = A[:row_count], y[:row_count], A[row_count:], y[row_count:]
    expected = [
        compute_exact_mse(A_test[:, :k], y_test, solve_exactly(A[:, :k], y)) for k in range(1, 7)
    ]
    assert_allclose(h.mse_vs_order(A[:, 1:], y, A_test[:, 1:], y_test), expected, rtol=1e-6)


def compute_mse_by_lstsq(A, y, A_test, y_test):
    thetas = [np.linalg.lstsq(A[:, : k + 1], y)[0] for k in range(A.shape[1])]
    return [np.mean((A_test[:, : len(theta)] @ theta - y_test) ** 2) for theta in thetas]


@pytest.mark.parametrize(("row_count", "column_count"), [(20, 90), (60, 59), (2000, 30)])
def test_dependent_columns_need_no_fit_per_order(row_count, column_count, rng, monkeypatch):
    monkeypatch.delattr(_minimum_norm, "solve_minimum_norm")
    A, y = make_regression(rng, row_count, column_count)
    A_test, y_test = make_regression(rng, 9, column_count)
    A[:, 3] = 0.3
    if row_count < 100:
        A[:, 10:13] = np.eye(3)[np.arange(row_count) % 3]
    actual = h.mse_vs_order(A[:, 1:], y, A_test[:, 1:], y_test)
    assert_allclose(actual, compute_mse_by_lstsq(A, y, A_test, y_test), rtol=1e-7)


def test_a_nearly_dependent_early_column_does_not_spoil_later_orders(rng):
    (A, y), (A_test, y_test) = make_regression(rng, 8, 20), make_regression(rng, 9, 20)
    A[:, 2] = A[:, 1] + 1e-12 * rng.normal(size=8)
    actual = h.mse_vs_order(A[:, 1:], y, A_test[:, 1:], y_test)
    assert_allclose(actual[9:], compute_mse_by_lstsq(A, y, A_test, y_test)[9:], rtol=1e-7)


def test_validation_rows_may_have_another_first_column(rng):
    (A, y), (A_val, y_val) = make_regression(rng, 9, 2), make_regression(rng, 5, 2)
    A_val[:, 0] = rng.normal(size=5)
    expected = compute_exact_mse(A_val, y_val, solve_exactly(A, y, 1)) / 2
    assert h.validation_curve(A, y, A_val, y_val, [1])[1] == approx([expected])


def assert_last_order_is_exact(X, y):
    A = h.design_matrix(X)
    expected = compute_exact_mse(A[:3], y[:3], solve_exactly(A[3:], y[3:]))
    assert h.mse_vs_order(X[3:], y[3:], X[:3], y[:3])[-1] == approx(expected, rel=1e-7)


def test_a_small_difference_of_large_columns_is_dependent(rng):
    start, duration = rng.integers(0, 10**7, 20), rng.integers(1, 30, 20)
    X = np.column_stack([start, start + duration, duration])
    assert_last_order_is_exact(X, rng.normal(size=20))


@pytest.mark.parametrize("scale", [2.0**-60, 2.0**60])
def test_proportional_columns_in_very_different_units(scale, rng):
    x = rng.integers(-99, 99, 20)
    X = np.column_stack([3 * scale * x, 7 * scale * x, x, rng.normal(size=20)])
    X[:3, 2] += 1
    assert_last_order_is_exact(X, rng.normal(size=20))
