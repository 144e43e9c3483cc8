"""Small notebooks for the tests of execution and export."""

import json

from coursework.notebook import parse_notebook, serialise_notebook

# Drawing every frame is most of an export's time, so each control keeps two stops.
FEW_FRAMES = "import coursework.export.frames\ncoursework.export.frames.MAX_POINT_COUNT = 0"


def create_cell(cell_type, source, slide_type=None, *, outputs=(), **metadata):
    if slide_type:
        metadata["slideshow"] = {"slide_type": slide_type, **metadata.get("slideshow", {})}
    cell = {"cell_type": cell_type, "source": source, "metadata": metadata}
    if cell_type == "code":
        cell |= {"outputs": list(outputs), "execution_count": None}
    return cell


def create_markdown(source, slide_type=None, **metadata):
    return create_cell("markdown", source, slide_type, **metadata)


def create_code(source, slide_type=None, **metadata):
    return create_cell("code", source, slide_type, **metadata)


def create_output(mime_type, content):
    return {"output_type": "display_data", "data": {mime_type: content}, "metadata": {}}


def create_notebook(*cells):
    content = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return parse_notebook(json.dumps(content).encode(), "test notebook")


def save_notebook(path, *cells):
    path.write_bytes(serialise_notebook(create_notebook(*cells)))
    return path
