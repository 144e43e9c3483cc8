"""The tasks and written questions of a walkthrough, and their points."""

import ast
import math
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass

from coursework.checking.statements import split_statements
from coursework.errors import UserError
from coursework.notebook import Node, get_tags
from coursework.privacy import MODEL_TAGS, get_normalised_tags, remove_html_comments

QUESTION = re.compile(r"^\*\*(?:.+\n)*?.*\*\*(?=\s*$)", re.MULTILINE)
DISCUSSION = "**Discuss your results.**"


class MissingTaskError(UserError):
    """No function of a `solution` cell is in the checks file."""


@dataclass(frozen=True)
class Item:
    name: str  # a task's function, or a written question's id
    points: float
    is_optional: bool
    question: str  # empty for a task
    source: str


def find_items(notebook: Node, task_names: Collection[str] | None) -> dict[int, Item]:
    """Return the items by cell index.

    A solution cell's task is its function in `task_names` or, given None, its first function.
    """
    items: dict[int, Item] = {}
    follows_answer = False
    for cell_index, cell in enumerate(notebook.cells):
        _validate_tags(cell)
        if "remove-cell" in get_normalised_tags(cell):  # a spare task or question is not set
            continue
        if item := _read_item(cell, task_names, follows_answer):
            if any(item.name == other.name for other in items.values()):
                raise UserError(
                    f"{item.name!r} must be one cell's name or id, but two cells have it"
                )
            items[cell_index] = item
            follows_answer = bool(item.question)
        elif cell.cell_type == "markdown" and cell.source.startswith("#"):
            follows_answer &= "answer" in get_tags(cell)
    return items


def _validate_tags(cell: Node) -> None:
    """Refuse a misspelt tag, which would leave a solution in the handout."""
    for tag in get_tags(cell):
        intended_tag = tag.strip().lower().removesuffix("s")
        if intended_tag in MODEL_TAGS and intended_tag not in get_tags(cell):
            raise UserError(f"the tag {tag!r} of {cell.source[:40]!r} must be `{intended_tag}`")


def _read_item(cell: Node, task_names: Collection[str] | None, follows_answer: bool) -> Item | None:
    tags = get_tags(cell)
    if "solution" in tags:
        name, question = _find_task_name(cell, task_names), ""
    elif "discussion" in tags:
        name, question = "discussion", DISCUSSION
    elif "answer" in tags and cell.cell_type == "markdown":
        if not (question := _find_question(cell, follows_answer)):
            return None
        name = get_grade_id(cell) or f"question-{zlib.crc32(question.encode())}"
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise UserError(f"the grade_id {name!r} may hold only letters, digits, - and _")
    else:
        return None
    return Item(name, _read_points(cell, name), "optional" in tags, question, cell.source)


def _find_question(cell: Node, follows_answer: bool) -> str:
    """Return the bold question of an `answer` cell, or "" if it continues the answer above."""
    # What stands above the question is handed out, so that may only be a heading.
    text = re.sub(r"\A(#.*|\s)*", "", remove_html_comments(cell.source))
    bold = QUESTION.match(text)
    is_graded = bool(cell.metadata.get("nbgrader") or _get_points_tag(cell))
    is_question = bold and (text[bold.end() :].strip() or "?" in bold[0])
    if follows_answer and not is_graded and not is_question:
        return ""
    if not bold:
        raise UserError(f"{cell.source[:40]!r} must begin with its question, all in bold")
    return bold[0]


def get_grade_id(cell: Node) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id") or "")


def _get_points_tag(cell: Node) -> str:
    return next((tag for tag in get_tags(cell) if tag.lower().startswith("points:")), "")


def _read_points(cell: Node, item_name: str) -> float:
    """A tag such as `points:5` wins over nbgrader's metadata, which JupyterLab does not show."""
    points = cell.metadata.get("nbgrader", {}).get("points", 0)
    if tag := _get_points_tag(cell):
        text = tag.partition(":")[2].strip()
        points = float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else text
    if type(points) not in (int, float) or not 0 <= points < math.inf:
        raise UserError(f"the points of {item_name} must be a number from 0 up, not {points!r}")
    return points


def find_function_names(cell: Node) -> list[str]:
    nodes = [statement.node for statement in split_statements(cell.source)]
    return [node.name for node in nodes if isinstance(node, ast.FunctionDef)]


def _find_task_name(cell: Node, task_names: Collection[str] | None) -> str:
    if cell.cell_type != "code":
        raise UserError(f"{cell.source[:40]!r} is tagged solution, but is not a code cell")
    if errors := [each.error for each in split_statements(cell.source) if each.error]:
        raise UserError(f"a solution has a syntax error: {(errors[0].text or '').strip()}")
    names = find_function_names(cell)
    if not names:
        raise UserError(f"{cell.source[:40]!r} is tagged solution, but has no `def`")
    if task_names is None:
        return names[0]
    known_names = [name for name in dict.fromkeys(names) if name in task_names]
    if not known_names:
        raise MissingTaskError(f"the solution `{names[0]}` has no Task in the checks file")
    if len(known_names) > 1:
        raise UserError(f"the tasks {' and '.join(known_names)} each need a cell of their own")
    return known_names[0]
