"""Running a notebook for export, in a scratch directory."""

import re
from pathlib import Path

from coursework.errors import UserError
from coursework.execution import (
    SCRATCH_DEPTH,
    ExecutionError,
    create_scratch_directory,
    execute_notebook,
)
from coursework.notebook import Node, get_tags, is_practice_copy

SETUP_CODE = (
    "__import__('importlib').import_module('coursework.export.kernel').configure_kernel({!r})"
)
# Formats 1 and 2 have no `check` tag, so check cells are identified by their source.
CHECK_CALL = re.compile(r"^(\w+ = checked|progress)\(", re.MULTILINE)
STOP_NOTE = "Run All stops here. Below, only the checks and the progress list have outputs."


def run_for_export(notebook: Node, path: Path) -> None:
    """Replace the outputs of `notebook`, which was read from `path`, by those of Run All.

    A practice copy may stop at a task. Its later cells run all the same, so that the later checks
    and the progress list are true, but what they compute from a wrong function is discarded.
    """
    is_practice = is_practice_copy(notebook)
    with create_scratch_directory(notebook, path.parent) as working_directory:
        scratch_root = working_directory.parents[SCRATCH_DEPTH - 1]
        try:
            execute_notebook(
                notebook,
                working_directory,
                allow_errors=is_practice,
                setup_code=SETUP_CODE.format(str(scratch_root)),
            )
        except ExecutionError as error:
            reason = str(error).replace(str(working_directory), str(path.parent))
            raise UserError(f"Cannot export {path.name}: {reason}") from None
    if is_practice:
        _discard_outputs_after_error(notebook, path.name)


def _discard_outputs_after_error(notebook: Node, file_name: str) -> None:
    has_stopped = False
    for cell in notebook.cells:
        errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
        if has_stopped and "outputs" in cell and not CHECK_CALL.search(cell.source):
            cell.outputs = errors if "solution" in get_tags(cell) else []
        elif errors and not has_stopped and "raises-exception" not in get_tags(cell):
            has_stopped = True
            print(f"{file_name} stops early: {ExecutionError(cell, errors[0].evalue)}", flush=True)
            cell.outputs.append(Node(output_type="stream", name="stdout", text=STOP_NOTE))
