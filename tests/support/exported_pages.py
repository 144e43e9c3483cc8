"""Rendering and reading exported pages."""

import base64
import io

from pypdf import PdfReader

from coursework.export.site import render_notebook
from coursework.markup import parse_html
from coursework.notebook import read_notebook
from tests.support.cells import save_notebook


def write_pages(notebook, path, include_private_notes=False):
    """Write the page and the deck of an executed notebook beside `path`, and return their paths."""
    pages = render_notebook(notebook, path, include_private_notes)
    for name, html in pages.items():
        path.with_name(name).write_text(html, "utf-8")
    return [path.with_name(name) for name in pages]


def render_cells(directory, *cells, **options):
    """Render cells with their stored outputs, which needs no kernel."""
    path = save_notebook(directory / "lecture.ipynb", *cells)
    return write_pages(read_notebook(path), path, **options)


def read_page(path):
    return parse_html(path.read_text("utf-8"))


def read_downloads(path):
    links = read_page(path).select("a[download]")
    return {link["download"]: base64.b64decode(link["href"].split(",")[1]) for link in links}


def print_to_text(page):
    """Return the text of each sheet of the printed browser page."""
    sheets = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]
