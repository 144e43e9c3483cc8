"""A course that runs nbgrader in this process, for the tests and the benchmark."""

import contextlib
import os
from unittest import mock

import nbformat

from tests.support.submission_factory import save_notebook


def run_converter(course, converter_name):
    """Do what `nbgrader generate_assignment work` or `nbgrader autograde work` does."""
    from nbgrader import api, converters, coursedir

    directory = coursedir.CourseDirectory(root=str(course), assignment_id="work")
    # A new gradebook would start alembic, only to store the version of its own schema.
    with (
        contextlib.chdir(course),
        mock.patch.dict(os.environ),
        mock.patch.object(api, "get_alembic_version", lambda: "head"),
    ):
        getattr(converters, converter_name)(coursedir=directory).start()


def generate_assignment(course, notebooks):
    """Return what `generate_assignment` makes of `notebooks`, by name."""
    for name, notebook in notebooks.items():
        save_notebook(notebook, course / "source" / "work" / f"{name}.ipynb")
    run_converter(course, "GenerateAssignment")
    release_directory = course / "release" / "work"
    return {
        name: nbformat.read(release_directory / f"{name}.ipynb", as_version=4) for name in notebooks
    }


def submit_notebook(course, student, name, notebook):
    save_notebook(notebook, course / "submitted" / student / "work" / f"{name}.ipynb")
