"""The names that `helpers` and `helpers.teaching` export, as `help` and mypy see them."""

import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import helpers
from helpers import teaching


@pytest.mark.parametrize("package", [helpers, teaching])
def test_help_shows_a_docstring_and_a_readable_signature(package):
    exported = [getattr(package, name) for name in package.__all__]
    assert len(exported) > 20 and not any(map(inspect.ismodule, exported))
    for function in filter(inspect.isfunction, exported):
        page = pydoc.plaintext.document(function)
        assert function.__doc__ and not re.search(r"ndarray\[|dtype\[|Annotated", page)


@pytest.mark.slow
def test_mypy_resolves_the_exported_names(tmp_path):
    program = tmp_path / "program.py"
    program.write_text("from helpers import fit_ridge, no_such_thing\nfit_ridge([[1]], [2])")
    command = [sys.executable, "-m", "mypy", program]
    report = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True).stdout
    assert b'no attribute "no_such_thing"' in report
    assert b'Missing positional argument "lam"' in report
    assert b"Found 2 errors" in report
