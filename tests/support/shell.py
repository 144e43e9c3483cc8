"""Running cells one by one in a new IPython shell, which is much quicker to start than a kernel."""

import contextlib
import io
import os
import sys

from tests.support.forking import call_in_new_process
from tests.support.rasterisation import skip_rasterisation


def list_code_cells(notebook, with_ids=True):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [(cell.id if with_ids else None, cell.source) for cell in cells]


def run_cells(cells, working_directory):
    """Return what each cell prints. As in JupyterLab, an error does not stop the next request.

    A cell is an id and a source, and optionally the ids of the cells deleted since the last one.
    """
    return call_in_new_process(_run_in_shell, cells, working_directory)


@skip_rasterisation()
def _run_in_shell(cells, working_directory):
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    os.chdir(working_directory)
    config = Config(HistoryManager={"enabled": False})
    shell, printed = InteractiveShell.instance(config=config), []
    shell.showtraceback = lambda *_, **__: print(f"Raised: {sys.exc_info()[1]}")
    shell.displayhook.write_output_prompt = lambda: None
    for cell_id, source, *deleted_ids in cells:
        shell.parent_header = {"metadata": {"deletedCells": deleted_ids}}
        with contextlib.redirect_stdout(io.StringIO()) as output:
            shell.run_cell(source, store_history=True, cell_id=cell_id)
        printed.append(output.getvalue())
    return printed
