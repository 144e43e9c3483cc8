"""The plot elements, read back from their artists."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from helpers import teaching


@pytest.fixture
def ax():
    return Figure().add_subplot(xlim=(-2, 2), ylim=(-3, 3))


@pytest.mark.parametrize("weights", [(1, 2, -1), (0, 1, 0), (0, 0, 1)])
def test_line_lies_at_its_level_and_keeps_the_limits(weights, ax):
    teaching.draw_line(ax, np.array(weights), 0.5, "boundary")
    points = ax.lines[0].get_xydata()
    assert np.allclose(weights[0] + points @ weights[1:], 0.5)
    assert (np.abs(points[[0, -1]]) > [2, 3]).any(axis=1).all()
    assert (ax.get_xlim(), ax.get_ylim()) == ((-2, 2), (-3, 3))


def test_boundary_is_the_zero_contour(ax):
    teaching.draw_boundary(ax, lambda points: np.hypot(*points.T) - 1, "circle", color="red")
    assert np.allclose(np.hypot(*ax.collections[0].get_paths()[0].vertices.T), 1, atol=1e-3)
    assert (ax.lines[0].get_label(), ax.lines[0].get_color()) == ("circle", "red")


def test_no_boundary_is_drawn_for_a_score_of_one_sign(ax):
    teaching.draw_boundary(ax, lambda points: points[:, 0] + 5, "outside")
    teaching.draw_line(ax, np.array([1, 0, 0]), 0.5, "constant")
    assert not ax.collections and not ax.lines


def test_band_spans_the_10th_to_the_90th_percentile(ax):
    teaching.draw_band(ax, np.arange(2), np.outer(np.arange(11) ** 2, [1, 2]), "-", "mean")
    assert list(ax.lines[0].get_ydata()) == [35, 70]
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {1, 81, 2, 162}
