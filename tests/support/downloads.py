"""Building downloads of submissions, as directories or zips."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

from coursework.grading.download.submissions import find_submissions

STEM = "03_red_blue_linear_discriminant"
HANDOUT = f"practice_{STEM}"


def build_notebook(name="", student_number="", title="# Discriminants", answer=""):
    cells = [
        {"cell_type": "markdown", "source": title},
        {"cell_type": "code", "source": f"NAME = {name!r}\nSTUDENT_NUMBER = {student_number!r}"},
        {"cell_type": "markdown", "source": answer},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def build_zip(files, compression=ZIP_DEFLATED):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_files(names):
    """Return an unsigned notebook for each .ipynb in `names`, and text for any other name."""
    return {
        name: build_notebook(answer=name) if name.endswith(".ipynb") else name.encode()
        for name in names
    }


def write_download(directory, files, is_zip=False):
    """Write `files`, a dict of contents by path or a list of paths. Return the root."""
    files = files if isinstance(files, dict) else build_files(files)
    if is_zip:
        (directory / "download.zip").write_bytes(build_zip(files))
        return directory / "download.zip"
    for name, content in files.items():
        path = directory / "download" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return directory / "download"


def read_download(directory, files, is_zip=False, notebook_stems=(STEM,)):
    root = write_download(directory, files, is_zip)
    return find_submissions(root, root / "out", list(notebook_stems))
