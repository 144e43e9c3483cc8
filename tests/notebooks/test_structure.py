"""Rules that every walkthrough's source and metadata must meet. Nothing is executed."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from coursework.notebook import find_tagged_cells, get_tags, read_notebook
from tests.support.dataflow import find_assigned_names, find_read_names
from tests.support.in_process import NOTEBOOK_PATHS, get_code_cells, read_walkthrough

FORMAT_2_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "released" / "2"
# What fills a slide: prose alone, code alone, or one figure or table with 50 words.
SLIDE_WORDS, SLIDE_LINES, EXHIBIT_WORDS = 90, 16, 40
SLIDE_TOLERANCE = 1.2


@pytest.fixture(params=range(1, 6))
def number(request):
    return request.param


@pytest.fixture
def notebook(number):
    return read_walkthrough(number)


def count_lines(cells):
    return sum(bool(line.strip()) for cell in cells for line in cell.source.splitlines())


def get_cells(notebook, cell_type):
    return [cell for cell in notebook.cells if cell.cell_type == cell_type]


def find_scratch_names(source):
    """Return the names that a cell binds as `for` or `with` targets, and `ax` and `_`."""
    names = {"ax", "_"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.For):
            names |= set(re.findall(r"\w+", ast.unparse(node.target)))
        elif isinstance(node, ast.withitem) and node.optional_vars:
            names |= set(re.findall(r"\w+", ast.unparse(node.optional_vars)))
    return names & find_assigned_names(source)


def test_each_global_name_is_assigned_in_one_cell(notebook):
    sources = [cell.source for cell in get_cells(notebook, "code")]
    counts = Counter(name for source in sources for name in find_assigned_names(source))
    shared = {name for name, count in counts.items() if count > 1}
    violations = set()
    for source in sources:
        used = find_assigned_names(source) | find_read_names(source)
        violations |= (used & shared) - find_scratch_names(source)
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef):  # it may be called after another cell's loop
                violations |= find_read_names(ast.unparse(node)) & shared
    assert violations == set()


def find_leaked_names(notebook, tags):
    """Return the names that cells with one of `tags` assign, and that other cells read."""
    assigned, read = set(), set()
    for _, cell in get_code_cells(notebook):
        if tags & set(get_tags(cell)):
            assigned |= find_assigned_names(cell.source)
        else:
            read |= find_read_names(cell.source) - find_assigned_names(cell.source)
    return assigned & read


def test_no_folded_cell_defines_what_an_open_cell_uses(notebook):
    assert find_leaked_names(notebook, {"finding"}) == set()


def test_no_cell_of_a_practice_copy_needs_a_removed_cell(notebook):
    assert find_leaked_names(notebook, {"worked", "answer", "experiment"}) == set()


def test_each_function_on_the_page_is_used(notebook):
    sources = [cell.source for cell in get_cells(notebook, "code")]
    defined = set(re.findall(r"(?m)^def (\w+)", "\n".join(sources)))
    assert defined - set().union(*map(find_read_names, sources)) == set()


def test_folded_code_is_under_a_fifth(notebook):
    folded = count_lines(find_tagged_cells(notebook, "finding"))
    assert folded < count_lines(get_cells(notebook, "code")) / 5


def test_notebook_is_no_longer_than_in_format_2(number, notebook):
    released = read_notebook(FORMAT_2_DIRECTORY / NOTEBOOK_PATHS[number - 1].name)
    word_count, word_limit = (
        sum(len(cell.source.split()) for cell in get_cells(version, "markdown"))
        for version in (notebook, released)
    )
    assert word_count <= word_limit
    assert count_lines(get_cells(notebook, "code")) <= count_lines(get_cells(released, "code"))


def test_solution_is_a_bare_function_with_a_docstring(notebook):
    for cell in find_tagged_cells(notebook, "solution"):
        assert cell.source.startswith("def ") and ast.get_docstring(ast.parse(cell.source).body[0])
        assert not re.search(r"->|helpers|\braise\b", cell.source)


def test_required_points_add_up_to_100(notebook):
    graded = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    required = [cell for cell in graded if "optional" not in get_tags(cell)]
    assert sum(cell.metadata.nbgrader.points for cell in required) == 100
    assert len({cell.metadata.nbgrader.grade_id for cell in graded}) == len(graded)


def test_prose_holds_for_any_data_and_any_reader(notebook):
    text = " ".join(cell.source for cell in notebook.cells)
    pattern = r'(?i)on the bundled data|nothing is shuffled\.(?!\s+""")|the assignment'
    assert re.findall(pattern, text) == []


def test_every_cell_has_a_slide_type_and_none_is_private(notebook):
    assert notebook.cells[0].metadata.slideshow.slide_type == "slide"
    for cell in notebook.cells:
        slideshow = cell.metadata.slideshow
        is_shown = slideshow.slide_type in ("slide", "subslide", "-", "fragment")
        assert is_shown or (slideshow.slide_type in ("notes", "skip") and slideshow.get("public"))


def count_slide_words(markdown):
    """Count a displayed formula as a line of ten words, and an inline one as a word."""
    markdown = re.sub(r"(?s)\$\$.*?\$\$", " word" * 10 + " ", markdown)
    return len(re.findall(r"\S*\w\S*", re.sub(r"\$.*?\$", "word", markdown)))


def measure_slide(cells):
    """Return the number of figures and tables, and the fraction of the slide that is filled."""
    data = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    exhibit_count = sum("image/png" in each or "text/html" in each for each in data)
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    if any(cell.source.startswith("explore_") for cell in cells):  # one slide for each prompt
        texts = [max(re.split(r"(?m)^\d+\. ", text), key=count_slide_words) for text in texts]
    texts += [each.get("text/markdown", "") for each in data]
    word_count = sum(map(count_slide_words, texts)) + EXHIBIT_WORDS * exhibit_count
    line_count = count_lines(cell for cell in cells if {"solution", "show"} & set(get_tags(cell)))
    return exhibit_count, word_count / SLIDE_WORDS + line_count / SLIDE_LINES


def test_no_slide_is_empty_or_overfull(notebook):
    """A fragment counts by itself: if it overflows, the deck repeats the figure beside it."""
    slides = {}
    for index, cell in enumerate(notebook.cells):
        if cell.metadata.slideshow.slide_type in ("slide", "subslide", "fragment"):
            slides[index] = current_slide = []
        if cell.metadata.slideshow.slide_type not in ("notes", "skip"):
            current_slide.append(cell)
    violations = []
    for index, cells in slides.items():
        exhibit_count, fill = measure_slide(cells)
        if exhibit_count > 1 or not 0 < fill <= SLIDE_TOLERANCE:
            violations.append(f"cell {index}: {exhibit_count} exhibits, {fill:.0%} full")
    assert not violations, "\n".join(violations)
