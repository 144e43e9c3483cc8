"""The student strings of release format 2. Marks typed with that release are keyed by them."""

import re
from pathlib import PurePosixPath

from coursework.bundled import NOTEBOOKS

PLATFORM_PATTERNS = [
    r"(.+_\d+)_assignsubmission_",
    r"[^_]+_(.+)_attempt_\d{4}-\d\d-\d\d",
    r"(\d+)-\d+( - .+?) - ",
    r"([^_A-Z]+)(?:_LATE|_late)?(_\d{2,})_\d{5,}_",
]
NOTEBOOK_STEMS = [path.stem for path in NOTEBOOKS]
HANDOUT_NAME = re.compile(
    rf"(Copy of )?(practice_)?({'|'.join(NOTEBOOK_STEMS)})( ?\(\d\)|-Copy\d)?"
)


def get_format2_student(path: str, name_parameter: str) -> str:
    """Return the student of the notebook at the relative `path`, whose NAME is `name_parameter`."""
    first_part, separator, _ = path.partition("/")
    for pattern in PLATFORM_PATTERNS:
        if match := re.match(pattern, first_part):
            return "".join(match.groups())
    if separator:
        return first_part
    stem = PurePosixPath(path).stem
    return HANDOUT_NAME.sub("", stem).strip(" _-") or name_parameter or stem
