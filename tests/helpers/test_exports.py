"""What `helpers` exports and imports."""

import inspect
import subprocess
import sys

import pytest

import helpers as h


@pytest.mark.slow
def test_import_loads_no_plotting_library():
    code = "import sys; from helpers import *; print({'matplotlib', 'ipywidgets'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_whatever_is_not_exported_is_private():
    """The check for borrowed code tells the library's internals by their leading underscore."""
    modules = {inspect.getmodule(getattr(h, name)) for name in h.__all__} - {None}
    unexported = [
        name
        for module in modules
        if module.__name__.startswith("helpers.")
        for name, value in vars(module).items()
        if getattr(value, "__module__", None) == module.__name__
        if not name.startswith("_") and name not in h.__all__
    ]
    assert modules and unexported == []
