"""Fonts: matplotlib's DejaVu, for equal page breaks everywhere, then the system's."""

from contextlib import suppress
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import findSystemFonts, fontManager, get_font
from matplotlib.ft2font import FT2Font

from coursework.errors import UserError

FACES = {"": "", "B": "-Bold", "I": "-Oblique", "BI": "-BoldOblique", "code": "Mono"}


def get_bundled_font(style: str) -> Path:
    return Path(get_data_path(), "fonts", "ttf", f"DejaVuSans{FACES[style]}.ttf")


def find_font(characters: list[str]) -> str:
    """Return the path of a font with `characters[0]`, preferring the one with most of the rest."""
    ranks = {}
    for path in [str(get_bundled_font("")), *sorted(findSystemFonts())]:
        with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
            font = FT2Font(path)
            coverage = [bool(font.get_char_index(ord(character))) for character in characters]
            if coverage[0] and "LastResort" not in font.postscript_name:  # that one has only boxes
                is_regular = font.style_name in ("Regular", "Book")
                size = Path(path).stat().st_size  # a small font is quick to embed
                ranks[path] = sum(coverage), is_regular, "Sans" in font.family_name, -size
    if not ranks:
        raise UserError(f"No font on this computer can print {characters[0]!r}. Please replace it.")
    return max(ranks, key=ranks.__getitem__)


def font_for_figure(text: str) -> list[str]:
    """Return matplotlib's font family, and a fallback if `text` has characters that it lacks."""
    default_font = get_font(get_bundled_font(""))
    if missing := sorted(
        {character for character in text if not default_font.get_char_index(ord(character))}
    ):
        with suppress(UserError):  # they are then drawn as boxes
            fontManager.addfont(path := find_font(missing))
            return [default_font.family_name, get_font(path).family_name]
    return [default_font.family_name]
