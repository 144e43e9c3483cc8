"""Recognise a sentence that happens to have one piece for each column."""

import re

from coursework.tables.sample import Sample

SENTENCE = re.compile(r"[A-Z][a-z]+( [a-z]{2,})+|.*[a-z][.:!]|<.*>")
FUNCTION_WORDS = set("the and of by for with this these is are was were my our you please".split())
PUNCTUATION = (",", ";", ":", "=")


def is_prose(sample: Sample, number: int) -> bool:
    """Return whether the row is a sentence, and so cannot be the header."""
    cells = sample.get_cells(number)
    if sample.dialect.separator == " ":
        data_cells = sample.rows[sample.middle_row]
        return _has_sentence_parts(cells) and not _has_sentence_parts(data_cells)
    if not sample.pads_separator(sample.raw_rows[number]):
        return False
    # Few titles have several commas, and many headers have a space after each.
    are_alike = all(" " in cell and cell[0].isupper() == cells[0][:1].isupper() for cell in cells)
    is_phrase = len(cells) == 2 and " " in cells[0] and not are_alike
    return is_phrase or cells[-1].endswith((".", ":", "!"))


def may_be_prose(sample: Sample, number: int) -> bool:
    """Return whether the row is written like a sentence, as some headers are too."""
    text = " ".join(sample.get_cells(number))
    has_spaces = sample.dialect.separator == " " or sample.pads_separator(sample.raw_rows[number])
    is_sentence = has_spaces and bool(SENTENCE.fullmatch(text))
    return is_sentence or ": " in text or is_prose(sample, number)


def _has_sentence_parts(cells: list[str]) -> bool:
    words = [cell for cell in cells if " " not in cell]
    return any(word.lower() in FUNCTION_WORDS or word.endswith(PUNCTUATION) for word in words)
