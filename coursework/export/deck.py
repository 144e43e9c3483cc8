"""Assigning blocks to slides by the cells' metadata. The browser measures and lays them out."""

from dataclasses import dataclass, field, replace

from markupsafe import Markup, escape

from coursework.export.blocks import Block, BlockKind
from coursework.notebook import Node, get_tags

EXHIBIT_KINDS = {BlockKind.FIGURE, BlockKind.TABLE, BlockKind.EXPLORER}
SOURCE_TAGS = {"solution", "show", "lesson"}  # format 2 has `lesson`


@dataclass
class Slide:
    """Each item is a block and its step: the number of key presses that reveal it."""

    section: Markup
    title: Markup = field(default_factory=Markup)  # if it differs from the section's
    level: int = 0  # of the heading that starts the slide
    is_question: bool = False
    items: list[tuple[Block, int]] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)

    @property
    def exhibit(self) -> Block | None:
        return next((block for block, _ in self.items if block.kind in EXHIBIT_KINDS), None)


def build_slides(cells: list[tuple[Node, list[Block]]], default_title: str) -> list[Slide]:
    builder = _DeckBuilder(escape(default_title))
    for cell, blocks in cells:
        builder.add_cell(cell, blocks)
    return builder.finish()


def get_slide_type(cell: Node) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type") or ""


def _select_blocks(cell: Node, blocks: list[Block]) -> list[Block]:
    # In format 1 a solution cell displays its source as an output.
    shows_source = SOURCE_TAGS & set(get_tags(cell)) and not cell.source.startswith("show_source(")
    hidden_kinds = {BlockKind.PLOT_REPR} if shows_source else {BlockKind.PLOT_REPR, BlockKind.CODE}
    return [block for block in blocks if block.kind not in hidden_kinds]


class _DeckBuilder:
    def __init__(self, default_title: Markup) -> None:
        self.slides = [Slide(default_title)]
        self.step = 0

    @property
    def current(self) -> Slide:
        return self.slides[-1]

    def add_cell(self, cell: Node, blocks: list[Block]) -> None:
        slide_type, blocks = get_slide_type(cell), _select_blocks(cell, blocks)
        if slide_type == "notes":
            self.current.notes += [block for block in blocks if block.kind != BlockKind.EXPLORER]
        if slide_type in ("notes", "skip"):
            return
        title = escape(cell.metadata.get("slideshow", {}).get("title") or "")
        starts_slide = slide_type in ("slide", "subslide") or bool(title)
        if starts_slide:
            self._start_slide(Slide(self.current.section, title))
        elif slide_type == "fragment" and blocks:
            self.step += 1
        for block in blocks:
            if block.kind == BlockKind.HEADING and (starts_slide or not slide_type):
                self._add_heading(block)
            elif block.kind == BlockKind.QUESTION:
                self._add_question(block)
            else:
                self._add_item(block)

    def finish(self) -> list[Slide]:
        """Return the slides, without those whose cells displayed nothing."""
        slides = [slide for slide in self.slides if not _is_empty(slide) or slide.notes]
        return slides or [replace(self.current, level=1)]

    def _start_slide(self, slide: Slide) -> None:
        if _is_empty(self.current):
            slide.notes = self.slides.pop().notes
        self.slides.append(slide)
        self.step = 0

    def _add_heading(self, heading: Block) -> None:
        title = self.current.title if _is_empty(self.current) else Markup()
        self._start_slide(Slide(heading.html, title, heading.level))

    def _add_question(self, question: Block) -> None:
        """A question that starts a slide is its title. The answer waits for a key press."""
        if self.current.items or self.current.title:
            self._add_item(question)
        else:
            self.current.title, self.current.is_question = question.html, True
        self.step += 1

    def _add_item(self, block: Block) -> None:
        if block.kind in EXHIBIT_KINDS and self.current.exhibit:
            self._start_slide(replace(self.current, level=0, items=[], notes=[]))
        self.current.items.append((block, self.step))


def _is_empty(slide: Slide) -> bool:
    return not (slide.items or slide.level or slide.is_question)
