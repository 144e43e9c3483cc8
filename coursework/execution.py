"""Executing a notebook in a kernel. Importing this module takes about 1.6 s, for nbclient."""

import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from coursework.errors import UserError
from coursework.notebook import Node, get_code_sources

CELL_TIMEOUT_SECONDS = 180
STARTUP_TIMEOUT_SECONDS = 120
TIMEOUT_AFTER_ERROR_SECONDS = 20
SCRATCH_DEPTH = 6  # directories above the working directory, for paths such as ../data
STRING_LITERAL = re.compile(r"""(?=(["'])(.+?)\1)""")


class ExecutionError(UserError):
    """A cell raised, timed out or killed the kernel."""

    def __init__(self, cell: Node, reason: str) -> None:
        first_line = cell.source.strip().partition("\n")[0][:50]
        self.cell, self.reason = cell, reason.strip().partition("\n")[0]
        super().__init__(f"the cell that begins `{first_line}` failed: {self.reason}")


def execute_notebook(
    notebook: Node,
    working_directory: Path | str,
    *,
    allow_errors: bool = False,
    cell_timeout: int = CELL_TIMEOUT_SECONDS,
    setup_code: str = "",
) -> None:
    """Run all cells in a new kernel of this environment, and replace their outputs in place.

    Raise an ExecutionError at the first cell that fails; the outputs up to there are kept. With
    `allow_errors`, an exception is only an output, but a timeout or a dead kernel still raises.
    After such an exception a slow cell is interrupted instead, since it may call the code that
    failed. `setup_code` runs first, and leaves no output or execution count.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    copies = [Node(cell, outputs=[], execution_count=None) for cell in cells]
    client = NotebookClient(
        nbformat.from_dict({"cells": copies, "metadata": {}}),
        # With no directories to search, the only kernel is this environment's own.
        km=AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
        timeout=cell_timeout,
        startup_timeout=STARTUP_TIMEOUT_SECONDS,
        allow_errors=allow_errors,
        coalesce_streams=True,
        record_timing=False,
        shutdown_kernel="immediate",
        extra_arguments=["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"],
    )
    # On Windows, pyzmq warns that it needs one more thread, which is harmless.
    warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)
    try:
        with client.setup_kernel(cwd=str(working_directory), cleanup_kc=True):
            _run_setup_code(client, setup_code)
            for cell_index, cell in enumerate(cells):
                try:
                    client.execute_cell(client.nb.cells[cell_index], cell_index)
                except CellExecutionError as error:
                    raise ExecutionError(cell, error.evalue or error.ename) from error
                except CellTimeoutError:
                    raise ExecutionError(cell, f"it timed out after {cell_timeout} s") from None
                except DeadKernelError:
                    raise ExecutionError(cell, "the kernel died") from None
                if allow_errors and _has_error(client.nb.cells[cell_index]):
                    client.timeout = min(cell_timeout, TIMEOUT_AFTER_ERROR_SECONDS)
                    client.interrupt_on_timeout = True
                    client.error_on_timeout = {"ename": "Timeout", "evalue": "", "traceback": []}
    finally:
        for cell, executed in zip(cells, client.nb.cells, strict=True):
            cell.outputs, cell.execution_count = executed.outputs, executed.execution_count


def _has_error(cell: Node) -> bool:
    return any(output.output_type == "error" for output in cell.outputs)


def _run_setup_code(client: NotebookClient, setup_code: str) -> None:
    assert client.kc is not None
    reply = client.wait_for_reply(client.kc.execute(setup_code, silent=True))
    if reply and reply["content"]["status"] != "ok":
        raise RuntimeError(f"setup_code failed: {reply['content'].get('evalue')}")


@contextmanager
def create_scratch_directory(notebook: Node, source_directory: Path | None) -> Iterator[Path]:
    """Yield a temporary working directory for `notebook`, so that it cannot change its inputs.

    It has copies of the modules in `source_directory`, and of each file or directory that a string
    literal names relative to it. With `source_directory=None` it is empty.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        root = Path(temporary_directory).resolve()
        working_directory = root.joinpath(*["work"] * SCRATCH_DEPTH)
        working_directory.mkdir(parents=True)
        if source_directory is not None:
            source_directory = source_directory.resolve()
            for name in _find_input_names(notebook, source_directory):
                source = source_directory / name
                destination = Path(os.path.normpath(working_directory / name))
                with suppress(OSError, ValueError):  # most string literals are not paths
                    is_ancestor = source_directory.is_relative_to(source.resolve())
                    if destination.is_relative_to(root) and not is_ancestor:
                        _copy_input(source, destination)
        yield working_directory


def _find_input_names(notebook: Node, source_directory: Path) -> set[str]:
    code = "\n".join(get_code_sources(notebook))
    literals = {text for _, text in STRING_LITERAL.findall(code)}
    return literals | {module.name for module in source_directory.glob("*.py")}


def _copy_input(source: Path, destination: Path) -> None:
    if source.parent.is_dir():  # also for a file that the notebook will write
        destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, destination, copy_function=shutil.copyfile, dirs_exist_ok=True)
    else:
        shutil.copyfile(source, destination)
