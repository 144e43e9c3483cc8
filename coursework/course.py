"""The assignments of one command, and the identification of a notebook among them."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coursework.assignment import Assignment
from coursework.bundled import PATHS_BY_ID, load_released_formats, resolve_ids
from coursework.errors import UserError
from coursework.items import Item
from coursework.notebook import Node, get_code_sources, get_coursework_metadata, read_notebook

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Match:
    """`items` have the points and wording of the copy's format. A `problem` forbids marking."""

    assignment: Assignment
    items: list[Item]
    problem: str = ""


@functools.cache
def load_bundled_assignments() -> dict[str, Assignment]:
    return {
        key: Assignment(path, read_notebook(path), key, is_bundled=True)
        for key, path in PATHS_BY_ID.items()
    }


def load_assignment(path: Path) -> Assignment:
    """Return the bundled assignment at `path`, or else read a teacher's."""
    bundled = [each for each in load_bundled_assignments().values() if path.samefile(each.path)]
    return bundled[0] if bundled else _read_assignment(path)


def _read_assignment(path: Path) -> Assignment:
    """Refuse a walkthrough from which no sound assignment can be made."""
    bundled, notebook = load_bundled_assignments(), read_notebook(path)
    stored_id = str(get_coursework_metadata(notebook).get("assignment") or "")
    base = _find_base(notebook, stored_id)
    own_id = stored_id if stored_id and stored_id not in bundled else ""
    assignment_id = own_id or (base.id if base else re.sub(r"[^\w-]+", "-", path.stem))
    if not re.fullmatch(r"[\w-]+", assignment_id) or (assignment_id in bundled and not base):
        raise UserError(
            f"{path}: the assignment id {assignment_id!r} must be letters, digits, - and _, and "
            "not that of a bundled notebook. Set coursework.assignment in the notebook's metadata"
        )
    assignment = Assignment(path.absolute(), notebook, assignment_id, base)
    if not assignment.items:
        raise UserError(f"{path} has no cell tagged `solution` or `answer`")
    return assignment


def _find_base(notebook: Node, stored_id: str) -> Assignment | None:
    """Return the bundled assignment of which `notebook` is an edited copy."""
    defined_names = _find_defined_names(get_code_sources(notebook))
    sources = {cell.source for cell in notebook.cells}
    for assignment in load_bundled_assignments().values():
        task_count = len(defined_names.intersection(assignment.task_names))
        if 2 * task_count > len(assignment.task_names):
            return assignment
        # A shortened copy has few of the tasks, and may have been given an id of its own.
        if assignment.id == stored_id and 2 * task_count > len(defined_names):
            return assignment
        unchanged_sources = sources.intersection(cell.source for cell in assignment.notebook.cells)
        if task_count and 2 * len(unchanged_sources) > len(sources):
            return assignment
    return None


def _find_defined_names(sources: Sequence[str]) -> set[str]:
    return set(re.findall(r"\bdef\s+(\w+)", "\n".join(sources)))


class Course:
    """The walkthroughs of `--from` and the bundled ones of `--only`, or else all bundled ones."""

    def __init__(self, sources: Sequence[Path] = (), only: Sequence[str] | None = None) -> None:
        own: dict[str, Assignment] = {}
        for assignment in map(_read_assignment, sources):
            if (other := own.setdefault(assignment.id, assignment)) is not assignment:
                raise UserError(
                    f"{other.path.name} and {assignment.path.name} are two copies of assignment "
                    f"{assignment.id}. Give one another coursework.assignment in its metadata"
                )
        bundled = load_bundled_assignments()
        own_names = {name for key, each in own.items() for name in (key, each.path.stem)}
        selected = resolve_ids([name for name in only or [] if name not in own_names])
        chosen = {key: bundled[key] for key in selected} | own or bundled
        self.assignments = list(chosen.values())
        self.is_restricted = bool(only)
        self._known = list((bundled | own).values())

    def identify(self, notebook: Node) -> Match | None:
        """Return the assignment and format of a copy: by its metadata, or else by its tasks."""
        metadata = get_coursework_metadata(notebook)
        text = "\n".join(cell.source for cell in notebook.cells)
        is_from_teacher = "walkthrough" in metadata or "Checker.from_record(" in text
        match = self._identify_by_metadata(metadata) or self._identify_by_contents(text)
        if match is None:
            return None
        if is_from_teacher and match.assignment.is_bundled:
            name = str(metadata.get("walkthrough", "NOTEBOOK"))[:80]
            problem = f"set from a teacher's own walkthrough: give --from {name}"
            return Match(match.assignment, match.items, problem)
        if self.is_restricted and match.assignment not in self.assignments:
            return Match(match.assignment, match.items, "not among the notebooks of --only")
        return match

    def _identify_by_metadata(self, metadata: dict[str, Any]) -> Match | None:
        for assignment in self._known:
            if assignment.id == str(metadata.get("assignment")):
                formats = self._list_formats(assignment)
                stored = (match for version, match in formats if version == metadata.get("format"))
                return next(stored, Match(assignment, assignment.items))
        return None

    def _identify_by_contents(self, text: str) -> Match | None:
        checked_names = set(re.findall(r"= checked\((\w+)", text))
        names = checked_names | _find_defined_names([text])
        names |= set(re.findall(r"\w+", " ".join(re.findall(r"show_source\((.*)\)", text))))
        best, best_score = None, (0.0, 0)
        for assignment in self._known:
            for _, match in self._list_formats(assignment):
                tasks = {item.name for item in match.items if not item.question}
                shared_count = len(tasks & names)
                has_only_these = bool(checked_names) and checked_names <= tasks
                has_other_tasks = 2 * len(checked_names - tasks) >= len(checked_names) > 0
                if has_other_tasks or not (has_only_these or 2 * shared_count > len(tasks)):
                    continue
                found = [item.question in text for item in match.items if item.question]
                score = shared_count - len(tasks - names) / 2, 2 * sum(found) - len(found)
                if best is None or score > best_score:
                    best, best_score = match, score
        return best

    @staticmethod
    @functools.cache
    def _list_formats(assignment: Assignment) -> list[tuple[int, Match]]:
        formats = [(FORMAT_VERSION, Match(assignment, assignment.items))]
        if assignment.is_bundled:
            for version, assignments in load_released_formats()["items"].items():
                items = [Item(*fields) for fields in assignments.get(assignment.id, [])]
                formats.append((int(version), Match(assignment, items)))
        return formats
