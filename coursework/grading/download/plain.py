"""Layouts with no platform: a directory for each student, or loose files."""

import itertools
import re
from collections import defaultdict
from pathlib import PurePosixPath

from coursework.errors import UserError
from coursework.grading.download.tree import (
    Owner,
    Signature,
    Tree,
    are_names_compatible,
    find_conflict,
    group_by_assignment,
    has_one_signer,
)

COPY_SUFFIX = r"(?: ?\(\d+\)|-Copy\d+| - Copy| copy)"
VERSION_WORD = r"(?:v|version|attempt)[ _]?\d+|final|draft|old|new"
VERSION_MARKER = re.compile(rf"{COPY_SUFFIX}|(?<![a-z])(?:{VERSION_WORD})(?![a-z])", re.IGNORECASE)
STUDENT_NUMBER = re.compile(r"\d{5,}")
SEPARATORS = " _-"
# One student rarely has this many unrelated names for one notebook, or this many copies of it.
SUSPICIOUS_NAME_COUNT = 3
CLASS_COPY_COUNT = 10
LAYOUT_ADVICE = "Give each student one directory, directly in the directory that you mark"


def compile_handout_pattern(notebook_stems: list[str]) -> re.Pattern[str]:
    """Return a pattern for a handout's file stem, as browsers and Jupyter rename it."""
    stems = "|".join(map(re.escape, sorted(notebook_stems, key=len, reverse=True))) or "(?!)"
    # The boundaries keep the stem `hw` out of the name `ashwin`.
    return re.compile(
        rf"(?:Copy of )?(?:practice_|(?<![^\W_]))(?:{stems})(?![^\W_]){COPY_SUFFIX}*", re.IGNORECASE
    )


def assign_plain_owners(
    nodes: list[Tree], handout: re.Pattern[str], platform_name_count: int
) -> dict[str, Owner]:
    """Return the owners of `nodes` by name. A loose file that is no student's has none.

    `platform_name_count` is the number of their siblings that a platform has named.
    """
    directories = [node for node in nodes if node.is_directory]
    notebooks = [node for node in nodes if node.signature and not node.is_directory]
    is_usual_layout = len(directories) >= len(notebooks) + platform_name_count
    _check_student_directories(directories, handout)
    for directory in directories:
        _check_file_names(directory, handout, is_usual_layout)
    students = {node.name: _get_directory_student(node, handout) for node in directories}
    students |= _name_loose_notebooks(notebooks, handout)
    known_students = set(students.values())
    students_by_stem = {_get_stem(node): students[node.name] for node in notebooks}
    for node in nodes:
        student = students_by_stem.get(_get_stem(node)) or _remove_handout_name(node, handout)
        if student in known_students:
            students.setdefault(node.name, student)
    return {name: Owner(student) for name, student in students.items()}


def is_wrapper(directory: Tree, handout: re.Pattern[str]) -> bool:
    """Return whether the only directory of a download holds a class, and not one student."""
    children = [child for child in directory.children.values() if child.list_signatures()]
    signatures = directory.list_signatures()
    if len(children) == 1 and children[0].is_directory:
        return is_wrapper(children[0], handout)
    if len(children) < 2:
        return False
    if find_conflict(signatures) or _count_copies(directory) >= CLASS_COPY_COUNT:
        return True
    if _has_copies_in_subdirectories(directory):
        return True
    if has_one_signer(signatures):
        return False
    subdirectories = [child for child in children if child.is_directory]
    if len(subdirectories) > 1 and _count_copies(directory) == 1:
        raise UserError(
            f"Ambiguous layout: the subdirectories of {directory.path} are one student's, or one "
            "for each student. If one student's, move the notebooks up into that directory. "
            "Otherwise, mark that directory"
        )
    if _count_copies(directory) > 1 and _are_numbered(children, handout):
        return True
    return len({_find_identifier(child, handout) for child in children} - {""}) > 1


def _are_numbered(nodes: list[Tree], handout: re.Pattern[str]) -> bool:
    """Return whether the names differ in a number alone, as sa01 and sa02 do."""
    names = {_find_own_name(node, handout) for node in nodes}
    return len(names) > 1 and len({re.sub(r"\d{2,}", "#", name) for name in names}) == 1


def _has_copies_in_subdirectories(directory: Tree) -> bool:
    """Return whether one notebook occurs in two subdirectories that are not named as versions."""
    parents = defaultdict(set)
    for node, signature in directory.list_notebooks():
        parent = node.path.removeprefix(f"{directory.path}/").rpartition("/")[0]
        if name := _remove_version(parent):
            # A zip that was unpacked beside itself is not a second student.
            parents[signature.assignment, ".zip" in name.lower()].add(name)
    return any(len(names) > 1 for names in parents.values())


def _count_copies(directory: Tree) -> int:
    return max(map(len, group_by_assignment(directory.list_signatures())), default=0)


