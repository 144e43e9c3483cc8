"""Reading a notebook, its cells and its parameters.

Importing nbformat takes 1.6 s, so only the conversion from nbformat 3 uses it.
"""

import copy
import hashlib
import json
import re
from operator import itemgetter
from pathlib import Path
from typing import Any

from coursework.errors import UserError

STRING = r"""[rf]?(?P<quote>"{3}|'{3}|"|')(?P<text>(?:\\.|[^\\])*?)(?P=quote)"""
# The ids that refresh and release give. The number is the cell's index.
NUMBERED_CELL_ID = re.compile(r"(?:cell|practice|answer)-(\d+)")
CHECK_IMPORT = re.compile(r"(?m)^(from|import) \w+\.practice\b|Checker\.from_record\(")
KERNEL_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


class Node(dict[str, Any]):
    """A JSON object of a notebook, with attribute access as in nbformat's NotebookNode."""

    # The commonest keys avoid __getattr__, which runs only after a failed look-up.
    source: Any = property(itemgetter("source"))
    cell_type: Any = property(itemgetter("cell_type"))
    metadata: Any = property(itemgetter("metadata"))

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]

    def __setattr__(self, key: str, value: Any) -> None:
        self[key] = value


def read_notebook(path: Path) -> Node:
    """Return the notebook in the file `path`, as `parse_notebook` does."""
    return parse_notebook(path.read_bytes(), str(path))


def parse_notebook(content: bytes, file_name: str) -> Node:
    """Return `content` as an nbformat 4 notebook, or raise a UserError that names `file_name`.

    The schema is not enforced, since front ends add keys and duplicate cell ids. Every cell has
    `cell_type`, a string `source` with Unix line ends, and `metadata`.
    """
    try:
        notebook = json.loads(content, object_hook=Node)
        if notebook.get("nbformat", 4) < 4:
            notebook = _upgrade_notebook(content)
        for cell in notebook.cells:
            _normalise_cell(cell)
        notebook.metadata = Node(notebook.get("metadata") or {})
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise UserError(f"{file_name} is not a notebook") from None
    return notebook


def _upgrade_notebook(content: bytes) -> Node:
    import nbformat

    try:
        upgraded = nbformat.convert(nbformat.reader.reads(content), 4)
    except nbformat.ValidationError as error:
        raise ValueError(error.message) from None
    return json.loads(json.dumps(upgraded), object_hook=Node)


def _normalise_cell(cell: Node) -> None:
    source = "".join(cell.source).replace("\r\n", "\n")
    cell.source = source.encode(errors="replace").decode()  # JSON allows lone surrogates
    cell.cell_type = str(cell.cell_type)
    cell.metadata = Node(cell.get("metadata") or {})
    if "tags" in cell.metadata:
        cell.metadata.tags = list(map(str, cell.metadata.tags or []))
    if "nbgrader" in cell.metadata:
        cell.metadata.nbgrader = Node(cell.metadata.nbgrader or {})
    for attachment in (cell.get("attachments") or {}).values():
        _join_lines(attachment)
    for output in cell.get("outputs") or []:
        _join_lines(output.get("data", {}))
        if "text" in output:
            output.text = "".join(output.text)


def _join_lines(mime_bundle: dict[str, Any]) -> None:
    for mime_type, value in mime_bundle.items():
        if isinstance(value, list) and not mime_type.endswith("json"):
            mime_bundle[mime_type] = "".join(value)


def serialise_notebook(notebook: Node) -> bytes:
    """Return the file content of `notebook`, with one JSON string for each line of text."""
    cells = copy.deepcopy(notebook.cells)
    for cell in cells:
        cell["source"] = cell["source"].splitlines(keepends=True)
        for output in cell.get("outputs", []):
            for container in (output, output.get("data", {})):
                for key in container:
                    if key.startswith("text") and isinstance(container[key], str):
                        container[key] = container[key].splitlines(keepends=True)
    text = json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def is_practice_copy(notebook: Node) -> bool:
    """Return whether `notebook` came from a release. Formats 1 and 2 show it by an import."""
    if get_coursework_metadata(notebook).get("practice"):
        return True
    return any(CHECK_IMPORT.search(source) for source in get_code_sources(notebook))


def get_code_sources(notebook: Node) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def get_tags(cell: Node) -> list[str]:
    return cell.metadata.get("tags", [])


def find_tagged_cells(notebook: Node, tag: str) -> list[Node]:
    return [cell for cell in notebook.cells if tag in get_tags(cell)]


def get_coursework_metadata(node: Node) -> dict[str, Any]:
    """Return what this package has stored in the metadata of a notebook or a cell."""
    metadata = node.metadata.get("coursework")
    return metadata if isinstance(metadata, dict) else {}


def compute_source_digest(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:8]


def get_parameter(sources: list[str], name: str) -> str:
    """Return the string or integer literal last assigned to `name`, as typed. Run no code."""
    code, value = "\n".join(sources), ""
    assignment = rf"(?ms)^{name}\s*(\+?)=[\s(]*(?:(\d+)|((?:{STRING}[\s+\\]*)+))"
    for plus, number, strings, *_ in re.findall(assignment, code):
        texts = [each["text"] for each in re.finditer(STRING, strings, re.DOTALL)]
        value = (value if plus else "") + number + "".join(texts)
    return re.sub(r"""\\(['"])""", r"\1", value).strip()
