"""What `explore_ridge` draws, against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

from helpers.teaching import explore_ridge


@pytest.fixture
def points(rng):
    x, x_val = rng.uniform(-2, 2, (2, 15))
    y, y_val = np.sin([x, x_val]) * 5 + rng.normal(size=(2, 15))
    return x, y, x_val, y_val


def get_line_data(ax, label):
    (line,) = [line for line in ax.lines if line.get_label() == label]
    return line.get_xydata()


@pytest.mark.parametrize("degree, lam, row_count", [(1, 10, 15), (5, 0.03, 9), (12, 1, 4)])
def test_fit_and_learning_curve_match_scikit_learn(degree, lam, row_count, points):
    x, y, x_val, y_val = points
    explorer = explore_ridge(*points)
    for name, value in {"degree": degree, "lam": lam, "rows": row_count}.items():
        explorer.controls[name].value = value
    fit_ax, curve_ax = explorer.figure.axes

    def build_features(inputs):
        powers, reference = (np.vander(each, degree + 1)[:, :-1] for each in (inputs, x))
        return (powers - reference.mean(axis=0)) / reference.std(axis=0, ddof=1)

    training, validation = [], []
    for size in range(1, row_count + 1):
        predict = Ridge(lam).fit(build_features(x[:size]), y[:size]).predict
        training.append((size, mean_squared_error(y[:size], predict(build_features(x[:size]))) / 2))
        validation.append((size, mean_squared_error(y_val, predict(build_features(x_val))) / 2))
    assert np.allclose(get_line_data(curve_ax, "training"), training)
    assert np.allclose(get_line_data(curve_ax, "validation"), validation)
    grid, fitted = get_line_data(fit_ax, "fit").T
    assert np.allclose(fitted, predict(build_features(grid)))
    assert np.array_equal(get_line_data(fit_ax, "training rows").T, [x[:row_count], y[:row_count]])
    (caption,) = curve_ax.texts
    assert caption.get_text() == (
        f"training {training[-1][1]:.2f}, validation {validation[-1][1]:.2f}"
    )


def test_the_given_functions_replace_the_library(points):
    explorer = explore_ridge(
        *points,
        build_matrix=lambda inputs, degree: np.cos(degree * inputs)[:, np.newaxis],
        fit_ridge=lambda A, y, lam: np.array([lam]),
        learning_curve=lambda A, y, A_val, y_val, lam: (y, A[:, 0]),
        degree=15,
        lams=[7, 2, 2, 0.5],
    )
    fit_ax, curve_ax = explorer.figure.axes
    grid, fitted = get_line_data(fit_ax, "fit").T
    assert np.allclose(fitted, 2 * np.cos(15 * grid))
    assert np.allclose(get_line_data(curve_ax, "training")[:, 1], points[1])
    assert np.allclose(get_line_data(curve_ax, "validation")[:, 1], np.cos(15 * points[0]))
    assert [lam for _, lam in explorer.controls["lam"].options] == [0.5, 2, 7]
