"""What is taken out of a notebook when it is saved."""

from typing import Any


def strip_widgets(notebook: dict[str, Any]) -> None:
    """Keep only an explorer's picture. A saved widget would reopen as "model not found"."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            if "alt" in output.get("metadata", {}) and "image/png" in output["data"]:
                output["data"].pop("application/vnd.jupyter.widget-view+json", None)


def strip_widgets_on_save(model: dict[str, Any], **_: Any) -> None:
    """The hook that JupyterLab calls on each save."""
    if model["type"] == "notebook":
        strip_widgets(model["content"])
