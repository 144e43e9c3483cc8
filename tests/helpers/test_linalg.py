"""The solvers against exact fractions: ill-conditioned, rank-deficient and extreme inputs."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg
from sklearn.linear_model import Ridge

import helpers as h
from tests.benchmarks.measure import measure_peak_memory
from tests.support.exact_solver import compute_exact_mse, count_correct_digits, solve_exactly
from tests.support.regression_problems import seeds


def load_longley():
    data = sm.datasets.longley.load()
    return h.design_matrix(data.exog), data.endog.to_numpy()


def make_raw_powers(seed, degree, row_count=80):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-9, -3, row_count)
    return np.vander(x, degree + 1, increasing=True), np.sin(x) + rng.normal(0, 0.05, row_count)


def solve_by_householder(A, y):
    Q, R = np.linalg.qr(A)
    return linalg.solve_triangular(R, Q.T @ y)


def run_sweeps(A, y, A_val, y_val):
    """The validation MSE of the full, unpenalised fit, by each of the three sweeps."""
    return np.array(
        [
            h.mse_vs_order(A[:, 1:], y, A_val[:, 1:], y_val)[-1],
            2 * h.learning_curve(A, y, A_val, y_val, 0)[1][-1],
            2 * h.validation_curve(A, y, A_val, y_val, [1, 0])[1][-1],
        ]
    )


def test_longley_to_ten_digits():
    A, y = load_longley()
    expected = solve_exactly(A, y)
    assert float(expected[0]) == pytest.approx(
        -3482258.63459582, rel=1e-12
    )  # NIST's certified value
    assert count_correct_digits(h.least_squares(A, y), expected) >= 10
    assert count_correct_digits(h.fit_ridge(A, y, 0), expected) >= 10
    assert count_correct_digits(h.fit_ridge(A, y, 3), solve_exactly(A, y, 3)) >= 10
    assert (
        count_correct_digits(run_sweeps(A, y, A, y + 100), compute_exact_mse(A, y + 100, expected))
        >= 10
    )


@pytest.mark.slow
@pytest.mark.parametrize("degree", [4, 7, 10])
def test_raw_powers_within_a_digit_of_householder(degree):
    # Rounding makes either method lucky now and then, so compare over several problems.
    our_digits, qr_digits, mse_digits, qr_mse_digits = [], [], [], []
    for seed in range(20):
        (A, y), (A_val, y_val) = (
            make_raw_powers(seed, degree),
            make_raw_powers(seed + 100, degree, 20),
        )
        expected, qr_solution = solve_exactly(A, y), solve_by_householder(A, y)
        our_digits.append(
            [
                count_correct_digits(h.least_squares(A, y), expected),
                count_correct_digits(h.fit_ridge(A, y, 0), expected),
            ]
        )
        qr_digits.append(count_correct_digits(qr_solution, expected))
        error = compute_exact_mse(A_val, y_val, expected)
        mse_digits.append(
            [count_correct_digits(value, error) for value in run_sweeps(A, y, A_val, y_val)]
        )
        qr_mse_digits.append(
            count_correct_digits(np.mean((A_val @ qr_solution - y_val) ** 2), error)
        )
    assert np.mean(our_digits, axis=0).min() >= np.mean(qr_digits) - 1
    assert np.percentile(our_digits, 10) >= np.percentile(qr_digits, 10) - 1
    assert np.mean(mse_digits, axis=0).min() >= np.mean(qr_mse_digits) - 1


@pytest.mark.parametrize("lam", [1e-6, 1e-3, 1, 1e6])
def test_ridge_on_raw_powers(lam):
    A, y = make_raw_powers(0, 10)
    expected = solve_exactly(A, y, lam)
    assert count_correct_digits(h.fit_ridge(A, y, lam), expected) >= 6
    actual = [h.validation_curve(A, y, A, y, [lam]), h.learning_curve(A, y, A, y, lam, [80])]
    assert count_correct_digits(2 * np.ravel(actual), compute_exact_mse(A, y, expected)) >= 6


@given(seeds, st.integers(1, 12), st.integers(1, 4), st.lists(st.integers(0, 4), max_size=3))
def test_redundant_columns_and_few_rows_give_the_smallest_norm(
    seed, row_count, column_count, extras
):
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (row_count + 5, column_count)) * 2.0 ** rng.integers(
        -8, 9, column_count
    )
    kinds = [X[:, 0], np.full(len(X), 0.1), np.zeros(len(X)), X[:, 0] + X[:, -1], 3 * X[:, -1]]
    A, y = (
        h.design_matrix(np.column_stack([X, *(kinds[k] for k in extras)])),
        rng.normal(size=len(X)),
    )
    expected = solve_exactly(A[:row_count], y[:row_count]).astype(float)
    for actual in (
        h.least_squares(A[:row_count], y[:row_count]),
        h.fit_ridge(A[:row_count], y[:row_count], 0),
    ):
        assert np.linalg.norm(actual - expected) <= 1e-8 * np.linalg.norm(expected)
    error = compute_exact_mse(A[row_count:], y[row_count:], expected)
    assert_allclose(
        run_sweeps(A[:row_count], y[:row_count], A[row_count:], y[row_count:]), error, rtol=1e-7
    )


@given(seeds, st.integers(1, 6), st.sampled_from([1e-12, 1e-3, 1, 1e9]), st.integers(0, 5))
def test_wide_ridge_in_any_units_and_with_any_first_column(seed, row_count, lam, kind):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(row_count, 8)), rng.normal(size=row_count)
    A = [
        h.design_matrix(X),
        h.design_matrix(X * 10.0 ** rng.integers(-4, 5, 8)),
        h.design_matrix(X + 1e5),
        np.asfortranarray(h.design_matrix(X))[[0, *range(row_count - 1)]],  # a repeated row
        X,
        X * (np.arange(8) > 0),
    ][kind]
    before, expected = A.copy(), solve_exactly(A, y, lam).astype(float)
    error = np.linalg.norm(h.fit_ridge(A, y, lam) - expected) / np.linalg.norm(expected)
    assert error <= (1e-3 if kind == 3 and lam == 1e-12 else 1e-8) and (before == A).all()


@pytest.mark.parametrize("lam", [0, 1])
def test_wide_fits_need_no_square_table(lam, rng):
    X, y = rng.normal(size=(20, 20_000)), rng.normal(size=20)
    A = h.design_matrix(X)
    theta, peak = measure_peak_memory(lambda: h.fit_ridge(A[:10], y[:10], lam))
    assert peak < 3 * A.nbytes
    fitted = (
        Ridge(lam).fit(X[:10], y[:10]).predict(X) if lam else A @ (linalg.pinv(A[:10]) @ y[:10])
    )
    assert_allclose(A @ theta, fitted)
    errors = np.square(fitted - y).reshape(2, 10).mean(axis=1) / 2
    sets = A[:10], y[:10], A[10:], y[10:]
    for curves in (h.learning_curve(*sets, lam), h.validation_curve(*sets, [5, lam])):
        assert_allclose(np.array(curves)[:, -1], errors, atol=1e-20)


@pytest.mark.parametrize("column", range(7))
def test_a_repeated_column_shares_its_weight_evenly_even_in_longley(column):
    A, y = load_longley()
    A = np.column_stack([A, A[:, column]])
    assert count_correct_digits(h.least_squares(A, y), solve_exactly(A, y)) >= 9


@pytest.mark.parametrize("row_count", [1, 2, 4, 7, 80])
def test_raw_powers_with_few_rows_or_a_repeat(row_count):
    A, y = make_raw_powers(1, 10, row_count)
    A = np.column_stack([A, A[:, -1]])
    expected = solve_exactly(A, y).astype(float)
    assert np.linalg.norm(h.least_squares(A, y) - expected) <= 1e-5 * np.linalg.norm(expected)


def test_a_constant_column_is_recognised_among_many_rows(rng):
    x = rng.normal(size=300_000)
    theta = h.least_squares(
        h.design_matrix(np.column_stack([x, np.full(len(x), 0.3)])), 2 * x + 1.09
    )
    assert_allclose(theta, [1, 2, 0.3])


def make_offset_problem(offset, scale, row_count, target_offset=0):
    """Return training and validation rows whose first two features are offset and scaled."""
    rng = np.random.default_rng(row_count)
    X = rng.integers(-50, 50, (row_count + 4, 3))
    y = X @ [2, 3, -1] + 20 * rng.normal(size=len(X)) + target_offset
    A = h.design_matrix((X + np.array([offset, -offset, 0])) * [scale, scale, 1])
    return A[:row_count], y[:row_count], A[row_count:], y[row_count:]


def assert_solvers_are_exact(A, y, A_val, y_val, lam):
    """Every weight and every error of every public solver has eight correct digits."""
    theta, ridge_theta = solve_exactly(A, y), solve_exactly(A, y, lam)
    assert count_correct_digits(h.least_squares(A, y), theta) >= 8
    assert count_correct_digits(h.normal_equations(A, y), theta) >= 8
    assert count_correct_digits(h.fit_ridge(A, y, lam), ridge_theta) >= 8
    mse = compute_exact_mse(A_val, y_val, theta)
    assert count_correct_digits(run_sweeps(A, y, A_val, y_val), mse) >= 8
    ridge_mses = [
        compute_exact_mse(A, y, ridge_theta),
        compute_exact_mse(A_val, y_val, ridge_theta),
    ]
    by_size = h.learning_curve(A, y, A_val, y_val, lam, [len(y)])
    by_penalty = h.validation_curve(A, y, A_val, y_val, [lam])
    assert count_correct_digits(2 * np.ravel([by_size, by_penalty]), 2 * ridge_mses) >= 8


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1, 1e12, 1e200])
@pytest.mark.parametrize("offset", [0, 1e3, 1e7, 1.7e9, 1.7e12, 1.7e15])
def test_solvers_are_exact_at_any_offset_and_scale(offset, scale):
    assert_solvers_are_exact(*make_offset_problem(offset, scale, 12), lam=3)


@pytest.mark.parametrize("lam", [1e-12, 1e12, 1e30])
@pytest.mark.parametrize("target_offset", [0, 1e13])
def test_solvers_are_exact_at_any_penalty_and_target_offset(target_offset, lam):
    assert_solvers_are_exact(*make_offset_problem(1e7, 1, 12, target_offset), lam)


@pytest.mark.parametrize("scale", [1e-200, 1e-160, 1, 1e200])
@pytest.mark.parametrize("correlation", [0, 1 - 1e-5])
def test_tables_of_several_blocks_are_exact(scale, correlation, monkeypatch):
    """These try the Gram matrix first, and must reject it when it is ill-conditioned."""
    monkeypatch.setattr("helpers._linalg.BLOCK_SIZE", 1)
    A, y, A_val, y_val = make_offset_problem(1.7e9, scale, 260)
    for matrix in (A, A_val):
        matrix[:, 2] += correlation * (matrix[:, 1] - matrix[:, 2])
    assert_solvers_are_exact(A, y, A_val, y_val, lam=1e-3)


@pytest.mark.parametrize("lam", [0, 1e-6, 1])
@pytest.mark.parametrize("row_count", [2, 3, 12])
@pytest.mark.parametrize("offset", [1e7, 1.7e12])
@pytest.mark.parametrize("extra", ["constant", "duplicate", "difference"])
def test_offset_columns_with_a_dependent_column(extra, offset, row_count, lam):
    A, y, _, _ = make_offset_problem(offset, 1, row_count)
    columns = {"constant": 7 * A[:, 0], "duplicate": A[:, 1], "difference": A[:, 1] - A[:, 3]}
    A = np.column_stack([A, columns[extra]])
    expected = solve_exactly(A, y, lam).astype(float)
    tolerance = 1e-14 * offset if extra == "difference" else 1e-9
    assert_allclose(h.fit_ridge(A, y, lam), expected, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize("offset", [0, 1e7, 1.7e9])
@pytest.mark.parametrize("columns", [[1, 2, 3], [1, 2, 3, 0]], ids=["no ones", "ones last"])
def test_a_moderate_offset_needs_no_leading_intercept(columns, offset):
    A, y, _, _ = make_offset_problem(offset, 1, 12)
    expected = solve_exactly(A[:, columns], y)
    assert count_correct_digits(h.least_squares(A[:, columns], y), expected) >= 6


@pytest.mark.parametrize(
    "solve",
    [
        h.least_squares,
        h.normal_equations,
        lambda A, y: h.fit_ridge(A, y, 1),
        lambda A, y: h.learning_curve(A, y, A, y, 0),
        lambda A, y: h.validation_curve(A, y, A, y, [0]),
    ],
)
def test_a_fit_that_would_be_inaccurate_is_refused(solve):
    A, y, _, _ = make_offset_problem(1.7e12, 1, 12)
    with pytest.raises(ValueError, match=r"around -?1.7e\+12 .* first column of A all ones"):
        solve(A[:, ::-1], y)
    A, y, _, _ = make_offset_problem(1e17, 1, 12)
    with pytest.raises(ValueError, match=r"around 1e\+17 .* subtract the offset"):
        solve(A, y)
    A, y, _, _ = make_offset_problem(0, 1e-200, 12)
    with pytest.raises(ValueError, match="overflows"):
        h.least_squares(A, 1e200 * y)


def test_a_column_that_is_constant_up_to_rounding_counts_as_constant(rng):
    x = rng.normal(size=20)
    A = h.design_matrix(np.column_stack([x, np.resize([0.3, 0.1 + 0.2], 20)]))
    assert_allclose(h.least_squares(A, 2 * x + 1.09), [1, 2, 0.3])


def test_the_largest_offset_does_not_hide_the_intercept():
    A, y, _, _ = make_offset_problem(1.7e15, 1, 400)
    A = A[:, [0, 1, 1, 2, 3]]
    assert count_correct_digits(h.least_squares(A, y), solve_exactly(A, y)) >= 8
