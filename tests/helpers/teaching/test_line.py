"""What the line explorer draws, against an independent calculation."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from helpers.teaching import explore_line
from tests.helpers.teaching.test_descent import get_points, set_controls


@pytest.fixture
def data(rng):
    X = rng.normal(size=(200, 2))
    y = (X @ [2, 0.5] + rng.normal(size=200) > 0).astype(int)
    return X * [2, 1] + [1, 3], y, rng.normal([12, -4], size=(30, 2))


@pytest.mark.parametrize(("angle", "shift", "added"), [(0, 0.3, 0), (120, -0.5, 10), (-90, 0, 30)])
def test_lines_and_errors_match_scikit_learn(angle, shift, added, data):
    X, y, far = data
    (ax,) = set_controls(explore_line(*data), angle=angle, shift=shift, added=added)

    def compute_distance(points):  # rotate the plane until the blue side faces right
        rotated = ((points - X.mean(axis=0)) @ [1, 1j]) * np.exp(-1j * np.radians(angle))
        return rotated.real - shift * np.sqrt(np.trace(np.cov(X.T, bias=True)) / 2)

    model = LinearRegression().fit([*X, *far[:added]], [*y, *[1] * added])
    assert np.allclose(compute_distance(get_points(ax, "your line")), 0)
    assert np.allclose(model.predict(get_points(ax, "least squares")), 0.5)
    assert np.array_equal(get_points(ax, "far blue points"), far[:added])
    manual, fitted = np.mean((compute_distance(X) > 0) != y), np.mean((model.predict(X) > 0.5) != y)
    (caption,) = ax.texts
    assert caption.get_text() == f"training error: yours {manual:.2%}, least squares {fitted:.2%}"


@pytest.mark.parametrize("units", [(1, 3000), (1e6, 1)])
def test_slider_angle_is_the_screen_angle_for_unlike_units(units, data):
    X, y, far = data
    (ax,) = set_controls(explore_line(X * units, y, far * units), angle=30)
    dx, dy = np.diff(ax.transData.transform(get_points(ax, "your line")), axis=0)[0]
    assert np.degrees(np.arctan(dy / dx)) == pytest.approx(30 - 90)
    assert 0.3 < ax.bbox.width / ax.bbox.height < 3


def test_given_functions_produce_the_line_and_the_error(data):
    X, y, _ = data
    explorer = explore_line(
        *data,
        fit=lambda A, y: np.array([0, 0.1, 0]),
        classify=lambda scores: scores >= 0.3,
        error_rate=lambda z, z_hat: np.mean(z == z_hat),
        threshold=0.3,
    )
    (ax,) = explorer.figure.axes
    assert np.allclose(get_points(ax, "least squares")[:, 0], 3)
    assert ax.texts[0].get_text().endswith(f"least squares {np.mean((X[:, 0] >= 3) == y):.2%}")
