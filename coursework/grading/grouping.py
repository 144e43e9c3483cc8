"""Grouping values by a key."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def group_by(values: Iterable[Value], get_key: Callable[[Value], Key]) -> dict[Key, list[Value]]:
    """Keep the order of `values`, which need not be sorted as for itertools.groupby."""
    groups: dict[Key, list[Value]] = {}
    for value in values:
        groups.setdefault(get_key(value), []).append(value)
    return groups
