"""No caption, legend or tick label of a figure or an explorer is cut off."""

import pytest

from coursework.display import configuration
from coursework.export.kernel import EXPORT_CONFIGURATION
from helpers import teaching
from tests.support.explorer_examples import EXPLORERS


def assert_inside(figure, artists):
    bounds = figure.bbox.padded(0.5)
    for artist in artists:
        corners = artist.get_window_extent().corners()
        assert all(bounds.contains(*corner) for corner in corners), artist


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("kind", ["bar", "barh"])
@pytest.mark.parametrize("label_count, word_count", [(2, 16), (3, 8), (12, 3)])
def test_long_labels_are_whole_and_inside_the_picture(kind, label_count, word_count):
    names = [f"{number}{' lengthy' * word_count}" for number in range(label_count)]
    with teaching.figure("alt", "x", "y") as ax:
        getattr(ax, kind)(names, range(label_count))
        for name in "WXYZ":
            ax.plot([], label=name * 14)
    labels = ax.get_xticklabels() if kind == "bar" else ax.get_yticklabels()
    assert [label.get_text().replace("\n", " ") for label in labels] == names
    assert_inside(ax.figure, [*labels, *ax.figure.legends])
    boxes = [label.get_window_extent() for label in labels]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * label_count


@pytest.mark.parametrize("name", EXPLORERS)
def test_captions_fit_the_smaller_figures_of_an_export(name, monkeypatch):
    monkeypatch.setattr(configuration, "_configuration", EXPORT_CONFIGURATION)
    figure = EXPLORERS[name]().figure
    assert_inside(figure, [*figure.legends, *(text for ax in figure.axes for text in ax.texts)])
