"""The hand-in of notebooks 2 and 3, which is a draft while it holds a sample of this course."""

import hashlib
from pathlib import Path
from typing import Any

from coursework import report

SAMPLE_BIRTHDAY = "0314"
# The sample discussions of formats 1 and 2 have no line that says so, so a digest identifies them.
SAMPLE_DIGESTS = ("e47b553372f965d2", "b7c61c943e6b04ef", "28bfac06c958d601", "4658fb81c41fd27f")


def write_report(
    path: str | Path, title: str, *parts: Any, birthday: str | None = None, **options: Any
) -> None:
    """Write a PDF from Markdown texts, tables, figures and {heading: parts}.

    `options` are `one_page`, `name` and `student_number`. The PDF is marked as a draft while `name`
    is empty, or `birthday` or a text is still the sample.
    """
    missing_items = ["your own birthday"] if birthday == SAMPLE_BIRTHDAY else []
    report.write_report(
        path, title, *parts, missing_items=missing_items, is_sample=_is_sample, **options
    )


def _is_sample(text: str) -> bool:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest().startswith(SAMPLE_DIGESTS)
