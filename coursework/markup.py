"""Markdown, HTML, LaTeX and Python as inert HTML, which runs no script and loads nothing.

What cannot be shown is replaced by a visible note. `templates/markup.css` styles the result.
"""

import base64
import html
import mimetypes
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import mistune
import nh3
from bs4 import BeautifulSoup, Tag
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from coursework.errors import UserError
from coursework.latex import (
    PLACEHOLDER,
    Formula,
    convert_to_mathml,
    extract_formulas,
    restore_formulas,
    split_at_formulas,
    typeset_formula,
)
from coursework.markdown_tables import complete_table_rows

Attachments = Mapping[str, Mapping[str, str]]
FormulaRenderer = Callable[[Formula], str]

FORMULA_SIZE, EM = 20, 18  # the formula font runs small beside the text font
MAX_UNTRUSTED_LENGTH = 20_000  # characters, apart from images; parsing can take quadratic time
MAX_UNTRUSTED_HTML_LENGTH = 100_000
IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
SVG_NAMESPACE = "http://www.w3.org/2000/svg"
DATA_IMAGE = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")
ATTACHMENT_LINK = re.compile(r"(?<=\]\()attachment:[^\n\"<>]{1,255}?\.\w+(?=\))")
HTML_TAG = re.compile(r"\s*</?(?P<name>\w+)(?P<words>( \w+){2,}>)?")
MERMAID_NOTE = "a Mermaid diagram. Its source follows."
EMBEDDED_TAGS = {"iframe", "video", "audio", "object", "embed", "canvas", "svg"}
# The sanitiser drops the content of these, which is the rest of the cell if they are not closed.
CONTENT_HIDING_TAG = re.compile(
    rf"<(?=[!?]|/?(script|style|template|{'|'.join(EMBEDDED_TAGS)})\b)", re.IGNORECASE
)
ALLOWED_TAGS = nh3.ALLOWED_TAGS | EMBEDDED_TAGS | {"font", "tfoot"}
KNOWN_TAGS = ALLOWED_TAGS | {"script", "style", "input", "section"}
ALLOWED_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {
    "*": {"style"},
    "details": {"open"},
    "font": {"color"},
}
ALLOWED_STYLES = {
    "background",
    "background-color",
    "color",
    "font-style",
    "font-weight",
    "text-align",
}
STYLE_WITH_URL = re.compile(r"url|image-set|\\", re.IGNORECASE)  # a backslash can disguise one
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
SVG_WITHOUT_NAMESPACE = re.compile(r"<svg\b(?![^<>]*\sxmlns\s*=)")
MATHML_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
MATHML_ATTRIBUTES = """accent columnalign display displaystyle fence form linethickness lspace
    mathvariant movablelimits notation rspace stretchy width"""
MATHML_CLEANER = nh3.Cleaner(
    tags=set(MATHML_TAGS.split()), attributes={"*": set(MATHML_ATTRIBUTES.split())}
)
GROUP_START, GROUP_END = re.compile(r"\{|\\begin|\\left\b"), re.compile(r"\}|\\end|\\right\b")


def render_markdown(
    source: str, attachments: Attachments | None = None, image_directory: Path | None = None
) -> Markup:
    """Render a Markdown cell as JupyterLab does. Image files are read from `image_directory`."""
    converted, formulas = _convert(source)
    converted = _remove_hidden_elements(converted)
    return _render(converted, formulas, attachments or {}, image_directory, _render_svg)


def render_untrusted_markdown(source: str, attachments: Attachments | None = None) -> Markup:
    """Render a student's text in bounded time, without reading a file.

    Formulas become MathML. Comments, scripts and embedded elements are shown as typed, and so is
    a text longer than MAX_UNTRUSTED_LENGTH.
    """
    if len(DATA_IMAGE.sub("", source)) <= MAX_UNTRUSTED_LENGTH:
        with suppress(RecursionError):
            converted, formulas = _convert(source)
            converted = CONTENT_HIDING_TAG.sub("&lt;", converted)
            return _render(converted, formulas, attachments or {}, None, _render_mathml)
    return Markup("<pre>{}</pre>").format(source)


