"""What the fork server loads once, for all its children.

`helpers.teaching` and `helpers.practice` attach themselves to the running shell when they are
imported, so each child imports them itself.
"""

import gc
import importlib
import os

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import helpers
from coursework.course import load_bundled_assignments

MODULE_NAMES = """
    IPython.core.interactiveshell IPython.core.completer IPython.core.magics IPython.display
    ipykernel.kernelapp ipykernel.debugger ipywidgets tqdm pytest
    matplotlib.backends.backend_svg contourpy fpdf mistune ziamath.zmath
    coursework.checking.checker coursework.latex tests.support.forking
"""
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # as ipykernel's kernelspec does
for name in MODULE_NAMES.split():
    importlib.import_module(name)

FigureCanvasAgg(Figure()).figure.subplots().figure.canvas.draw()  # loads the font
helpers.load_red_blue()  # loads the encoding detector
load_bundled_assignments()
gc.freeze()  # or each child's first collection would copy every page
gc.set_threshold(20_000)
