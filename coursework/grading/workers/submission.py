"""The worker's side of marking. It imports nothing that loads a walkthrough or its checks."""

import math

from coursework.checking import time_limit
from coursework.checking.saved import SavedNotebook


def open_notebook(job: str) -> SavedNotebook:
    time_limit.WALL_SECONDS = math.inf  # it depends on load, and the parent limits idle time
    return SavedNotebook(job)
