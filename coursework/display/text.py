"""Sentences, tables and source code as notebook output, in forms that are the same on every run."""

import html
import inspect
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from coursework.display.execution_guard import display_result


def say(markdown: str) -> None:
    """Show a sentence. Pass any text that came from a file or a user through `plain` first."""
    display_result({"text/markdown": markdown, "text/plain": markdown})


def finding(condition: object, if_so: str, if_not: str = "") -> None:
    """Show `if_so` if `condition` holds, or else `if_not`. An empty sentence shows nothing."""
    if sentence := if_so if condition else if_not:
        say(sentence)


def plain(text: object) -> str:
    """Escape text so that Markdown, HTML and MathJax all leave it as it is."""
    # A span of its own keeps MathJax from pairing one dollar sign or backslash with the next.
    escaped = html.escape(" ".join(str(text).split()), quote=False)
    return re.sub(
        r"[$\\`*\[\]~|@]|:(?=/)|\b_|_\b", lambda match: f"<span>&#{ord(match[0])};</span>", escaped
    )


def show_source(*functions: Callable[..., Any]) -> None:
    """Show the source of these functions."""
    say("```python\n" + "\n\n".join(map(inspect.getsource, functions)) + "```")


def table(data: Any, digits: int = 3) -> None:
    """Show the whole of a small DataFrame, or of a dict of columns."""
    heading, *rows = cells = format_table_cells(data, digits)
    head = "".join(f"<th>{plain(cell)}</th>" for cell in heading)
    body = ["<tr>" + "".join(f"<td>{plain(cell)}</td>" for cell in row) + "</tr>" for row in rows]
    markup = "\n".join([f"<table><thead><tr>{head}</tr></thead><tbody>", *body, "</tbody></table>"])
    display_result({"text/html": markup, "text/plain": "\n".join(map(" | ".join, cells))})


def format_table_cells(data: Any, digits: int) -> list[list[str]]:
    """Return the heading row and the other rows as text. Bare row numbers are left out."""
    frame = pd.DataFrame(data)
    if frame.index.name is not None or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.rename(
            index=lambda label: f"{label:g}" if isinstance(label, float) else label
        )
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    columns = []
    for heading, values in frame.items():
        if pd.api.types.is_float_dtype(values):
            decimals = digits if (values.dropna().round(9) % 1).any() else 0
            # Rounding twice keeps the last bit, which differs between processors, out of ties.
            values = values.map(
                lambda value, decimals=decimals: f"{round(value, 10):z.{decimals}f}"
            )
        levels = heading if isinstance(heading, tuple) else [heading]
        columns.append([" ".join(map(str, levels)).strip(), *map(str, values)])
    return [list(row) for row in zip(*columns, strict=True)]


def exact(number: float | Fraction) -> str:
    """Write a number as a fraction with its decimal beside it, if it is a simple one."""
    fraction = Fraction(number).limit_denominator(100_000)
    if isinstance(number, Fraction):
        fraction = number
    elif abs(fraction - number) > 1e-13 * abs(number):
        return f"{number:.5g}"
    if fraction.denominator == 1:
        return str(fraction)
    decimal = f"{float(fraction):.6g}"
    if Fraction(decimal) == fraction:
        return f"{fraction} = {decimal}"
    return f"{fraction} ≈ {float(fraction):#.4g}"


def agree(what: str, first: Any, second: Any, digits: int = 6) -> None:
    """Say whether two calculations of the same numbers agree, without showing rounding noise.

    Digits are counted from the largest of the numbers, or from 1 if `second` is all zeros.
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    difference = np.abs(first - second).max()
    if difference <= 10.0**-digits * (np.abs(second).max() or 1):
        say(f"✓ {what} agree to {digits} digits.")
    else:
        say(f"✗ {what} **differ**, by up to {difference:.2g}.")
