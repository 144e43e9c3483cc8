"""The example walkthrough and checks file that `coursework new` writes."""

import re
from pathlib import Path

from coursework.errors import UserError
from coursework.notebook import Node, read_notebook, serialise_notebook
from coursework.start import add_missing_files

EXAMPLE = Path(__file__).parent / "example"


def create_assignment(path: Path) -> None:
    """Write NAME.ipynb and checks/NAME.py, where `path` is NAME or NAME.ipynb."""
    name = path.name.removesuffix(".ipynb")
    if not re.fullmatch(r"[^\W\d][\w-]*", name):
        raise UserError(f"NAME must be a letter, then letters, digits, - and _, not {name!r}")
    notebook = read_notebook(EXAMPLE / "example.ipynb")
    notebook.metadata.coursework = Node(notebook.metadata.coursework, assignment=name)
    files = {
        f"{name}.ipynb": serialise_notebook(notebook),
        f"checks/{name}.py": (EXAMPLE / "checks" / "example.py").read_bytes(),
    }
    for file_name in files:
        if (path.parent / file_name).exists():
            raise UserError(f"{path.parent / file_name} exists. Choose another NAME")
    add_missing_files(path.parent, files)
    print(f"Edit both, then run: coursework start handout --from {path.parent / name}.ipynb")
