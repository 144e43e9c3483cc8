"""A cell as a list of blocks, of which both pages and slides are made."""

import ast
import enum
import inspect
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bs4.element import PageElement, Tag
from markupsafe import Markup

from coursework.markup import build_image_url, parse_html, render_markdown, render_python
from coursework.notebook import Node, get_tags
from coursework.outputs import render_output, render_preformatted

HEADING_LEVELS = {"h1": 1, "h2": 2, "h3": 3}
BOLD_PARAGRAPH = re.compile(r"<p><strong>((?:(?!</strong>).)*)</strong></p>", re.DOTALL)
PLOT_REPR = re.compile(r"\[?<(matplotlib\.|Axes|BarContainer|Figure size)|Text\(")


class BlockKind(enum.StrEnum):
    """The value is the block's CSS class."""

    HEADING = enum.auto()
    QUESTION = enum.auto()
    TEXT = enum.auto()
    LIST = enum.auto()
    FORMULA = enum.auto()
    LISTING = enum.auto()  # code in Markdown, or a raw cell
    CODE = enum.auto()  # the source of a code cell
    RESULT = enum.auto()
    PLOT_REPR = enum.auto()  # the value of a plotting call that ends a cell
    ERROR = enum.auto()
    TABLE = enum.auto()
    FIGURE = enum.auto()
    EXPLORER = enum.auto()


ELEMENT_KINDS = {
    "ul": BlockKind.LIST,
    "ol": BlockKind.LIST,
    "pre": BlockKind.LISTING,
    "table": BlockKind.TABLE,
}


@dataclass(eq=False)
class Block:
    kind: BlockKind
    html: Markup
    level: int = 0  # of a heading
    is_folded: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)  # of a figure or explorer

    @property
    def text(self) -> str:
        return parse_html(self.html).get_text().strip()


def convert_cell(cell: Node, image_directory: Path) -> list[Block]:
    if cell.cell_type == "markdown":
        html = render_markdown(cell.source, cell.get("attachments"), image_directory)
        return _split_prose(html, is_answer="answer" in get_tags(cell))
    if cell.cell_type == "code":
        outputs = [_convert_output(output, image_directory) for output in cell.get("outputs", [])]
        return _convert_source(cell, image_directory) + [block for block in outputs if block.html]
    html = render_preformatted(cell.source)
    return [Block(BlockKind.LISTING, html)] if html else []


def _split_prose(html: Markup, is_answer: bool) -> list[Block]:
    soup = parse_html(html)
    if is_answer:
        for details in soup.find_all("details"):
            details["open"] = ""  # or a printed hand-in would lack its content
    blocks = [_convert_element(element) for element in soup.contents if str(element).strip()]
    first = next((block for block in blocks if block.kind != BlockKind.HEADING), None)
    if is_answer and first and (bold := BOLD_PARAGRAPH.fullmatch(first.html)):
        first.kind, first.html = BlockKind.QUESTION, Markup(bold[1])
    return blocks


def _convert_element(element: PageElement) -> Block:
    if not isinstance(element, Tag):
        return Block(BlockKind.TEXT, Markup("<p>{}</p>").format(str(element)))
    if element.name in HEADING_LEVELS:
        html = Markup(element.decode_contents())
        return Block(BlockKind.HEADING, html, level=HEADING_LEVELS[element.name])
    content = element.contents[0] if element.name == "p" and len(element) == 1 else element
    if isinstance(content, Tag) and content.get("class") == ["display"]:
        return Block(BlockKind.FORMULA, Markup(element))
    if isinstance(content, Tag) and content.name == "img" and not content.get("class"):
        return Block(BlockKind.FIGURE, Markup(content))
    return Block(ELEMENT_KINDS.get(element.name, BlockKind.TEXT), Markup(element))


def _convert_source(cell: Node, image_directory: Path) -> list[Block]:
    tags = get_tags(cell)
    if "record" in tags or not cell.source.strip():  # a record is a long encoded string
        return []
    if "discussion" in tags and (text := _get_assigned_string(cell.source)) is not None:
        html = render_markdown(inspect.cleandoc(text), None, image_directory)
        return _split_prose(html, is_answer=False)
    is_folded = bool(cell.metadata.get("jupyter", {}).get("source_hidden"))
    return [Block(BlockKind.CODE, render_python(cell.source), is_folded=is_folded)]


def _get_assigned_string(source: str) -> str | None:
    """Return the string literal that `source` assigns, if it does nothing else."""
    with suppress(SyntaxError, ValueError):
        match ast.parse(source).body:
            case [ast.Assign(value=ast.Constant(value=str(text)))]:
                return text
    return None


def _convert_output(output: Node, image_directory: Path) -> Block:
    html = render_output(output, image_directory)
    metadata = dict(output.get("metadata", {}))
    if output.output_type == "error":
        return Block(BlockKind.ERROR, html)
    if "stacked_svg" in metadata:
        metadata["stacked_url"] = build_image_url({"image/svg+xml": metadata["stacked_svg"]})
    if "payload" in metadata:
        return Block(BlockKind.EXPLORER, html, metadata=metadata)
    if re.fullmatch(r"<img [^>]*>", html):
        return Block(BlockKind.FIGURE, html, metadata=metadata)
    if "<table" in html:
        return Block(BlockKind.TABLE, Markup('<div class="output">{}</div>').format(html))
    if PLOT_REPR.match(output.get("data", {}).get("text/plain", "")):
        return Block(BlockKind.PLOT_REPR, html)
    return Block(BlockKind.RESULT, html)
