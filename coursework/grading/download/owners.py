"""Deciding from the whole download which student each file belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from coursework.grading.download.canvas import list_canvas_names, parse_canvas_names
from coursework.grading.download.format2 import get_format2_student
from coursework.grading.download.plain import (
    assign_plain_owners,
    compile_handout_pattern,
    is_wrapper,
)
from coursework.grading.download.platforms import parse_platform_names
from coursework.grading.download.tree import Owner, Tree


def assign_owners(root: Tree, notebook_stems: list[str]) -> dict[str, Owner]:
    """Return the owner of each path in `root` that has one. Raise a UserError if ambiguous."""
    owners = {}
    aliases: dict[str, dict[str, None]] = defaultdict(dict)
    for top, owner in _assign_class_directory(root, compile_handout_pattern(notebook_stems)):
        for node in top.list_nodes():
            owners[node.path] = owner
            aliases[owner.student] |= dict.fromkeys(_list_aliases(node, top, owner))
    claimants = defaultdict(set)
    for student, names in aliases.items():
        for name in (student, *names):
            claimants[name].add(student)
    unique_aliases = {
        student: tuple(name for name in names if name != student and len(claimants[name]) == 1)
        for student, names in aliases.items()
    }
    return {
        path: replace(owner, aliases=unique_aliases[owner.student])
        for path, owner in owners.items()
    }


def _list_aliases(node: Tree, top: Tree, owner: Owner) -> list[str]:
    """An earlier run may have been given either the root or the directory that holds `top`."""
    if not node.signature:
        return list(owner.aliases)
    paths = [node.path, top.name + node.path.removeprefix(top.path)]
    return [*(get_format2_student(path, node.signature.name) for path in paths), *owner.aliases]


def _assign_class_directory(
    directory: Tree, handout: re.Pattern[str]
) -> Iterator[tuple[Tree, Owner]]:
    """Yield the topmost nodes below `directory` that belong to one student each."""
    owners = parse_platform_names(list(directory.children))
    nodes = [node for node in directory.children.values() if node.name not in owners]
    owners |= parse_canvas_names(nodes)
    nodes = [node for node in nodes if node.name not in owners]
    candidates = [node for node in nodes if node.is_directory or node.signature]
    is_only_child = not owners and len(candidates) == 1
    plain_nodes = []
    for node in nodes:
        if _is_class_directory(node, is_only_child, handout):
            yield from _assign_class_directory(node, handout)
        else:
            plain_nodes.append(node)
    owners |= assign_plain_owners(plain_nodes, handout, len(owners))
    for name, owner in owners.items():
        yield directory.children[name], owner


def _is_class_directory(node: Tree, is_only_child: bool, handout: re.Pattern[str]) -> bool:
    if node.signature:
        return False
    if 2 * _count_platform_notebooks(node, is_only_child) > len(node.list_signatures()):
        return True
    return is_only_child and is_wrapper(node, handout)


def _count_platform_notebooks(directory: Tree, is_only_child: bool) -> int:
    """Return how many notebooks below `directory` have a platform's name in their path."""
    names = list(directory.children)
    platform_names = {*parse_platform_names(names), *list_canvas_names(names, is_only_child)}
    return sum(
        len(child.list_signatures())
        if name in platform_names
        else _count_platform_notebooks(child, is_only_child and len(names) == 1)
        for name, child in directory.children.items()
        if name in platform_names or child.children
    )
