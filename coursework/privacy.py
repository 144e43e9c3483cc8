"""What a walkthrough may hold that is for the teacher alone."""

import ast
import re

from coursework.bundled import load_released_formats
from coursework.checking.statements import find_cell_inputs, find_cell_outputs, split_statements
from coursework.errors import UserError
from coursework.notebook import Node, compute_source_digest, get_tags, is_practice_copy

REMOVAL_TAGS = {"remove-cell", "remove-input"}
MODEL_TAGS = {"solution", "answer", "worked"}  # a practice copy has none of their code
# A comment inside a code span or a fence is visible text, so those are matched first and kept.
HTML_COMMENT = re.compile(
    r"(?ms)(?P<code>^[ ]{0,3}(?P<fence>```+|~~~+).*?^[ ]{0,3}(?P=fence)"
    r"|(?P<ticks>`+)[^`\n]+(?P=ticks))|<!--.*?(?:-->|\Z)"
    r"|^[ ]{0,3}\[(?://|comment|_)\]:[ ]*(?:\#|<>)[^\n]*"  # Markdown's idiom: an unused link label
)
COMMENTED_PATH = re.compile(r"(?m)^[ \t]*#+ *\w+_FILE *=.*[/\\].*\n?")
MARKUP_MAGIC = re.compile(r"\s*%%(?:html|markdown|svg)\b", re.IGNORECASE)
REGION_KINDS = r"(?:SOLUTION|HIDDEN[ ]TESTS|MARK[ ]SCHEME)"
REGION_START = rf"^(?P<indent>[ \t]*)[^\w\n]*BEGIN[ _]+(?P<kind>{REGION_KINDS})\b"
REGION = re.compile(rf"(?ims){REGION_START}.*?^[^\w\n]*END[ _]+(?P=kind)\b[^\n]*")
SOLUTION_LINE = re.compile(r"(?m)^([ \t]*)(?:([\w, ]+?) *=(?!=))?.*\S *# SOLUTION\b.*")  # Otter's
PLACEHOLDER = "...  # your code here"


def remove_html_comments(markdown: str) -> str:
    return HTML_COMMENT.sub(lambda match: match["code"] or "", markdown)


def remove_comments(cell: Node) -> str:
    """Return the source without invisible text or, in code, without commented-out data paths."""
    if cell.cell_type != "code" or MARKUP_MAGIC.match(cell.source):
        return remove_html_comments(cell.source)
    return COMMENTED_PATH.sub("", cell.source)


def remove_marking_regions(source: str) -> str:
    """Remove hidden tests and mark schemes, and keep the solution regions."""

    def replace_region(match: re.Match[str]) -> str:
        if match["kind"].upper() != "SOLUTION":
            return ""
        first_line, newline, rest = match[0].partition("\n")
        return first_line + newline + remove_marking_regions(rest)  # they may be nested

    return REGION.sub(replace_region, source)


def remove_solution_regions(source: str, is_code: bool) -> str:
    """Remove nbgrader's and Otter's regions. In code, a solution leaves a placeholder."""

    def replace_region(match: re.Match[str]) -> str:
        has_placeholder = is_code and match["kind"].upper() == "SOLUTION"
        return match["indent"] + PLACEHOLDER if has_placeholder else ""

    def replace_line(match: re.Match[str]) -> str:
        return f"{match[1]}{match[2]} = {PLACEHOLDER}" if match[2] else match[1] + PLACEHOLDER

    source = REGION.sub(replace_region, source)
    if unclosed := re.search(rf"(?m){REGION_START}", source):
        raise UserError(f"{unclosed[0].strip()!r} has no matching END line in its cell")
    if not is_code:
        return source
    stripped = SOLUTION_LINE.sub(replace_line, source)
    if _has_syntax_error(stripped) and not _has_syntax_error(source):
        raise UserError(
            f"`# SOLUTION` in the cell {source[:40]!r} removes only one line of a statement. "
            "Put the statement between `# BEGIN SOLUTION` and `# END SOLUTION`"
        )
    return stripped


