"""Telling the given cells of a practice copy from the student's, with or without cell ids."""

import functools
import hashlib
import re
from collections.abc import Collection

from coursework.checking.statements import split_statements

GIVEN_CELL_ID = re.compile(r"practice-\d+")
PROGRESS_CALL = "\nprogress(TASKS, globals()"
ADDED_BY_RELEASE = re.compile(r"\Aif passed\(.*|^from \w+\.practice import .*", re.MULTILINE)


@functools.lru_cache(maxsize=4096)  # most cells are the same in a whole class
def compute_cell_digest(source: str) -> str:
    """Return a digest that is the same for a cell in the walkthrough and in its practice copy."""
    text = "".join(ADDED_BY_RELEASE.sub("", source).split())
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def is_given_cell(
    source: str, cell_id: str | None, digests: Collection[str], task_names: Collection[str]
) -> bool:
    """Return whether the release wrote this cell, and not for the student to fill in."""
    statements = split_statements(source)
    if compute_cell_digest(source) in digests or PROGRESS_CALL in source:
        return True
    if statements and all(each.is_check for each in statements):
        return True
    defined = {name for each in statements if each.is_definition for name in each.bound_names}
    is_answer = "# your code here" in source or (
        not defined.isdisjoint(task_names) and not ADDED_BY_RELEASE.search(source)
    )
    return bool(GIVEN_CELL_ID.fullmatch(cell_id or "")) and not is_answer
