"""Losses and scores, against scikit-learn."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics

import helpers as h
from tests.support.regression_problems import rngs


@given(rngs, st.integers(1, 30))
def test_losses_match_sklearn(rng, row_count):
    t_hat, t = rng.integers(0, 2, (2, row_count))
    (tn, fp), (fn, tp) = metrics.confusion_matrix([*t, 0, 1], [*t_hat, 0, 1]) - np.eye(2)
    scores = metrics.precision_recall_fscore_support(t, t_hat, average="binary", zero_division=0)
    assert h.confusion_counts(t_hat, t) == (tp, fp, fn, tn)
    assert_allclose(h.detection_error_loss(t_hat, t), metrics.zero_one_loss(t, t_hat))
    assert_allclose(h.cost_loss(t_hat, t, 2, 7), (2 * fp + 7 * fn) / row_count)
    assert_allclose(h.mse_loss(t_hat.astype("uint8"), t.astype("uint8")), (fp + fn) / row_count)
    assert_allclose([*h.precision_recall(t_hat, t), h.f_score(*scores[:2])], scores[:3])