def _has_syntax_error(source: str) -> bool:
    return any(statement.error for statement in split_statements(source))


def get_normalised_tags(cell: Node) -> set[str]:
    return {tag.strip().lower().replace("_", "-") for tag in get_tags(cell)}


def get_private_reason(cell: Node) -> str:
    """Return the tag or slide type that makes `cell` private, or ""."""
    if removal_tags := get_normalised_tags(cell) & REMOVAL_TAGS:
        return min(removal_tags)
    slideshow = cell.metadata.get("slideshow") or {}
    if slideshow.get("slide_type") not in ("notes", "skip") or slideshow.get("public") is True:
        return ""
    # Earlier formats had no `public` key, so their own notes are known by their text.
    if compute_source_digest(cell.source) in load_released_formats()["public_cells"]:
        return ""
    return str(slideshow["slide_type"]).capitalize()


def describe_private_cell(cell: Node) -> str:
    return f"a {get_private_reason(cell)} cell: {cell.source[:40]!r}"


def find_public_cells(notebook: Node) -> list[Node]:
    private_ids = set(map(id, find_private_cells(notebook)))
    return [cell for cell in notebook.cells if id(cell) not in private_ids]


def find_private_cells(notebook: Node, for_practice: bool = False) -> list[Node]:
    """Return the cells that must not reach students.

    Skip is also how set-up code is kept off the slides, so code that other cells need is public.
    If `for_practice`, a function that only the solutions need counts as a part of them.
    """
    if is_practice_copy(notebook):  # a release has removed them; any other is the student's work
        return []
    if not any(map(get_private_reason, notebook.cells)):  # spares compiling every cell
        return []
    private_cells: list[Node] = []
    needed_names: set[str] = set()
    solution_inputs: set[str] = set()
    for cell_index, cell in reversed(list(enumerate(notebook.cells))):
        reason = get_private_reason(cell)
        if reason == "Skip" and cell.cell_type == "code":
            new_names = _find_new_names(cell, notebook.cells[:cell_index])
            is_needed = bool(new_names & needed_names) or "parameters" in get_tags(cell)
            is_setup = bool(new_names & solution_inputs) and not _defines_function(cell)
            reason = "" if is_needed or is_setup else reason
        is_solution = for_practice and not MODEL_TAGS.isdisjoint(get_tags(cell))
        if reason:
            private_cells.append(cell)
        if cell.cell_type != "code":
            continue
        inputs = {"*"} | find_cell_inputs(cell.source, {})
        if is_solution:
            solution_inputs |= inputs
        elif not reason:
            needed_names = (needed_names - _find_assigned_names(cell)) | inputs
    return private_cells[::-1]


def _find_new_names(cell: Node, earlier_cells: list[Node]) -> set[str]:
    """Return the names that `cell` binds, apart from imports that a public cell has made."""
    earlier_imports = set().union(
        *(_find_imported_names(each) for each in earlier_cells if not get_private_reason(each))
    )
    repeated_imports = (_find_imported_names(cell) & earlier_imports) - {"*"}
    return find_cell_outputs(cell.source) - repeated_imports


def _find_imported_names(cell: Node) -> set[str]:
    if cell.cell_type != "code" or not MODEL_TAGS.isdisjoint(get_tags(cell)):
        return set()
    statements = split_statements(cell.source)
    imports = [each for each in statements if isinstance(each.node, ast.Import | ast.ImportFrom)]
    return {name for statement in imports for name in statement.bound_names}


def _find_assigned_names(cell: Node) -> set[str]:
    """Return the names whose earlier values `cell` always replaces."""
    names = set()
    for statement in split_statements(cell.source):
        match statement.node:
            case ast.Assign([ast.Name(name)]) | ast.FunctionDef(name):
                names.add(name)
    return names


def _defines_function(cell: Node) -> bool:
    nodes = [statement.node for statement in split_statements(cell.source)]
    return any(isinstance(node, ast.FunctionDef) for node in nodes)
