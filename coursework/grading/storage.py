"""Writing the files of the output directory, and reading back those that hold JSON."""

import io
import json
import stat
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from coursework.files import find_unused_path, write_atomically


def write_file(path: Path, content: bytes) -> None:
    """Create the directory if need be. A file that already has `content` is not touched."""
    if not (path.is_file() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)


def write_json(path: Path, value: object) -> None:
    write_file(path, json.dumps(value).encode())


def read_json(path: Path) -> dict[str, Any]:
    """Return the object in `path`, or {} if the file is missing or damaged."""
    try:
        return {**json.loads(path.read_bytes())}
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def back_up_file(path: Path) -> Path:
    """Copy `path` to an unused name in the directory `earlier` beside it."""
    backup_path = find_unused_path(path.parent / "earlier" / path.name)
    write_file(backup_path, path.read_bytes())
    return backup_path


def build_zip(files: dict[str, bytes], executable_names: Collection[str] = ()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry, mode = zipfile.ZipInfo(name), 0o755 if name in executable_names else 0o644
            entry.create_system = 3  # Unix, or unzip ignores the mode
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
