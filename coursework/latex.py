"""Finding LaTeX formulas in Markdown, and typesetting them as SVG or MathML."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from coursework.errors import UserError

MAX_FORMULA_LENGTH = 4000
_BODY = rf"[\s\S]{{1,{MAX_FORMULA_LENGTH}}}?"
_INLINE_BODY = rf"(?:\\.|[^$`\\\n]|\\?\n(?![ \t]*\n)){{1,{MAX_FORMULA_LENGTH}}}"
PLACEHOLDER = re.compile(r"@@(\d+)@@")
FORMULA_OR_CODE = re.compile(
    rf"""
    (?P<code> ^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n [\s\S]*? (?:^[ \t]*(?P=fence)|\Z)
      | (?<!`)(?P<ticks>`+)(?!`) (?:[^\n]|\n(?![ \t]*\n))+? (?<!`)(?P=ticks)(?!`) )
    | (?P<display> \$\${_BODY}\$\$
      | \\\\\[{_BODY}\\\\\]
      | \\\[(?=[^\]]*[\\^_=+][^\]]){_BODY}\\\]  # \[1\] is a pair of escaped brackets
      | \\begin\{{(?P<environment>[a-zA-Z*]+)\}}{_BODY}\\end\{{(?P=environment)\}} )
    # The dollar signs of a formula are both padded or both not, or else it has a LaTeX operator.
    # The prices in "$5 or $6" meet none of these conditions.
    | (?P<inline> \$(?: (?!\s){_INLINE_BODY}(?<!\s)
        | (?=\ [^\d\s]){_INLINE_BODY}(?<=\ )
        | (?!\d)(?=[^$]*[\\^_=]){_INLINE_BODY} )\$(?!\d)
      | \\\\\({_BODY}\\\\\) | \\\({_BODY}\\\) )
    | (?P<escape> \\[\\$`] )
    | @@\d+@@
    """,
    re.VERBOSE | re.MULTILINE,
)
DELIMITER = re.compile(r"\A(\$\$?|\\\\?[(\[])|(\$\$?|\\\\?[)\]])\Z")
ESCAPE_IN_TEXT = re.compile(r"(\\text\{[^}\\]*)\\(?=[_&#])")
LEADING_BRACKET = re.compile(r"(\\begin\{[a-zA-Z*]+\} ?|\\\\ ?)\[(?![tbc]\]|-?[\d.]+ ?[a-z]{2}\])")
MACRO_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)(?![a-z])")
# latex2mathml would print these on one line with their `&`, or number them, as JupyterLab does not.
ALIGNED_ENVIRONMENT = re.compile(
    r"\\(begin|end)\{(?:align(?:ed)?at\*?\}(?:\{\d+\})?|(?:align|aligned|eqnarray|flalign)\*?\})"
)
UNALIGNED_ENVIRONMENT = re.compile(r"\\(begin|end)\{(equation|gather|gathered|multline)\*?\}")
UNARY_SIGN = re.compile(r"((?:[(=]|\\mid)\s*)([+-]+)")


@dataclass(frozen=True)
class Formula:
    source: str  # as typed, with its delimiters
    is_inline: bool

    @property
    def latex(self) -> str:
        return DELIMITER.sub("", self.source)


@dataclass(frozen=True)
class TypesetFormula:
    """An SVG image and its box. `ascent` is the height of its top above the baseline."""

    svg: bytes
    left: float
    width: float
    height: float
    ascent: float


def extract_formulas(markdown: str) -> tuple[str, list[Formula | str]]:
    """Replace each formula by a PLACEHOLDER with its index in the returned list.

    JupyterLab does the same, so that `|`, `*` or `_` in a formula is not read as Markdown. Typed
    text that looks like a placeholder is extracted too, as a string.
    """
    extracted: list[Formula | str] = []

    def store(value: Formula | str) -> str:
        extracted.append(value)
        return f"@@{len(extracted) - 1}@@"

    def replace(match: re.Match[str]) -> str:
        if match["display"] or match["inline"]:
            return store(Formula(match[0], is_inline=bool(match["inline"])))
        return PLACEHOLDER.sub(lambda typed: store(typed[0]), match[0])

    return FORMULA_OR_CODE.sub(replace, markdown), extracted


def split_at_formulas(text: str, extracted: list[Formula | str]) -> list[Formula | str]:
    """Return the pieces of `text`, with each placeholder replaced by what was extracted."""
    values = {f"@@{index}@@": value for index, value in enumerate(extracted)}
    return [values.get(piece, piece) for piece in re.split(r"(@@\d+@@)", text) if piece]


def restore_formulas(text: str, extracted: list[Formula | str]) -> str:
    """Return `text` with its formulas as typed."""
    pieces = split_at_formulas(text, extracted)
    return "".join(piece if isinstance(piece, str) else piece.source for piece in pieces)


def convert_to_mathml(formula: Formula) -> str:
    """Return unsanitised MathML, or raise a UserError that quotes `formula`.

    This takes linear time, whereas `typeset_formula` is exponential in the nesting depth.
    """
    from latex2mathml.converter import convert_to_element

    if not MACRO_DEFINITION.search(formula.latex):  # a macro can expand exponentially
        with suppress(Exception):  # invalid LaTeX can fail in any layer
            display = "inline" if formula.is_inline else "block"
            root = convert_to_element(_normalise_latex(formula.latex), display=display)
            if root.find(".//mspace[@linebreak]") is not None:  # which browsers ignore
                lines = UNALIGNED_ENVIRONMENT.sub("", formula.latex)
                table = rf"\begin{{align*}}{lines}\end{{align*}}"
                root = convert_to_element(_normalise_latex(table), display=display)
            for element in root.iter():  # its own serialiser would leave \text{a<b} unescaped
                element.text = html.unescape(element.text or "")
            return ElementTree.tostring(root, encoding="unicode")
    raise UserError(f"Cannot convert {formula.source}. Check its braces and commands.")


@lru_cache(maxsize=2048)
def typeset_formula(formula: Formula, size: float) -> TypesetFormula:
    """Typeset `formula` at `size` points, or raise a UserError that quotes it."""
    from ziamath.config import config  # 0.2 s, and many texts have no formula
    from ziamath.zmath import Latex

    config.svg2 = False  # fpdf2 does not read SVG 2 symbols
    source = " ".join(formula.source.split())
    try:
        drawing = Latex(_normalise_latex(formula.latex), size=size, inline=formula.is_inline)
        svg = drawing.svgxml()
    except Exception:  # invalid LaTeX can fail in any layer
        raise UserError(f"Cannot typeset {source}. Check its braces and commands.") from None
    for text in drawing.mathml.itertext():  # ziamath would print these as typed, or as boxes
        glyphs = [drawing.font.glyphindex(character) for character in text if character.isalpha()]
        if re.match(r"\\\w", text) or not all(glyphs):
            raise UserError(f"Cannot typeset {text} in {source}. Correct it, or move it out.")
    left, top, width, height = map(float, svg.attrib["viewBox"].split())
    if min(width, height) <= 0:  # ziamath's size for an empty line
        raise UserError(f"Cannot typeset {source}. Remove its empty line.")
    return TypesetFormula(ElementTree.tostring(svg), left, width, height, -top)


def _normalise_latex(latex: str) -> str:
    """Rewrite what latex2mathml, which ziamath also uses, renders differently from MathJax."""
    latex = " ".join(latex.split())
    latex = re.sub(r"\\?%", r"\\%", latex)  # or the rest of the formula would be a comment
    # It would print labels, the star of \operatorname* and the backslash of \text{a\_b}.
    latex = re.sub(r"\\label\{.*?\}|(?<=\\operatorname)\*", "", latex)
    latex = ESCAPE_IN_TEXT.sub(r"\1", latex)
    latex = ALIGNED_ENVIRONMENT.sub(r"\\\1{align*}", latex)
    latex = LEADING_BRACKET.sub(r"\1{}[", latex)  # it would take this for an optional argument
    # It would space a unary sign as a binary operator.
    return UNARY_SIGN.sub(lambda sign: rf"{sign[1]}\text{{{sign[2].replace('-', '−')}}}", latex)
