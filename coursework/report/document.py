"""Laying out texts, tables and figures with fpdf2, which breaks the lines and the pages."""

import io
import math
import re
import unicodedata
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from fpdf import FPDF, Align, FontFace
from fpdf.table import Table
from matplotlib.figure import Figure
from PIL import Image

from coursework.display.figures import ignore_missing_glyphs
from coursework.display.fonts import find_font, get_bundled_font
from coursework.display.text import format_table_cells
from coursework.errors import UserError
from coursework.latex import Formula, typeset_formula
from coursework.report.checksum import BLANK_CHECKSUM
from coursework.report.tokens import Token, get_source_text, parse_markdown

# Lengths are in points.
MARGIN, LINE_HEIGHT, INDENT, MAX_COLUMN_WIDTH = 54, 14, 22, 240
TEXT_SIZE, TABLE_SIZE, FORMULA_SIZE = 10, 8.5, 11.5
FIGURE_SCALE, FIGURE_DPI = 0.6 * 72, 120
TABLE_STYLE: Any = {
    "text_align": "RIGHT",
    "borders_layout": "SINGLE_TOP_LINE",
    "headings_style": FontFace(),
    "line_height": 1.5 * TABLE_SIZE,
    "padding": (0, 0, 0, 8),
}


class Document(FPDF):
    def __init__(self, title: str, byline: list[str], draft_mark: str) -> None:
        super().__init__(unit="pt", format="A4")
        self.draft_mark, self.fallbacks = draft_mark, list[str]()
        self.set_title(title)
        self.set_author(", ".join(byline))
        self.set_keywords(BLANK_CHECKSUM.decode())
        self.alias_nb_pages("")  # or a typed {nb} would become the number of pages
        self.set_margin(MARGIN)
        self.c_margin = 0
        self.add_page()
        self.add_text(title, "B", 15)
        self.end_block()
        for line in byline:  # on one line, a name in Arabic would turn 2024-17 into 17-2024
            self.add_text(line)
            self.end_block(spacing=0)
        self.end_block()

    def header(self) -> None:
        if self.draft_mark:  # in the margin, so that the pages break as they will without it
            self.use_font(self.draft_mark, "B", TEXT_SIZE)
            with self.local_context(text_color="#CC3311"):
                self.text(MARGIN, MARGIN - LINE_HEIGHT, self.draft_mark)

    def count_lines_after_first_page(self) -> int:
        return math.ceil(((self.page - 2) * self.eph + self.y - MARGIN) / LINE_HEIGHT)

    def add_part(self, part: Any) -> None:
        if isinstance(part, str | Number):
            self.add_tokens(parse_markdown(str(part)))
        elif isinstance(part, pd.Series):
            self.add_part(part.to_frame("" if part.name is None else part.name))
        elif isinstance(part, pd.DataFrame | np.ndarray):
            self.add_table(format_table_cells(part, digits=4))
        elif figure := _get_figure(part):
            self.add_figure(figure)
        else:
            raise UserError(f"A report takes texts, tables and figures, not {part!r:.60}.")

    def add_heading(self, text: str, next_part: Any) -> None:
        figure = _get_figure(next_part)
        if self.will_page_break(
            5 * LINE_HEIGHT + (self.compute_figure_size(figure)[1] if figure else 0)
        ):
            self.add_page()  # a heading stays with what follows it
        self.add_text(text, "B", 11.5)
        self.end_block()

    def add_tokens(self, tokens: list[Token], style: str = "") -> None:
        for token in tokens:
            children, raw = token.get("children", []), token.get("raw", "")
            match token["type"]:
                case "paragraph" | "block_text" | "heading" as kind:
                    self.add_tokens(children, "B" if kind == "heading" else style)
                    self.end_block(spacing=0 if kind == "block_text" else LINE_HEIGHT / 2)
                case "strong" | "emphasis" as kind:
                    styles = {*style, "B" if kind == "strong" else "I"}
                    self.add_tokens(children, "".join(sorted(styles)))
                case "list":
                    self.add_list(children, token["attrs"])
                case "table":
                    rows = [children[0], *children[1]["children"]]
                    self.add_table(
                        [[get_source_text(cell) for cell in row["children"]] for row in rows]
                    )
                case "formula":
                    self.add_formula(token["formula"], alt_text=raw)
                case "codespan":
                    self.add_text(raw, "code")
                case "block_code":
                    self.add_text(raw.rstrip(), "code")
                    self.end_block()
                case "linebreak":
                    self.ln(LINE_HEIGHT)
                case _:
                    text = re.sub(r"[ \t\r\n]+", " ", raw)
                    self.add_text(text if self.x > self.l_margin else text.lstrip(), style)

    def add_list(self, items: list[Token], attributes: dict[str, Any]) -> None:
        margin = self.l_margin
        for number, item in enumerate(items, attributes.get("start", 1)):
            self.add_text(f"{number}. " if attributes["ordered"] else " •")
            self.set_left_margin(max(self.x, margin + INDENT))
            self.add_tokens(item["children"] if get_source_text(item) else [{"type": "linebreak"}])
            self.l_margin = self.x = margin
        self.end_block(spacing=LINE_HEIGHT / 2 if margin == MARGIN else 0)

    def end_block(self, spacing: float = LINE_HEIGHT / 2) -> None:
        self.ln(spacing + (LINE_HEIGHT if self.x > self.l_margin else 0))

    def wrap_before(self, width: float) -> None:
        """fpdf2 would split the first word of a text that starts near the end of a line."""
        if self.x + width > self.w - MARGIN:
            self.ln(LINE_HEIGHT)

    def add_text(self, text: str, style: str = "", size: float = TEXT_SIZE) -> None:
        text = unicodedata.normalize("NFC", text.expandtabs(4))
        self.use_font(text, style, size)
        self.wrap_before(self.get_string_width(text[:30].partition(" ")[0]))
        self.write(max(LINE_HEIGHT, 1.2 * size), text)

    def use_font(self, text: str, style: str, size: float) -> None:
        """Choose the font, and add others for the characters that it lacks."""
        if (family := f"face{style.lower()}") not in self.fonts:
            self.add_font(family, fname=get_bundled_font(style))
        self.set_font(family, size=size)
        characters = [character for character in dict.fromkeys(text) if character.isprintable()]
        while missing := [character for character in characters if not self.has_glyph(character)]:
            self.fallbacks.append(f"fallback{len(self.fallbacks)}")
            self.add_font(self.fallbacks[-1], fname=find_font(missing))
            self.set_fallback_fonts(self.fallbacks)
        # Shaping joins and orders the glyphs of scripts such as Arabic, but it is slow.
        self.set_text_shaping(any(map(_needs_shaping, characters)))

    def has_glyph(self, character: str) -> bool:
        font: Any = self.current_font
        return ord(character) in font.cmap or bool(self.get_fallback_font(character))

    def add_formula(self, formula: Formula, alt_text: str) -> None:
        image = typeset_formula(formula, FORMULA_SIZE)
        svg, width, height = image.svg, image.width, image.height
        if not formula.is_inline or height > 1.6 * LINE_HEIGHT or width > self.epw:
            self.end_block(spacing=LINE_HEIGHT / 4)
            scale = min(1, self.epw / width, self.eph / height)
            self.image(svg, x=Align.C, w=scale * width, h=scale * height, alt_text=alt_text)
            self.end_block(spacing=LINE_HEIGHT / 4)
            return
        self.wrap_before(width)
        self.cell(width, LINE_HEIGHT)  # reserves its box, on the next page if need be
        baseline = self.y + LINE_HEIGHT / 2 + 0.3 * TEXT_SIZE  # where fpdf2 puts it
        self.image(svg, self.x - width, baseline - image.ascent, width, height, alt_text=alt_text)

    def add_table(self, rows: list[list[str]]) -> None:
        """Print a table. Columns that do not fit go beneath, beside the first one again."""
        rows = [[" ".join(cell.split()) for cell in row] for row in rows]
        self.use_font("".join(map("".join, rows)), "", TABLE_SIZE)
        columns = list(zip(*rows, strict=True))
        widths = [
            min(max(map(self.get_string_width, column)) + 12, MAX_COLUMN_WIDTH)
            for column in columns
        ]
        groups = [[0]] if columns else []
        for index in range(1, len(columns)):
            if sum(widths[column] for column in [*groups[-1], index]) > self.epw:
                groups.append([0])
            groups[-1].append(index)
        for group in groups:
            cells: Any = [[row[index] for index in group] for row in rows]
            sizes = [widths[index] for index in group]
            try:
                Table(self, cells, width=sum(sizes), col_widths=sizes, **TABLE_STYLE).render()
            except ValueError:
                raise UserError("A table has a row that is too long for one page.") from None
            self.end_block(spacing=LINE_HEIGHT)

    def compute_figure_size(self, figure: Figure) -> tuple[float, float]:
        width, height = figure.get_size_inches()
        scale = min(FIGURE_SCALE, self.epw / width, (self.eph - 6 * LINE_HEIGHT) / height)
        return scale * width, scale * height

    def add_figure(self, figure: Figure) -> None:
        file = io.BytesIO()
        with ignore_missing_glyphs():
            figure.savefig(file, format="tiff", dpi=FIGURE_DPI, facecolor="white")
        names = np.ravel([(ax.get_title(), ax.get_ylabel(), ax.get_xlabel()) for ax in figure.axes])
        alt = str(figure.get_label()) or ", ".join(["A figure", *filter(None, names)])
        width, height = self.compute_figure_size(figure)
        image = Image.open(file).convert("RGB")
        self.image(image, x=Align.C, w=width, h=height, alt_text=alt, keep_aspect_ratio=True)
        self.end_block()


def _get_figure(part: Any) -> Figure | None:
    figure = getattr(part, "figure", None)  # axes have one, and so has a figure
    return figure if isinstance(figure, Figure) else None


def _needs_shaping(character: str) -> bool:
    is_mark = unicodedata.category(character).startswith("M")
    return is_mark or unicodedata.bidirectional(character) in ("R", "AL")
