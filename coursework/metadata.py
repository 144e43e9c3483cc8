"""The metadata that students may get. All other metadata is private."""

import re

from coursework.notebook import (
    Node,
    get_tags,
)

PUBLIC_TAG = re.compile(
    r"solution|answer|discussion|optional|idea|formula|finding|worked|experiment|parameters|show"
    r"|cover|record|check|raises-exception|(needs|points):.*"
)
PUBLIC_CELL_METADATA = {
    "jupyter": ("source_hidden",),
    "slideshow": ("slide_type", "title", "public"),
    "nbgrader": ("grade", "grade_id", "locked", "points", "schema_version", "solution", "task"),
}


def remove_private_metadata(cell: Node) -> set[str]:
    """Return the keys and tags that were removed."""
    stored, tags = cell.metadata, get_tags(cell)
    cell.metadata = Node(
        (key, {name: stored[key][name] for name in names if name in stored[key]})
        for key, names in PUBLIC_CELL_METADATA.items()
        if isinstance(stored.get(key), dict)
    )
    if public_tags := list(filter(PUBLIC_TAG.fullmatch, tags)):
        cell.metadata.tags = public_tags
    if "raw_mimetype" in stored:
        cell.metadata.raw_mimetype = stored["raw_mimetype"]
    removed_tags = {f"tag {tag}" for tag in tags if tag not in public_tags}
    return (stored.keys() - cell.metadata.keys() - {"tags"}) | removed_tags
