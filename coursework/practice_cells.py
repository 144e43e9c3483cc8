"""The cells of a practice copy. A walkthrough cell's tags say what becomes of it."""

import ast
import copy
import textwrap
from typing import Any

from coursework.assignment import Assignment
from coursework.bundled import MANIFEST
from coursework.checking.statements import split_statements
from coursework.errors import UserError
from coursework.items import Item, get_grade_id
from coursework.notebook import Node, get_tags
from coursework.privacy import (
    PLACEHOLDER,
    describe_private_cell,
    find_private_cells,
    get_private_reason,
    remove_html_comments,
    remove_solution_regions,
)

INSTRUCTIONS = (
    "**This is the practice edition.** Each coding task has an empty function for you to write, "
    "with a check below it that tells you what went wrong. **Run ▸ Run All Cells** takes you to "
    "the first task that does not pass yet. Write your answer, run its cell with Shift+Enter, then "
    "run the check. {hints}To write an answer in words, double-click its cell.\n\n"
    "You may write and check the tasks in any order, and add helper functions under any name. "
    "Results appear only down to the first task that fails. The last cell lists your progress "
    "among the cells that you have run."
    "\n\nThere are **{total:g} marks** in all.{extra}"
)
HINT_ADVICE = "Open the hints only when you are stuck. "
EXTRA_MARKS = " The optional parts add up to {:g} extra, but never take you above that total."
HINT_TITLES = {"idea": "Hint 1: the idea", "formula": "Hint 2: the formula"}
YOUR_ANSWER, YOUR_DISCUSSION = "*Your answer:*", "Write your discussion here."
YOUR_EXPERIMENT = "# Your experiment. Add as many cells as you need."
RECORD_CELL = """# Run this cell. It holds the checks' inputs and expected outputs.
from coursework import Checker

checker = Checker.from_record("{record}")
checked, passed, progress = checker.checked, checker.passed, checker.progress"""
OFF_THE_SLIDES = {"slideshow": {"slide_type": "skip", "public": True}}
CHECK_METADATA = {"tags": ["check"], **OFF_THE_SLIDES}


def build_practice_cells(
    assignment: Assignment,
    hints: bool = True,
    record: str = "",
    walkthrough: Node | None = None,
    removed: list[str] | None = None,
) -> list[Node]:
    """Return the cells, and list in `removed` what was private.

    The checks use `record` or, without one, the bundled course. `walkthrough` is the assignment's
    notebook with other settings.
    """
    walkthrough = walkthrough or copy.deepcopy(assignment.notebook)
    removed = [] if removed is None else removed
    private_ids = {id(cell) for cell in find_private_cells(walkthrough, for_practice=True)}
    omitted_tags = {"worked", "answer"} if hints else {"worked", "answer", *HINT_TITLES}
    cells = []
    for cell_index, cell in enumerate(walkthrough.cells):
        if item := assignment.items_by_cell_index.get(cell_index):
            cells += _build_question(cell, item) if item.question else _build_task(cell, item)
        elif id(cell) in private_ids:
            removed.append(describe_private_cell(cell))
        elif omitted_tags.isdisjoint(get_tags(cell)):
            source = _remove_solutions(cell, assignment)
            if source != cell.source:
                removed.append(f"a solution region, in the cell {source[:40]!r}")
            cells.append(_replace_source(cell, _adapt_source(cell, source, assignment)))
    cells.insert(
        _count_introduction_cells(walkthrough, cells), _build_instructions(assignment.items, cells)
    )
    if assignment.task_names:
        _add_checker(cells, record)
        cells += _build_progress(assignment.items, record)
    for cell_index, cell in enumerate(cells):
        is_students = cell.cell_type == "code" and PLACEHOLDER in cell.source
        is_students |= cell.source == YOUR_EXPERIMENT
        cell.id = f"{'answer' if is_students else 'practice'}-{cell_index}"
    return cells


