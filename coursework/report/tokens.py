"""Parsing the Markdown of a report. What a PDF cannot show, such as HTML, stays as typed."""

import inspect
import re
from typing import Any

import mistune
from mistune.plugins.table import table

from coursework.errors import UserError
from coursework.latex import Formula, extract_formulas, restore_formulas, split_at_formulas

# A token of mistune's syntax tree. One more type, "formula", has a Formula under that key.
Token = dict[str, Any]

BLOCK_RULES = ["fenced_code", "atx_heading", "list", "blank_line"]
INLINE_RULES = ["escape", "codespan", "emphasis", "linebreak"]
MULTIPLICATION = r"(?<=[\w)\]])\*+(?=[-\w(\[])"  # as in 2*x**2, which is not emphasis
# Outside a raw string, Python reads \theta as a tab and "heta". So does `re`.
ESCAPED_COMMAND = r"[\a\b\f\v][a-zA-Z]*|\r[a-z]+|(?:\theta|\tau|\times|\nabla)(?![a-z])"
ESCAPED_IN_FORMULA = r"(?<!\n)\t[a-z]+|(?<!\\)(?<!\$\$)\n(?:u|e|eq|eg|i|ot|otin)(?![a-z.])"
ESCAPE_LETTERS = str.maketrans("\a\b\f\n\r\t\v", "abfnrtv")


def parse_markdown(source: str) -> list[Token]:
    _check_backslashes(source)
    parser = mistune.Markdown(block=mistune.BlockParser(list_rules=list(BLOCK_RULES)))
    parser.block.rules, parser.inline.rules = list(BLOCK_RULES), list(INLINE_RULES)
    parser.inline.register("multiplication", MULTIPLICATION, _parse_literal, before="escape")
    table(parser)
    text, formulas = extract_formulas(inspect.cleandoc(source))
    tokens: Any = parser(text)
    return _insert_formulas(tokens, formulas)


def get_source_text(token: Token) -> str:
    """Return the text of `token` without its emphasis, and with its formulas as typed."""
    return token.get("raw", "") + "".join(map(get_source_text, token.get("children", [])))


def _parse_literal(parser: Any, match: re.Match[str], state: Any) -> int:
    state.append_token({"type": "literal", "raw": match[0]})  # "text" could still become emphasis
    return match.end()


def _insert_formulas(tokens: list[Token], formulas: list[Formula | str]) -> list[Token]:
    result: list[Token] = []
    for token in tokens:
        if token["type"] == "text":
            result += map(_create_token, split_at_formulas(token["raw"], formulas))
        else:
            children = _insert_formulas(token.get("children", []), formulas)
            raw = restore_formulas(token.get("raw", ""), formulas)
            result.append(token | {"children": children, "raw": raw})
    return result


def _create_token(piece: Formula | str) -> Token:
    if isinstance(piece, str):
        return {"type": "text", "raw": piece}
    return {"type": "formula", "formula": piece, "raw": " ".join(piece.source.split())}


def _check_backslashes(source: str) -> None:
    formulas = " ".join(re.findall(r"\$\$[^$]+\$\$|\$[^$]+\$", source))
    if matches := re.findall(ESCAPED_COMMAND, source) + re.findall(ESCAPED_IN_FORMULA, formulas):
        commands = ["\\" + match.translate(ESCAPE_LETTERS) for match in dict.fromkeys(matches)]
        raise UserError(
            f"Python read the backslash of {', '.join(commands)} as an escape sequence. Put an r "
            'before the opening quotes, as in DISCUSSION = r""", and run both cells again.'
        )