def render_html(source: str, image_directory: Path | None = None) -> Markup:
    """Sanitise an HTML output, and typeset the formulas in its text, as MathJax would."""
    soup = _sanitise(_remove_hidden_elements(source), {}, image_directory)
    for node in soup.find_all(string=re.compile(r"[$\\]")):
        if not node.find_parent(["code", "pre"]):
            node.replace_with(_render_text(*extract_formulas(str(node)), _render_svg))
    return Markup(soup)


def render_untrusted_html(source: str) -> Markup:
    """Sanitise a student's HTML output in bounded time, without reading a file."""
    length = len(DATA_IMAGE.sub("", source))
    if length <= MAX_UNTRUSTED_HTML_LENGTH:
        with suppress(RecursionError):
            return Markup(_sanitise(source, {}, None))
    return render_omission(f"an HTML output of {length:,} characters")


def render_python(source: str) -> Markup:
    """Highlight `source`. Each line is an element, so that a long one wraps with an indent."""
    lines = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).split("\n")[:-1]
    return Markup(f"<pre>{''.join(map(_wrap_line, lines))}</pre>")


def render_omission(description: str) -> Markup:
    """Return the note that stands in for content that a page cannot show."""
    return Markup('<span class="omission">Not shown: {}</span>').format(description)


def parse_html(source: str) -> BeautifulSoup:
    return BeautifulSoup(source, "html.parser")


def build_data_url(mime_type: str, content: bytes) -> str:
    return f"data:{mime_type};base64,{base64.b64encode(content).decode()}"


def build_image_url(mime_bundle: Mapping[str, str]) -> str:
    """Return a data URL of the image in an output or attachment, or "" if it has none."""
    for mime_type in IMAGE_TYPES:
        if isinstance(content := mime_bundle.get(mime_type), str):
            if "<" in content:  # an SVG output is text, and every other image is base64
                content = SVG_WITHOUT_NAMESPACE.sub(f'<svg xmlns="{SVG_NAMESPACE}"', content)
                return build_data_url(mime_type, content.encode(errors="replace"))
            return f"data:{mime_type};base64,{''.join(content.split())}"
    return ""


def _wrap_line(line: str) -> str:
    return f'<span class="line">{line}\n</span>'


class _Renderer(mistune.HTMLRenderer):
    def inline_html(self, html: str) -> str:
        """Keep text that only looks like a tag, such as `<unk>` or `a<b and c>d`."""
        tag = HTML_TAG.match(html)
        if tag and (tag["name"].lower() not in KNOWN_TAGS or tag["words"]):
            return html.replace("<", "&lt;")
        return html

    block_html = inline_html


_convert_markdown = mistune.create_markdown(
    renderer=_Renderer(escape=False, allow_harmful_protocols=True),  # nh3 filters the URLs
    plugins=["table", "strikethrough", "url", "mistune.plugins.table.table_in_list"],
)


def _convert(source: str) -> tuple[str, list[Formula | str]]:
    """Return unsanitised HTML with placeholders, and the formulas that they stand for."""
    source = ATTACHMENT_LINK.sub(r"<\g<0>>", source)  # the name may have spaces
    text, formulas = extract_formulas(source)
    return str(_convert_markdown(complete_table_rows(text))), formulas


def _remove_hidden_elements(source: str) -> str:
    """Remove what JupyterLab hides, which would be visible once its attributes are sanitised."""
    if "hidden" not in source and not HIDING_STYLE.search(source):  # parsing a large table is slow
        return source
    soup = parse_html(source)
    hidden_elements = [*soup.find_all(hidden=True), *soup.find_all(style=HIDING_STYLE)]
    for element in hidden_elements:
        element.extract()
    return str(soup) if hidden_elements else source


def _render(
    converted: str,
    formulas: list[Formula | str],
    attachments: Attachments,
    image_directory: Path | None,
    render_formula: FormulaRenderer,
) -> Markup:
    soup = _sanitise(converted, attachments, image_directory, formulas)
    for node in soup.find_all(string=PLACEHOLDER):
        if node.find_parent(["code", "pre"]):
            node.replace_with(restore_formulas(str(node), formulas))
        else:
            node.replace_with(_render_text(str(node), formulas, render_formula))
    for code in soup.find_all("code", class_="language-python"):  # `select` fails on Python 3.11.2
        if code.parent and code.parent.name == "pre":
            code.parent.replace_with(parse_html(render_python(code.get_text())))
    for code in soup.find_all("code", class_="language-mermaid"):
        (code.parent or code).insert_before(parse_html(render_omission(MERMAID_NOTE)))
    return Markup(soup)


