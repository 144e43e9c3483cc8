"""Logistic regression, against numerical gradients and statsmodels."""

import itertools
import os

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, special
from sklearn import metrics

import helpers as h
from helpers import _descent
from tests.support.regression_problems import make_regression, rngs, seeds

objectives = st.sampled_from(["mse", "nll"])


@given(rngs, objectives)
def test_gradient_step_matches_numerical_gradient(rng, objective):
    (A, _), y, start = make_regression(rng, 20, 3), np.arange(20) % 2, rng.uniform(-1, 1, 4)
    metric = metrics.log_loss if objective == "nll" else metrics.brier_score_loss
    slopes = optimize.approx_fprime(start, lambda point: metric(y, special.expit(A @ point)))
    assert_allclose(h.logistic_loss(A, y, start, objective), metric(y, special.expit(A @ start)))
    assert_allclose(h.gradient_step(A, y, start, 2, objective), start - 2 * slopes, atol=1e-6)


@given(rngs, objectives, st.sampled_from([15, _descent.BLOCK_SIZE // 5 + 100]))  # one block, or two
def test_runs_in_a_batch_match_single_steps(rng, objective, row_count):
    (A, signal), starts = make_regression(rng, row_count, 2), rng.normal(size=(5, 3))
    batch = h.gradient_descent(A, signal > 0, starts, 0.5, 3, objective)
    for run, weights in enumerate(starts):
        for _ in range(3):
            weights = h.gradient_step(A, signal > 0, weights, 0.5, objective)
        assert_allclose(batch.weights[run], weights)
        assert_allclose(batch.losses[run, -1], h.logistic_loss(A, signal > 0, weights, objective))


def test_descent_reaches_the_maximum_likelihood(rng):
    A, signal = make_regression(rng, 300, 3)
    run = h.gradient_descent(A, signal > 0, np.zeros(4), 3, 3000, "nll")
    assert_allclose(run.weights, sm.Logit(signal > 0, A).fit(disp=0).params, rtol=1e-6)


def test_stopping_rule_applies_to_each_run(rng):
    (A, signal), starts = make_regression(rng, 50, 2), rng.normal(size=(4, 3))
    batch = h.gradient_descent(A, signal > 0, starts, 1, 200)
    steps, weights = batch.stopped_by(h.should_stop)
    changes = np.abs(batch.losses[:, 10:] - batch.losses[:, :-10])
    assert_array_equal(steps, 10 + (changes <= 0.01 * batch.losses[:, :1]).argmax(axis=1))
    assert_allclose(weights[2], h.gradient_descent(A, signal > 0, starts[2], 1, steps[2]).weights)
    assert_array_equal(batch.stopped_by(lambda losses: False)[0], 200)


@given(seeds, st.sampled_from(["mse", "nll"]), st.sampled_from([1, 10_000]))
def test_huge_scores_and_separable_data_stay_finite(seed, objective, rate):
    x = np.random.default_rng(seed).choice([-1.0, 1.0], 20)
    A, y = h.design_matrix(x), x > 0
    run = h.gradient_descent(A, y, [[0, 1000], [0, -1000], [0, 0]], rate, 30, objective)
    assert np.isfinite(run.path).all() and np.isfinite(run.losses).all()
    assert run.losses[1, 0] == pytest.approx(1000 if objective == "nll" else 1)
    assert_allclose(h.sigmoid(1000 * x), x > 0)


@pytest.mark.parametrize("objective", ["mse", "nll"])
def test_threads_give_the_results_of_single_runs(objective, rng, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    (A, targets), starts = make_regression(rng, 5000, 2), rng.normal(size=(25, 3))
    starts[-1] *= 1000  # overflows exp, which must not warn in a worker thread either
    batch = h.gradient_descent(A, targets > 0, starts, 0.5, 3, objective)
    for index, start in enumerate(starts):
        run = h.gradient_descent(A, targets > 0, start, 0.5, 3, objective)
        assert_allclose(batch.path[index], run.path)
        assert_allclose(batch.losses[index], run.losses)


def test_an_interrupt_stops_every_thread(rng, monkeypatch):
    calls = itertools.count()
    evaluate = _descent.evaluate_mse

    def interrupt_first_group(margins, slopes):
        if len(margins) == 9:  # of 17 runs on two threads
            raise KeyboardInterrupt
        next(calls)
        return evaluate(margins, slopes)

    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(_descent, "evaluate_mse", interrupt_first_group)
    A, targets = make_regression(rng, 5000, 1)
    with pytest.raises(KeyboardInterrupt):
        h.gradient_descent(A, targets > 0, np.zeros((17, 2)), 1, 50_000)
    assert next(calls) < 50_000


@pytest.mark.parametrize("objective", ["mse", "nll"])
def test_overflowing_weights_count_as_diverged(objective):
    assert h.gradient_descent([[1, 1e9], [1, -1e9]], [1, 0], [0, 0], 1e308, 3, objective).diverged


@given(rngs, objectives)
def test_row_by_row_pass_is_one_gradient_step_per_row(rng, objective):
    (A, targets), start = make_regression(rng, 6, 2), rng.normal(size=3)
    expected = start
    for row, target in zip(A, targets, strict=True):
        expected = h.gradient_step([row], [target > 0], expected, 3 / 6, objective)
    assert_allclose(h.row_by_row_pass(A, targets > 0, start, 3, objective), expected)
