"""The set-up of a kernel that runs a notebook for export."""

import os
import sys
from pathlib import Path
from typing import Any

from IPython.core import page

from coursework.checking.kernel import get_shell
from coursework.display.configuration import DisplayConfiguration, set_configuration
from coursework.export.frames import format_explorer
from coursework.export.svg import format_figure

EXPORT_CONFIGURATION = DisplayConfiguration(
    single_panel_size=(5.4, 3.4),  # fewer inches make the same font larger on a slide
    multi_panel_size=(8.2, 3.0),
    format_figure=format_figure,
    format_explorer=format_explorer,
    writes_reports=False,
)


def configure_kernel(scratch_root: str) -> None:
    """Display for export, and refuse to overwrite a file outside the directory `scratch_root`."""
    set_configuration(EXPORT_CONFIGURATION)
    # JupyterLab shows the help of `name?` like an output, but the kernel sends it as a payload.
    get_shell().set_hook("show_in_pager", page.as_hook(page.display_page), 0)

    def refuse_overwrite(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path, is_write = Path(arguments[0]), arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_write and path.is_file() and not path.resolve().is_relative_to(scratch_root):
                raise PermissionError(f"An export does not overwrite {path}. Use a relative path.")

    sys.addaudithook(refuse_overwrite)
