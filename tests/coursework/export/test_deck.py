"""Slide metadata alone decides what is on a slide."""

from pathlib import Path

import pytest

from coursework.export.blocks import convert_cell
from coursework.export.deck import build_slides
from tests.support.cells import create_code, create_markdown, create_notebook, create_output

FIGURE, RESULT = create_output("image/png", "YWJj"), create_output("text/plain", "result")
TABLE = create_output("text/html", "<table><tr><td>table</td></tr></table>")


def build_deck(*cells):
    notebook = create_notebook(*cells)
    return build_slides([(cell, convert_cell(cell, Path())) for cell in notebook.cells], "name")


def describe_deck(*cells):
    """Return each slide's title, and the text and step of each of its items."""
    return [
        (
            slide.title or slide.section,
            [(block.text or block.kind, step) for block, step in slide.items],
        )
        for slide in build_deck(*cells)
    ]


def test_slide_types():
    assert describe_deck(
        create_markdown("## A\n\none", "slide"),
        create_markdown("two", "-"),
        create_markdown("note", "notes"),
        create_markdown("skipped", "skip"),
        create_markdown("three", "fragment"),
        create_markdown("### inline", "-"),
        create_markdown("four", "subslide"),
        create_markdown("five", slideshow={"title": "<B>"}),
    ) == [
        ("A", [("one", 0), ("two", 0), ("three", 1), ("inline", 1)]),
        ("A", [("four", 0)]),
        ("&lt;B&gt;", [("five", 0)]),
    ]


def test_paragraph_is_never_shortened():
    text = "One sentence. (An aside.) " * 40 + "The end."
    assert describe_deck(create_markdown(text, "slide")) == [("name", [(text, 0)])]


def test_notes_hold_only_notes_cells():
    first, second = build_deck(
        create_markdown("one", "slide"),
        create_markdown("note", "notes"),
        create_code("source", "notes", outputs=[RESULT]),
        create_markdown("two", "slide"),
    )
    assert [block.text for block in first.notes] == ["note", "result"] and not second.notes


@pytest.mark.parametrize("tags", [[], ["worked"], ["solution"], ["show"], ["lesson"]])
def test_source_is_shown_only_by_tag(tags):
    source = 'def f():\n    """Docstring."""'
    ((_, items),) = describe_deck(create_code(source, tags=tags, outputs=[RESULT]))
    expected = ["result"] if tags in ([], ["worked"]) else [source, "result"]
    assert [text for text, _ in items] == expected


def test_answer_waits_for_a_key_after_its_question():
    assert describe_deck(
        create_code("plot()", "slide", outputs=[FIGURE]),
        create_markdown("**Why?**\n\nBecause.", "fragment", tags=["answer"]),
        create_markdown("**How?**\n\nThus.", "subslide", tags=["answer"]),
    ) == [("name", [("figure", 0), ("Why?", 1), ("Because.", 2)]), ("How?", [("Thus.", 1)])]


def test_headings_and_second_exhibits_start_slides_without_metadata():
    assert describe_deck(
        create_markdown("# Title"),
        create_markdown("## The hand-in\n\none\n\n### B\n\ntwo"),
        create_code("plot()", outputs=[FIGURE, TABLE, RESULT]),
    ) == [
        ("Title", []),
        ("The hand-in", [("one", 0)]),
        ("B", [("two", 0), ("figure", 0)]),
        ("B", [("table", 0), ("result", 0)]),
    ]


def test_cells_that_display_nothing_make_no_slide():
    echo = create_output("text/plain", "[<matplotlib.lines.Line2D at 0x1>]")
    cells = create_markdown("one"), create_code("plot()", "slide", outputs=[echo])
    assert describe_deck(*cells) == [("name", [("one", 0)])]
    assert describe_deck() == [("name", [])]
