"""Classify the text of a cell: a number, a word, or neither."""

import re
from collections.abc import Collection, Iterable

NUMBER = re.compile(r"[-+−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
AMBIGUOUS_NUMBER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1.150 may be 1.15 or 1150
GROUPED_NUMBER = re.compile(r"[-+−]?[1-9]\d{0,2}([\s,.']\d{3})+([.,]\d+)?")  # 1 200 000,5
ALPHANUMERIC = re.compile(r"[^\W_]")


def select_numbers(cells: Iterable[str]) -> list[str]:
    return list(filter(NUMBER.fullmatch, cells))


def select_words(cells: Iterable[str], missing: Collection[str]) -> list[str]:
    """Return the cells that are neither numbers, nor in `missing`, nor mere punctuation."""
    return [
        cell
        for cell in cells
        if not NUMBER.fullmatch(cell) and cell not in missing and ALPHANUMERIC.search(cell)
    ]


def detect_decimal_mark(cells: Iterable[str]) -> str:
    """Return the decimal mark of the unambiguous numbers in `cells`, or "" if none has one."""
    numbers = "".join(n for n in select_numbers(cells) if not AMBIGUOUS_NUMBER.fullmatch(n))
    mark = max(".,", key=numbers.count)
    return mark if mark in numbers else ""
