"""The notebooks' display functions: sentences, tables, figures, explorers and reports."""

import inspect
import typing

from coursework.display.execution_guard import seeded as seeded
from coursework.display.execution_guard import stop_if as stop_if
from coursework.display.figures import figure as figure
from coursework.display.text import agree as agree
from coursework.display.text import exact as exact
from coursework.display.text import finding as finding
from coursework.display.text import plain as plain
from coursework.display.text import say as say
from coursework.display.text import show_source as show_source
from coursework.display.text import table as table
from helpers.teaching.audit import audit_heart as audit_heart
from helpers.teaching.audit import audit_split as audit_split
from helpers.teaching.audit import extract_features_and_label as extract_features_and_label
from helpers.teaching.audit import label_is_backwards as label_is_backwards
from helpers.teaching.drawing import draw_band as draw_band
from helpers.teaching.drawing import draw_boundary as draw_boundary
from helpers.teaching.drawing import draw_boxes as draw_boxes
from helpers.teaching.drawing import draw_classes as draw_classes
from helpers.teaching.drawing import draw_errors as draw_errors
from helpers.teaching.drawing import draw_line as draw_line
from helpers.teaching.drawing import draw_line_through as draw_line_through
from helpers.teaching.drawing import draw_rings as draw_rings
from helpers.teaching.drawing import draw_shade as draw_shade
from helpers.teaching.drawing import draw_word_bars as draw_word_bars
from helpers.teaching.drawing import error_axis as error_axis
from helpers.teaching.explorers.bayes import explore_subject as explore_subject
from helpers.teaching.explorers.bayes import explore_test as explore_test
from helpers.teaching.explorers.descent import explore_descent as explore_descent
from helpers.teaching.explorers.line import explore_line as explore_line
from helpers.teaching.explorers.ridge import explore_ridge as explore_ridge
from helpers.teaching.explorers.threshold import explore_threshold as explore_threshold
from helpers.teaching.explorers.threshold import fit_and_score as fit_and_score
from helpers.teaching.report import write_report as write_report
from helpers.teaching.settings import require_penalties as require_penalties
from helpers.teaching.settings import require_possible_result as require_possible_result

if not typing.TYPE_CHECKING:  # so that `import *` exports no submodule
    __all__ = [name for name in dir() if not inspect.ismodule(globals()[name]) and name[0] != "_"]
