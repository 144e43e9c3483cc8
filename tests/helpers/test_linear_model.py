"""Least squares and ridge regression, against statsmodels and scikit-learn."""

import numpy as np
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn import metrics
from sklearn.linear_model import Ridge

import helpers as h
from tests.support.regression_problems import make_regression, rngs


def compute_ridge_errors(A, y, A_val, y_val, lam):
    model = Ridge(lam).fit(A[:, 1:], y)
    return [np.mean((model.predict(B[:, 1:]) - z) ** 2) / 2 for B, z in ((A, y), (A_val, y_val))]


@given(rngs, st.sampled_from([10, 50, 20_000]), st.integers(1, 6))
def test_least_squares_matches_statsmodels(rng, row_count, column_count):
    (A, y), (B, z) = (
        make_regression(rng, row_count, column_count),
        make_regression(rng, row_count, column_count),
    )
    fits = [sm.OLS(y, A[:, : k + 1]).fit() for k in range(column_count + 1)]
    assert_allclose(h.least_squares(A, y), fits[-1].params)
    assert_allclose(h.normal_equations(A, y), fits[-1].params)
    assert_allclose(h.rss(A, y, fits[-1].params), fits[-1].ssr)
    losses = [metrics.mean_squared_error(z, f.predict(B[:, : k + 1])) for k, f in enumerate(fits)]
    assert_allclose(h.mse_vs_order(A[:, 1:], y, B[:, 1:], z), losses)


def test_normal_equations_with_a_repeated_column(rng):
    A, y = make_regression(rng, 9, 2)
    A = A[:, [0, 1, 2, 2]]
    assert_allclose(h.normal_equations(A, y), np.linalg.pinv(A) @ y)


@given(rngs, st.integers(1, 12), st.integers(1, 8), st.floats(0.001, 100))
def test_ridge_matches_sklearn(rng, row_count, column_count, lam):
    (A, y), val = (
        make_regression(rng, row_count, column_count),
        make_regression(rng, 7, column_count),
    )
    model, theta = Ridge(lam).fit(A[:, 1:], y), h.fit_ridge(A, y, lam)
    assert_allclose(theta, [model.intercept_, *model.coef_], atol=1e-9)
    assert_allclose(h.ridge_cost(A, y, theta, lam)[1], 0, atol=1e-9)
    slopes = optimize.approx_fprime(theta + 1, lambda point: h.ridge_cost(A, y, point, lam)[0])
    assert_allclose(h.ridge_cost(A, y, theta + 1, lam)[1], slopes, rtol=1e-4, atol=1e-4)
    sizes = rng.integers(1, row_count + 1, 4)
    expected = [compute_ridge_errors(A[:i], y[:i], *val, lam) for i in sizes]
    assert_allclose(np.transpose(h.learning_curve(A, y, *val, lam, sizes)), expected, atol=1e-9)
    expected = [compute_ridge_errors(A, y, *val, value) for value in (lam, 5)]
    assert_allclose(np.transpose(h.validation_curve(A, y, *val, [lam, 5])), expected, atol=1e-9)


def test_a_learning_curve_of_many_batches(rng):
    (A, y), val = make_regression(rng, 700, 20), make_regression(rng, 30, 20)
    curve = np.transpose(h.learning_curve(A, y, *val, 2))
    assert_allclose(
        curve[299::200], [compute_ridge_errors(A[:i], y[:i], *val, 2) for i in (300, 500, 700)]
    )
