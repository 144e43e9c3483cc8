"""The explorers, and the controls and styles that they share."""

from collections.abc import Sequence

from ipywidgets import SelectionSlider
from matplotlib.axes import Axes

from coursework.display.figures import BLUE, RED

TRAINING = {"color": BLUE, "label": "training"}
HELD_OUT = {"color": RED, "linestyle": "--"}


def create_slider(description: str, values: Sequence[float], initial: float) -> SelectionSlider:
    options = [(f"{value:g}", value) for value in values]
    return SelectionSlider(description=description, options=options, value=initial)


def draw_caption(ax: Axes, text: str) -> None:
    ax.text(0.5, 1.03, text, ha="center", transform=ax.transAxes, parse_math=False)
