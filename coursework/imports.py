"""Shortening the start of a process that imports nbformat or the Jupyter server."""

import sys


def disable_iri_validation() -> None:
    """Hide an optional package from jsonschema, which spends 1.5 s building its grammar on import.

    No Jupyter schema has a field of format `iri`. This affects the whole process, so only an entry
    point may call it.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
