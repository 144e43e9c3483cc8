"""What a student waits for: Run All, and a slider."""

import io
import itertools
import tempfile
from functools import partial

import nbformat
import numpy as np
from matplotlib.figure import Figure

from coursework.bundled import NOTEBOOKS
from coursework.execution import execute_notebook
from tests.benchmarks.measure import describe_processor, measure_seconds
from tests.support.explorer_examples import EXPLORERS

# For each explorer, a control and two values to move it between, at the slow end.
MOVES = {
    "threshold": ("order", 12, 13),
    "descent": ("rate", 3, 1),
    "line": ("added", 200, 190),
    "ridge": ("degree", 12, 11),
    "test": ("positives", 2, 3),
    "subject": (
        "subject",
        "free money for you now",
        "free money for your new linux bug report today",
    ),
}


def time_run_all():
    """The notebooks and the baseline take turns, so that a slow minute slows them all."""
    imports = nbformat.v4.new_code_cell("import numpy, scipy, pandas, matplotlib.pyplot")
    bare = nbformat.v4.new_notebook(cells=[imports])
    notebooks = [bare, *(nbformat.read(path, as_version=4) for path in NOTEBOOKS)]
    with tempfile.TemporaryDirectory() as directory:
        runs = [partial(execute_notebook, notebook, directory) for notebook in notebooks]
        rounds = [[measure_seconds(run, budget=0, min_calls=1) for run in runs] for _ in range(3)]
    baseline, *times = np.median(rounds, axis=0)
    for path, time in zip(NOTEBOOKS, times, strict=True):
        yield path.stem, time, baseline


def time_slider_steps():
    for name, (key, *settings) in MOVES.items():
        explorer, values = EXPLORERS[name](), itertools.cycle(settings)
        if name == "descent":
            explorer.controls["steps"].value = 1000
        size, dpi = explorer.figure.get_size_inches(), explorer.figure.dpi

        def move_control(control=explorer.controls[key], values=values):
            control.value = next(values)

        def save_empty_figure(size=size, dpi=dpi):
            Figure(size, dpi).savefig(io.BytesIO(), format="png")

        yield f"explore_{name}", measure_seconds(move_control), measure_seconds(save_empty_figure)


if __name__ == "__main__":
    print(describe_processor())
    for work, measure in (("Run All", time_run_all), ("One slider step", time_slider_steps)):
        print(f"\n| {work} | Time | Baseline |\n|---|--:|--:|")
        for name, time, baseline in measure():
            print(f"| `{name}` | {time * 1000:,.0f} ms | {baseline * 1000:,.0f} ms |")
