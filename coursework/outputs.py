"""A cell's output as inert HTML: what JupyterLab shows, or a visible note in its place."""

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from coursework.markup import (
    build_image_url,
    parse_html,
    render_html,
    render_markdown,
    render_omission,
    render_untrusted_html,
    render_untrusted_markdown,
)

Converter = Callable[[str], Markup]

ANSI_ESCAPE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
OVERWRITTEN_TEXT = re.compile(r"^[^\n]*\r(?=[^\r\n])", re.MULTILINE)  # a progress bar's old states
STYLER_RULE = re.compile(r"#T_\w+_row\d+_col\d+")  # in the CSS of a pandas Styler
ESTIMATOR_CLASS = "sk-text-repr-fallback"  # scikit-learn's HTML is unreadable without its CSS
INTERACTIVE_TYPES = {
    "plotly": "an interactive Plotly figure",
    "vega": "an interactive Vega chart",
    "bokeh": "an interactive Bokeh figure",
    "widget": "an interactive widget",
    "pdf": "a PDF",
}


def render_output(output: Mapping[str, Any], image_directory: Path | None = None) -> Markup:
    """Render an output of a notebook that the user has chosen to run."""
    return _render_output(
        output,
        partial(render_html, image_directory=image_directory),
        partial(render_markdown, image_directory=image_directory),
    )


def render_untrusted_output(output: Mapping[str, Any]) -> Markup:
    """Render a student's stored output in bounded time, without reading a file."""
    return _render_output(output, render_untrusted_html, render_untrusted_markdown)


def render_preformatted(text: str) -> Markup:
    """Render terminal text without its escape codes. Blank text gives an empty string."""
    text = OVERWRITTEN_TEXT.sub("", ANSI_ESCAPE.sub("", text)).rstrip()
    return Markup("<pre>{}</pre>").format(text) if text else Markup()


def _render_output(
    output: Mapping[str, Any], convert_html: Converter, convert_markdown: Converter
) -> Markup:
    data = output.get("data", {})
    if output.get("output_type") == "error":
        return render_preformatted(_describe_error(output))
    source = str(data.get("text/html", ""))
    if ESTIMATOR_CLASS in source:
        diagram_note = render_omission("the estimator's diagram.")
        return render_preformatted(str(data.get("text/plain", ""))) + diagram_note
    if source and _has_content(html := convert_html(source)):
        return html + _render_sanitising_note(source)
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return convert_markdown(str(markdown))
    if url := build_image_url(data):
        alt = output.get("metadata", {}).get("alt", "A figure")
        return Markup('<img src="{}" alt="{}">').format(url, alt)
    for keyword, description in INTERACTIVE_TYPES.items():
        if any(keyword in mime_type for mime_type in data):
            return render_omission(f"{description}. Open the notebook to see it.")
    for mime_type, value in data.items():
        if mime_type.endswith("json"):
            return render_preformatted(json.dumps(value, indent=2, ensure_ascii=False))
    if "application/javascript" in data and not data.get("text/plain"):
        return Markup()  # it has no visible form, like the execution guard's scrolling
    if mime_types := ", ".join(sorted(set(data) - {"text/plain", "text/markdown", "text/latex"})):
        return render_omission(f"an output of type {mime_types}. Open the notebook to see it.")
    return render_preformatted(str(output.get("text") or data.get("text/plain", "")))


def _render_sanitising_note(source: str) -> Markup:
    """Return a note on what the HTML `source` shows only with its CSS or scripts, if anything."""
    if STYLER_RULE.search(source):
        return render_omission("this table's colours and styles.")
    if "<script" in source.lower() and "<table" not in source:  # Colab adds one to every table
        return render_omission("what this output's script draws. Open the notebook to see it.")
    return Markup()


def _has_content(html: Markup) -> bool:
    """Return whether sanitising left anything visible. A chart is often a script and a div."""
    return "<img" in html or bool(parse_html(html).get_text().strip())


def _describe_error(output: Mapping[str, Any]) -> str:
    """Return the message without the stack, whose frames name paths on this machine."""
    traceback = list(map(str, output.get("traceback", [])))
    message = str(output.get("evalue", ""))
    if traceback and traceback == message.splitlines():  # a UserError shows its message alone
        return message
    return f"{output.get('ename', 'Error')}: {message}".removesuffix(": ")
