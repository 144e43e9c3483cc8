"""Feature construction, scaling and imputation, against scipy and scikit-learn."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.impute import SimpleImputer

import helpers as h
from tests.support.regression_problems import rngs


@given(rngs)
def test_features_match_scipy_and_sklearn(rng):
    X = rng.integers(0, 4, (30, 3)) + rng.permutation(np.eye(30, 3))
    assert_allclose(h.standardise(X, X), stats.zscore(X, ddof=1), atol=1e-12)
    assert_allclose(h.poly_features(X[:, 0], 4), np.vander(X[:, 0], 5, increasing=True)[:, 1:])
    X[rng.random(X.shape) < 0.1] = np.nan
    imputer = SimpleImputer(strategy="most_frequent").fit(X[10:])
    assert_array_equal(h.fill_gaps(X[:10], X[10:]), imputer.transform(X[:10]))


@given(st.floats(-1e6, 1e6), st.integers(1, 40))
def test_standardising_a_constant_column(value, row_count):
    X = np.full((row_count, 1), value)
    assert_allclose(h.standardise(X, X), 0, atol=1e-8)