def _remove_solutions(cell: Node, assignment: Assignment) -> str:
    """As in nbgrader, an answer cell that marks no region is a solution as a whole."""
    is_code = cell.cell_type == "code"
    source = remove_solution_regions(cell.source, is_code)
    is_answer = cell.metadata.get("nbgrader", {}).get("solution")
    if source != cell.source or not is_answer or assignment.is_base_item(get_grade_id(cell)):
        return source  # a bundled task whose tag was removed is given away
    return PLACEHOLDER if is_code else YOUR_ANSWER


def _count_introduction_cells(walkthrough: Node, cells: list[Node]) -> int:
    """Return how many of `cells` are untagged prose above the first section."""
    prose = {c.source for c in walkthrough.cells if c.cell_type == "markdown" and not get_tags(c)}
    is_introduction = [cell.source in prose and not cell.source.startswith("## ") for cell in cells]
    return [*is_introduction, False].index(False)


def _create_cell(cell_type: str, source: str, metadata: dict[str, Any] | None = None) -> Node:
    cell = Node(cell_type=cell_type, source=source, metadata=Node(metadata or {}))
    if cell_type == "code":
        cell.update(execution_count=None, outputs=[])
    return cell


def _replace_source(original: Node, source: str) -> Node:
    cell = _create_cell(original.cell_type, source, original.metadata)
    cell.metadata.pop("nbgrader", None)
    if original.get("attachments") and original.cell_type != "code":
        cell.attachments = dict(original.attachments)
    if "slideshow" in cell.metadata and get_private_reason(cell):
        cell.metadata.slideshow = {**cell.metadata.slideshow, "public": True}
    return cell


def _adapt_source(cell: Node, source: str, assignment: Assignment) -> str:
    tags = get_tags(cell)
    if cell.cell_type != "code":
        title = next((HINT_TITLES[tag] for tag in tags if tag in HINT_TITLES), None)
        return (
            f"<details>\n<summary>{title}</summary>\n\n{source}\n\n</details>" if title else source
        )
    if "experiment" in tags:
        return YOUR_EXPERIMENT
    if not HINT_TITLES.keys().isdisjoint(tags):
        raise UserError(f"the hint {source[:40]!r} must be a Markdown cell")
    tagged_names = {tag.removeprefix("needs:") for tag in tags if tag.startswith("needs:")}
    tagged_names |= {new for new, old in assignment.renamed_tasks.items() if old in tagged_names}
    needed = [name for name in assignment.task_names if name in tagged_names]
    if needed:
        return f"if passed({', '.join(needed)}):\n{textwrap.indent(source, '    ')}"
    return source


def _build_task(cell: Node, task: Item) -> list[Node]:
    """The stub is no "solution" to nbgrader, which would remove its signature and docstring."""
    functions = [each.node for each in split_statements(cell.source)]
    function = next(f for f in functions if isinstance(f, ast.FunctionDef) and f.name == task.name)
    lines = [_format_signature(function), *_format_docstring(function), PLACEHOLDER]
    stub = _replace_source(cell, "\n    ".join(lines))
    stub.metadata.pop("jupyter", None)  # a folded solution must not become a folded stub
    options = ", optional=True" if task.is_optional else ""
    check = _create_cell("code", f"{task.name} = checked({task.name}{options})", CHECK_METADATA)
    label = _create_cell("markdown", f"**Write `{task.name}`.** {_format_points(task)}")
    return [label, stub, _add_grading(check, task, "grade", "locked")]


