"""What the threshold explorer draws, against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import confusion_matrix

from helpers.teaching import explore_threshold


@pytest.fixture
def split(rng):
    X = rng.normal(size=(150, 5))
    t = (X @ np.linspace(2, 0.5, 5) + rng.normal(size=150) > 0).astype(int)
    return X[:90], t[:90], X[90:], t[90:]


@pytest.mark.parametrize("order, direction, threshold", [(2, 1, 0.5), (2, -1, 0.4), (5, -1, 0.7)])
def test_scores_counts_and_losses(order, direction, threshold, split):
    X, t, X_test, t_test = split
    explorer = explore_threshold(*split)
    for name, value in {"order": order, "direction": direction, "threshold": threshold}.items():
        explorer.controls[name].value = value
    (ax,) = explorer.figure.axes
    lines = {line.get_label(): line.get_xydata() for line in ax.lines}

    columns = list(range(order)) if direction == 1 else list(range(5 - order, 5))
    scores = LinearRegression().fit(X[:, columns], t).predict(X_test[:, columns])
    for label in (0, 1):
        x, y = lines[f"t = {label}"].T
        assert np.allclose(x, scores[t_test == label].clip(-0.58, 1.58))
        assert (y.round() == label).all()
    assert np.allclose(lines["threshold"][:, 0], threshold)
    (tn, fp), (fn, tp) = confusion_matrix(t_test, scores > threshold)
    corners = {
        (text.get_position()[0] > 0.5, text.get_position()[1] > 1): text.get_text()
        for text in ax.texts[:4]
    }
    assert corners == {
        (False, False): f"true negatives: {tn}",
        (True, False): f"false alarms: {fp}",
        (False, True): f"misses: {fn}",
        (True, True): f"true positives: {tp}",
    }
    error, cost = (fp + fn) / 60, (10 * fp + 3 * fn) / 60
    assert ax.texts[-1].get_text() == f"detection error {error:.3f}     mean cost {cost:.3f}"


@pytest.mark.parametrize("threshold", [-0.2, 0.33, 1.2])
def test_initial_threshold_is_kept_and_exported(threshold, split):
    explorer = explore_threshold(*split, threshold=threshold)
    assert explorer.controls["threshold"].value == threshold
    assert threshold in explorer.stops["threshold"]
