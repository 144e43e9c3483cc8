"""Re-execute the walkthroughs on the command line, or the bundled ones, and store their outputs."""

import base64
import sys
from pathlib import Path

from coursework.bundled import DIRECTORY, NOTEBOOKS
from coursework.execution import create_scratch_directory, execute_notebook
from coursework.files import write_atomically
from coursework.notebook import (
    KERNEL_METADATA,
    Node,
    find_tagged_cells,
    get_coursework_metadata,
    read_notebook,
    serialise_notebook,
)
from coursework.widgets import strip_widgets

IMAGE_DIRECTORY = DIRECTORY.parent / "docs" / "images"


def refresh_notebook(path: Path) -> None:
    """Store nothing that differs from run to run."""
    notebook = read_notebook(path)
    for cell_index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{cell_index:03}"  # tells the kernel which cells lie below a failed one
    for cell in find_tagged_cells(notebook, "finding"):
        cell.metadata.jupyter = {"source_hidden": True}
    with create_scratch_directory(notebook, None) as working_directory:
        execute_notebook(notebook, working_directory)
    strip_widgets(notebook)
    notebook.metadata = Node(KERNEL_METADATA, coursework=get_coursework_metadata(notebook))
    write_atomically(path, serialise_notebook(notebook))


def save_cover_image(path: Path) -> None:
    """Copy the figure of the cell tagged `cover` to where the README shows it."""
    notebook = read_notebook(path)
    (cell,) = find_tagged_cells(notebook, "cover")
    image = next(output.data["image/png"] for output in cell.outputs if "image/png" in output.data)
    write_atomically(
        IMAGE_DIRECTORY / f"{path.name.partition('_')[0]}.png", base64.b64decode(image)
    )


if __name__ == "__main__":
    for notebook_path in list(map(Path, sys.argv[1:])) or NOTEBOOKS:
        refresh_notebook(notebook_path)
        if notebook_path.resolve() in NOTEBOOKS:
            save_cover_image(notebook_path)
        print("refreshed", notebook_path.name)
