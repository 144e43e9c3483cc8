"""The course that is installed with this package, or that lies beside it in a checkout."""

import functools
import json
from pathlib import Path
from typing import Any

from coursework.errors import UserError

_PACKAGE = Path(__file__).resolve().parent
DIRECTORY = (_PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent) / "notebooks"
# Named in the course's manifest, so that a notebook that someone saves there is not bundled.
MANIFEST: dict[str, Any] = json.loads((DIRECTORY / "course.json").read_bytes())
PATHS_BY_ID = {key: DIRECTORY / name for key, name in MANIFEST["assignments"].items()}
NOTEBOOKS = list(PATHS_BY_ID.values())


def resolve_ids(names: list[str]) -> list[str]:
    """Return the ids of the bundled assignments that `--only` names by id or by file name."""
    ids = {name: key for key, path in PATHS_BY_ID.items() for name in (key, path.stem, path.name)}
    for name in names:
        if name.lstrip("0") not in ids and name not in ids:
            raise UserError(f"--only {name}: choose from {', '.join(PATHS_BY_ID)}")
    return list(dict.fromkeys(ids.get(name) or ids[name.lstrip("0")] for name in names))


@functools.cache
def load_released_formats() -> dict[str, Any]:
    """Return the items of each earlier format, and digests of its public and folded cells."""
    return json.loads((DIRECTORY / "released.json").read_bytes())