def _sanitise(
    source: str,
    attachments: Attachments,
    image_directory: Path | None,
    formulas: list[Formula | str] | None = None,
) -> BeautifulSoup:
    def filter_attribute(tag: str, attribute: str, value: str) -> str | None:
        scheme = re.sub(r"[\0- ]", "", value.partition(":")[0]).lower()
        if attribute == "href" and scheme in ("data", "attachment"):
            return None
        if attribute == "style" and STYLE_WITH_URL.search(value):
            return None
        return restore_formulas(value, formulas or [])

    clean = nh3.clean(
        source,
        tags=ALLOWED_TAGS,
        attributes=ALLOWED_ATTRIBUTES,
        filter_style_properties=ALLOWED_STYLES,
        allowed_classes={"code": {"language-python", "language-mermaid"}},
        url_schemes={"http", "https", "mailto", "data", "attachment"},
        attribute_filter=filter_attribute,
    )
    soup = parse_html(clean)
    for element in soup.find_all(EMBEDDED_TAGS):
        element.replace_with(parse_html(render_omission(f"an embedded <{element.name}> element")))
    for image in soup.find_all("img"):
        _embed_image(image, attachments, image_directory)
    return soup


def _embed_image(image: Tag, attachments: Attachments, image_directory: Path | None) -> None:
    url = str(image.get("src", ""))
    if url.startswith("data:image/"):
        return
    name, data_url = unquote(url), ""
    if url.startswith("attachment:"):
        attachments = {unquote(key): bundle for key, bundle in attachments.items()}
        data_url = build_image_url(attachments.get(name.removeprefix("attachment:"), {}))
    elif image_directory and (mime_type := mimetypes.guess_type(name)[0]) in IMAGE_TYPES:
        with suppress(OSError, ValueError):
            data_url = build_data_url(str(mime_type), (image_directory / name).read_bytes())
    if data_url:
        image["src"] = data_url
    else:
        description = " ".join(filter(None, ["the image", str(image.get("alt", "")), name[:200]]))
        image.replace_with(parse_html(render_omission(description)))


def _render_text(
    text: str, formulas: list[Formula | str], render_formula: FormulaRenderer
) -> BeautifulSoup:
    pieces = [
        html.escape(piece) if isinstance(piece, str) else render_formula(piece)
        for piece in split_at_formulas(text, formulas)
    ]
    return parse_html("".join(pieces))


def _render_source(formula: Formula) -> str:
    return f'<code class="latex">{html.escape(formula.source)}</code>'


def _render_mathml(formula: Formula) -> str:
    try:
        mathml = convert_to_mathml(formula)
    except UserError:
        return _render_source(formula)
    return MATHML_CLEANER.clean(mathml)


def _render_svg(formula: Formula) -> str:
    """Render images, which unlike MathML look the same whatever fonts the reader has."""
    # Formulas that stand side by side become separate images, which a narrow screen can stack.
    parts = formula.latex.split(r"\qquad")
    is_nested = any(
        len(GROUP_START.findall(part)) != len(GROUP_END.findall(part)) for part in parts
    )
    try:
        if formula.is_inline:
            return _render_image(formula)
        if is_nested:
            parts = [formula.latex]
        images = [_render_image(Formula(f"$${part}$$", False)) for part in parts if part.strip()]
    except UserError:
        return _render_source(formula)
    return f'<span class="display">{" ".join(images)}</span>'


def _render_image(formula: Formula) -> str:
    image = typeset_formula(formula, FORMULA_SIZE)
    lengths = {
        "width": image.width,
        "margin-left": image.left,  # an accent shifts the box
        "vertical-align": image.ascent - image.height,
    }
    style = "; ".join(f"{name}: {length / EM:.3f}em" for name, length in lengths.items())
    url = build_data_url("image/svg+xml", image.svg)
    return f'<img class="math" style="{style}" alt="{html.escape(formula.latex)}" src="{url}">'