def _format_signature(function: ast.FunctionDef) -> str:
    """Annotations are left out, since they may name what only the solution's cell defines."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    signature = f"def {function.name}({ast.unparse(arguments)}):"
    return signature if '"' in signature else signature.replace("'", '"')


def _format_docstring(function: ast.FunctionDef) -> list[str]:
    if not (docstring := ast.get_docstring(function)):
        return []
    text = remove_solution_regions(docstring, is_code=False)
    text = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    text = textwrap.indent(text, "    ").strip()
    needs_last_line = "\n" in text or text.endswith('"')
    return [f'"""{text}\n    """' if needs_last_line else f'"""{text}"""']


def _build_question(cell: Node, item: Item) -> list[Node]:
    """The question has its own cell, since nbgrader replaces all that is in an answer's."""
    if cell.cell_type == "code":
        question = _create_cell("markdown", f"{item.question} {_format_points(item)}")
        answer = _replace_source(cell, f'DISCUSSION = r"""\n{YOUR_DISCUSSION}\n"""')
        return [_add_grading(question, item, "task", "locked"), answer]
    heading = remove_html_comments(cell.source).partition(item.question)[0]
    question = _create_cell("markdown", f"{heading}{item.question} {_format_points(item)}")
    if cell.get("attachments"):  # those that the question does not use are removed later
        question.attachments = dict(cell.attachments)
    answer = _replace_source(cell, YOUR_ANSWER)
    answer.pop("attachments", None)
    if "slideshow" in answer.metadata:
        question.metadata.slideshow = answer.metadata.slideshow
        answer.metadata.slideshow = {"slide_type": "-"}
    return [question, _add_grading(answer, item, "grade", "solution")]


def _format_points(item: Item) -> str:
    if not item.points:
        return "*(no marks)*"
    unit = "mark" if item.points == 1 else "marks"
    return (
        f"*({item.points:g} extra {unit})*" if item.is_optional else f"*({item.points:g} {unit})*"
    )


def _add_grading(cell: Node, item: Item, *roles: str) -> Node:
    flags = {role: role in roles for role in ("grade", "locked", "solution", "task")}
    cell.metadata.nbgrader = Node(flags, grade_id=item.name, points=item.points, schema_version=3)
    return cell


def _build_instructions(items: list[Item], cells: list[Node]) -> Node:
    extra_points = sum(item.points for item in items if item.is_optional)
    has_hints = any(HINT_TITLES.keys() & get_tags(cell) for cell in cells)
    text = INSTRUCTIONS.format(
        hints=HINT_ADVICE if has_hints else "",
        total=sum(item.points for item in items if not item.is_optional),
        extra=EXTRA_MARKS.format(extra_points) if extra_points else "",
    )
    return _create_cell("markdown", text, OFF_THE_SLIDES)


def _add_checker(cells: list[Node], record: str) -> None:
    first_index = next(index for index, cell in enumerate(cells) if cell.cell_type == "code")
    if record:
        metadata = {"tags": ["record"], "jupyter": {"source_hidden": True}, **OFF_THE_SLIDES}
        statements = split_statements(cells[first_index].source)
        is_setup = any(isinstance(each.node, ast.Import | ast.ImportFrom) for each in statements)
        cell = _create_cell("code", RECORD_CELL.format(record=record), metadata)
        cells.insert(first_index + 1 if is_setup else 1, cell)
        return
    is_conditional = any(cell.source.startswith("if passed(") for cell in cells)
    names = "checked, passed" if is_conditional else "checked"
    cells[first_index].source += f"\nfrom {MANIFEST['checker']} import {names}"


def _build_progress(items: list[Item], record: str) -> list[Node]:
    tasks = [item for item in items if not item.question]
    heading = "## Your progress"
    if optional := [f"`{task.name}`" for task in tasks if task.is_optional]:
        heading += f"\n\nThese are optional: {', '.join(optional)}."
    names = textwrap.fill(" ".join(task.name for task in tasks), 80)
    source = f'TASKS = """\n{names}\n"""\nprogress(TASKS, globals())'
    if not record:  # with its own import, it also works first after a restart
        source = f"from {MANIFEST['checker']} import progress\n\n{source}"
    return [
        _create_cell("markdown", heading, OFF_THE_SLIDES),
        _create_cell("code", source, CHECK_METADATA),
    ]
