"""Naive Bayes, against scikit-learn and exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import helpers as h
from tests.benchmarks.measure import measure_peak_memory
from tests.support.regression_problems import rngs, seeds

parametrize_models = pytest.mark.parametrize(
    ("fit", "estimator"), [(h.fit_bernoulli, BernoulliNB), (h.fit_multinomial, MultinomialNB)]
)


@given(
    rngs,
    st.sampled_from([(h.fit_bernoulli, BernoulliNB), (h.fit_multinomial, MultinomialNB)]),
    st.sampled_from([np.asarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_array]),
    st.floats(0.01, 3),
    st.sampled_from([None, [0.2, 0.5, 0.3]]),
)
def test_models_match_sklearn(rng, pair, kind, smoothing, prior):
    counts, labels = rng.poisson(0.7, (14, 5)), rng.permutation(list("zam" * 4 + "zz"))
    expected = pair[1](alpha=smoothing, class_prior=prior).fit(counts, labels)
    model = pair[0](kind(counts), labels, smoothing, prior)
    assert_allclose(model.predict_proba(kind(counts)), expected.predict_proba(counts))
    assert_array_equal(model.classes, expected.classes_)


@pytest.mark.parametrize("fit", [h.fit_bernoulli, h.fit_multinomial])
def test_unsmoothed_zeros_exclude_a_class_or_raise(fit):
    model = fit([[2, 0], [0, 1]], ["a", "b"], smoothing=0)
    assert_array_equal(model.predict_proba([[3, 0], [0, 1]]), [[1, 0], [0, 1]])
    with pytest.raises(ValueError, match=r"row 1 .* impossible under every class"):
        model.predict_proba([[1, 0], [1, 1]])


@pytest.mark.slow
@given(seeds, st.sampled_from([(h.fit_bernoulli, BernoulliNB), (h.fit_multinomial, MultinomialNB)]))
def test_documents_of_100_000_words(seed, pair):
    fit, estimator = pair
    counts = np.random.default_rng(seed).multinomial(100_000, np.full(50_000, 2e-5), 6)
    labels = [0, 1, 0, 1]
    expected = estimator().fit(counts[:4], labels).predict_proba(counts)
    assert_allclose(fit(counts[:4], labels).predict_proba(counts), expected, atol=1e-6)


@pytest.mark.parametrize("fit", [h.fit_bernoulli, h.fit_multinomial])
def test_sparse_counts_stay_sparse(fit):
    counts, labels = sparse.eye_array(20_000, format="csr"), np.arange(20_000) % 2
    _, peak = measure_peak_memory(lambda: fit(counts, labels).predict_proba(counts))
    assert peak < 20_000**2 / 50


@parametrize_models
@pytest.mark.parametrize("names", [["ham", "spam", "function"], [0, 1, 2], [7, -1, 3]])
@pytest.mark.parametrize("form", [pd.Series, dict])
def test_a_labelled_prior_is_matched_by_label(fit, estimator, names, form, rng):
    labels, counts = pd.Series(np.repeat(names, [1, 6, 3])), rng.integers(0, 3, (10, 4))
    model = fit(counts, labels, prior=form(labels.value_counts(normalize=True)))
    assert_allclose(
        model.predict_proba(counts), estimator().fit(counts, labels).predict_proba(counts)
    )


def test_a_prior_with_other_labels_is_refused():
    with pytest.raises(ValueError, match="prior has the labels"):
        h.fit_bernoulli([[1], [0]], ["ham", "spam"], prior=pd.Series({"ham": 0.5, "junk": 0.5}))


@parametrize_models
@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("kind", [bool, "uint8", "float32"])
def test_sparse_counts_of_any_type(fit, estimator, form, kind, rng):
    counts, labels = rng.integers(0, 2, (600, 3)), np.arange(600) % 7 == 0
    given = form(counts.astype(kind))
    expected = estimator().fit(counts, labels).predict_proba(counts)
    assert_allclose(fit(given, labels).predict_proba(given), expected)


@given(st.integers(0, 3000), st.integers(0, 3000), st.sampled_from([0, 0.25, 0.5]))
def test_the_likelihood_of_a_document_of_any_length(first, second, probability):
    exact = math.comb(first + second, first) * Fraction(probability) ** first
    exact *= Fraction(1 - probability) ** second
    actual = h.multinomial_likelihood([probability, 1 - probability], [first, second])
    assert actual == pytest.approx(float(exact), rel=1e-9, abs=1e-300)


@parametrize_models
def test_a_count_stored_as_several_entries_is_summed_and_left_unchanged(fit, estimator):
    counts = sparse.csr_array(([1.0, 2, 1, 0, 3], [1, 0, 1, 0, 1], [0, 3, 5]))
    expected = estimator().fit(counts.toarray(), [0, 1]).predict_proba(counts.toarray())
    assert_allclose(fit(counts, [0, 1]).predict_proba(counts), expected)
    assert counts.indices.tolist() == [1, 0, 1, 0, 1]


@pytest.mark.parametrize(("value", "message"), [(-1, "negative"), (np.nan, "NaN")])
def test_invalid_sparse_counts_are_refused(value, message):
    with pytest.raises(ValueError, match=f"^counts .*{message}"):
        h.fit_multinomial(sparse.csr_array([[1, value], [0, 2]]), [0, 1])
