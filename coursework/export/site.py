"""The files that an export writes, and the values that go into each."""

import os
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

from coursework.assignment import Assignment
from coursework.bundled import load_released_formats
from coursework.checking.cell_roles import compute_cell_digest
from coursework.course import FORMAT_VERSION, Course, load_assignment
from coursework.data_files import DataFile, find_data_files
from coursework.errors import UserError
from coursework.export.blocks import BlockKind, convert_cell
from coursework.export.deck import build_slides, get_slide_type
from coursework.export.run import run_for_export
from coursework.files import write_atomically
from coursework.markup import build_data_url, parse_html
from coursework.notebook import (
    Node,
    find_tagged_cells,
    get_coursework_metadata,
    get_parameter,
    is_practice_copy,
    parse_notebook,
    read_notebook,
)
from coursework.practice_cells import build_practice_cells
from coursework.privacy import find_private_cells, find_public_cells, get_normalised_tags
from coursework.release import publish_walkthrough, release_assignment, replace_output_text
from coursework.templating import render_template

GENERATOR_TAG = '<meta name="generator" content="ml-coursework">'  # marks our files, since 0.1.0
PAGE_SUFFIX, DECK_SUFFIX, INDEX_NAME = ".html", ".slides.html", "index.html"
HEAD_LENGTH, SUMMARY_LENGTH = 4000, 300  # characters


@dataclass(frozen=True)
class Download:
    description: str
    file_name: str
    content: bytes

    @property
    def url(self) -> str:
        return build_data_url("application/x-ipynb+json", self.content)


def export_site(
    notebook_paths: list[Path], output_directory: Path, *, include_private_notes: bool = False
) -> None:
    """Run a copy of each notebook, and write NAME.html, NAME.slides.html and index.html.

    Nothing is written if a notebook fails. Private cells are left out, except that
    `include_private_notes` puts the private Notes cells into the speaker notes.
    """
    names = [path.stem + end for path in notebook_paths for end in (PAGE_SUFFIX, DECK_SUFFIX)]
    _check_output_names(output_directory, [*names, INDEX_NAME])
    notebooks = [read_notebook(path) for path in notebook_paths]
    output_directory.mkdir(parents=True, exist_ok=True)
    pages: dict[str, str] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # each thread only waits for its kernel
        runs = pool.map(run_for_export, notebooks, notebook_paths)
        for path, notebook, _ in zip(notebook_paths, notebooks, runs, strict=True):
            pages |= render_notebook(notebook, path, include_private_notes)
    for name, page in pages.items():
        _write_page(output_directory / name, page)
    index = _render_page("index.html", title="Notebooks", pages=_list_pages(output_directory))
    _write_page(output_directory / INDEX_NAME, index)
    if include_private_notes:
        print(f"The slides hold your Notes cells, so do not publish {output_directory}.")


def render_notebook(notebook: Node, path: Path, include_private_notes: bool) -> dict[str, str]:
    """Return the page and the deck of the executed `notebook`, by file name."""
    release = publish_walkthrough(path)
    for description in release.removed:
        print(f"{path.name}: not published: {description}")
    published, data_files = release.files[path.name], find_data_files(notebook, path.parent)
    private_ids = {id(cell) for cell in find_private_cells(notebook)}
    _redact_public_cells(notebook, parse_notebook(published, path.name), data_files)
    _unfold_edited_cells(notebook)
    deck_cells = [
        (cell, convert_cell(cell, path.parent))
        for cell in notebook.cells
        if id(cell) not in private_ids
        or (include_private_notes and get_slide_type(cell) == "notes")
    ]
    sections = [blocks for cell, blocks in deck_cells if blocks and id(cell) not in private_ids]
    blocks = [block for section in sections for block in section]
    headings = [block for block in blocks if block.kind == BlockKind.HEADING]
    paragraphs = (block.text for block in blocks if block.kind == BlockKind.TEXT)
    shared_values = {
        "name": path.stem,
        "title": headings[0].text if headings else path.stem,
        "author": _get_author(notebook),
        "explorers": [block for block in blocks if block.kind == BlockKind.EXPLORER],
    }
    page = _render_page(
        "page.html",
        sections=sections,
        headings=headings,
        summary=next(paragraphs, "")[:SUMMARY_LENGTH],
        downloads=[Download("notebook", path.name, published), *_release_practice(notebook, path)],
        data_file_names=list(release.files)[1:],
        **shared_values,
    )
    deck = _render_page("deck.html", slides=build_slides(deck_cells, path.stem), **shared_values)
    return {path.stem + PAGE_SUFFIX: page, path.stem + DECK_SUFFIX: deck}