def _remove_version(name: str) -> str:
    return VERSION_MARKER.sub("", name).strip(SEPARATORS)


def _find_own_name(node: Tree, handout: re.Pattern[str]) -> str:
    """Return the part of the file's name that is neither the handout's nor a version."""
    return _remove_version(_remove_handout_name(node, handout))


def _find_identifier(node: Tree, handout: re.Pattern[str]) -> str:
    """Return a student number in the file's name, or else the text before the handout's name."""
    stem = _remove_version(_get_stem(node))
    if number := STUDENT_NUMBER.search(stem):
        return number[0]
    match = handout.search(stem)
    return stem[: match.start()].strip(SEPARATORS) if match else ""


def _check_student_directories(directories: list[Tree], handout: re.Pattern[str]) -> None:
    """Raise a UserError if a directory may hold the work of several students."""
    for directory in directories:
        for signatures in group_by_assignment(directory.list_signatures()):
            if conflict := find_conflict(signatures):
                first, second = map(_describe_signer, conflict)
                raise UserError(
                    f"Ambiguous layout: {directory.path} holds copies of one notebook signed "
                    f"{first!r} and {second!r}. {LAYOUT_ADVICE}"
                )
    suspects = [directory for directory in directories if _may_hold_class(directory, handout)]
    for directory in suspects:
        is_majority = 2 * _count_notebooks(suspects) > _count_notebooks(directories)
        if is_majority or _count_copies(directory) >= CLASS_COPY_COUNT:
            raise UserError(
                f"Ambiguous layout: {directory.path} holds {_count_copies(directory)} copies of "
                f"one notebook. If one student wrote them, remove the superseded ones. "
                f"{LAYOUT_ADVICE}"
            )


def _check_file_names(directory: Tree, handout: re.Pattern[str], is_usual_layout: bool) -> None:
    """Raise a UserError if unsigned copies of one notebook may be named after different students.

    Unless a directory for each student `is_usual_layout`, this one may be a collection, such as
    `late`, so any two unrelated names count.
    """
    find_name = _find_identifier if is_usual_layout else _find_own_name
    signatures = {node.path: signature for node, signature in directory.list_notebooks()}
    names = {node.path: find_name(node, handout) for node, _ in directory.list_notebooks()}
    for first, second in itertools.combinations(filter(names.get, names), 2):
        if (
            signatures[first].assignment == signatures[second].assignment
            and not signatures[first].matches(signatures[second])
            and not are_names_compatible(names[first], names[second])
        ):
            raise UserError(
                f"Ambiguous layout: {first} and {second} may be two students' notebooks. "
                f"If one student wrote them, remove the superseded one. {LAYOUT_ADVICE}"
            )


def _count_notebooks(directories: list[Tree]) -> int:
    return sum(len(directory.list_signatures()) for directory in directories)


def _may_hold_class(directory: Tree, handout: re.Pattern[str]) -> bool:
    if has_one_signer(directory.list_signatures()):
        return False
    names = defaultdict(set)
    for node, signature in directory.list_notebooks():
        names[signature.assignment].add(_find_own_name(node, handout))
    return (
        _count_copies(directory) >= CLASS_COPY_COUNT
        or any(len(own) >= SUSPICIOUS_NAME_COUNT for own in names.values())
        or _has_copies_in_subdirectories(directory)
    )


def _describe_signer(signature: Signature) -> str:
    return f"{signature.name} {signature.student_number}".strip()[:60]


def _get_directory_student(directory: Tree, handout: re.Pattern[str]) -> str:
    if directory.name.lower().endswith(".zip"):
        return _remove_handout_name(directory, handout) or _get_stem(directory)
    return directory.name


def _name_loose_notebooks(notebooks: list[Tree], handout: re.Pattern[str]) -> dict[str, str]:
    groups = defaultdict(list)
    for node in notebooks:
        signature = node.signature or Signature()
        student = _remove_handout_name(node, handout) or signature.name or signature.student_number
        groups[student or _get_stem(node)].append((node, signature))
    students = {}
    for student, group in groups.items():
        signatures = [signature for _, signature in group]
        # A name in the file's name outweighs a NAME that is spelled differently in two notebooks.
        is_named_by_file = all(_remove_handout_name(node, handout) for node, _ in group)
        comparable = group_by_assignment(signatures) if is_named_by_file else [signatures]
        has_namesakes = any(map(find_conflict, comparable))
        for node, signature in group:
            qualifier = signature.student_number or signature.name or node.name
            students[node.name] = f"{student} ({qualifier})" if has_namesakes else student
    return students


def _remove_handout_name(node: Tree, handout: re.Pattern[str]) -> str:
    return handout.sub("", _get_stem(node)).strip(SEPARATORS)


def _get_stem(node: Tree) -> str:
    return PurePosixPath(node.name).stem