def _redact_public_cells(notebook: Node, published: Node, data_files: list[DataFile]) -> None:
    """Remove from the sources and the new outputs what was removed from the `published` copy."""
    for cell, published_cell in zip(find_public_cells(notebook), published.cells, strict=True):
        cell.source = published_cell.source
        if "remove-output" in get_normalised_tags(cell) and not is_practice_copy(notebook):
            cell.outputs = []
        for data_file in data_files:
            replace_output_text(cell, data_file.written_path, data_file.path.name)


def _unfold_edited_cells(notebook: Node) -> None:
    """In a practice copy or a copy of a bundled notebook, only what is still ours stays folded."""
    match = Course().identify(notebook)
    if match is None and not is_practice_copy(notebook):
        return
    sources = _list_released_sources(match.assignment) if match else []
    digests = {*map(compute_cell_digest, sources), *load_released_formats()["folded_cells"]}
    # The hints of earlier formats are not recorded, so an edit to one cannot be detected.
    has_known_hints = get_coursework_metadata(notebook).get("format") == FORMAT_VERSION
    for cell in notebook.cells:
        if compute_cell_digest(cell.source) not in digests:
            cell.metadata.pop("jupyter", None)
            if cell.cell_type == "markdown" and has_known_hints:
                cell.source = re.sub(r"\A<details>", "<details open>", cell.source)


def _list_released_sources(assignment: Assignment) -> list[str]:
    cells = [*assignment.notebook.cells, *build_practice_cells(assignment)]
    return [cell.source for cell in cells] + assignment.replaced_sources


def _get_author(notebook: Node) -> str:
    settings = [cell.source for cell in find_tagged_cells(notebook, "parameters")]
    values = [get_parameter(settings, name) for name in ("NAME", "STUDENT_NUMBER")]
    return " · ".join(filter(None, values))


def _release_practice(notebook: Node, path: Path) -> list[Download]:
    """Return the practice copy of a walkthrough that has tasks, if it can be released."""
    if is_practice_copy(notebook) or not find_tagged_cells(notebook, "solution"):
        return []
    try:
        (name, content), *_ = release_assignment(load_assignment(path)).files.items()
    except UserError as error:
        print(f"{path.name} gets no practice copy: {error}")
        return []
    return [Download("practice copy", name, content)]


def _check_output_names(output_directory: Path, names: list[str]) -> None:
    folded_names = [name.casefold() for name in names]  # as Windows and macOS compare them
    for name in names:
        path = output_directory / name
        if folded_names.count(name.casefold()) > 1:
            raise UserError(f"Two files would be called {name}. Rename a notebook.")
        if path.exists() and GENERATOR_TAG not in _read_head(path):
            raise UserError(
                f"Cannot write {path}: the file exists and was not created by "
                "`coursework export`. Remove it or change `--out`."
            )


def _read_head(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(HEAD_LENGTH)


def _list_pages(output_directory: Path) -> list[tuple[str, BeautifulSoup]]:
    """Return the name and <head> of each page, so that those of earlier exports stay listed."""
    paths = sorted(output_directory.glob("*.html"))
    heads = {path.stem: _read_head(path) for path in paths if path.is_file()}
    return [
        (name, parse_html(head))
        for name, head in heads.items()
        if GENERATOR_TAG in head and f"{name}.slides" in heads
    ]


def _render_page(template_name: str, **values: Any) -> str:
    values |= {"generator_tag": GENERATOR_TAG, "nonce": secrets.token_hex()}
    return render_template(f"export/templates/{template_name}", **values)


def _write_page(path: Path, page: str) -> None:
    write_atomically(path, page.encode(errors="replace"))
    print("wrote", path, flush=True)
