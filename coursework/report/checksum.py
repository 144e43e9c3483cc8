"""Saving a report without overwriting any other file.

A report carries a checksum of its title and bytes. Only a file whose checksum is valid is an
earlier version of this report: another PDF has none, and annotating one invalidates it.
"""

import hashlib
import os
import re
from pathlib import Path

from coursework.errors import UserError
from coursework.files import generate_numbered_paths, write_atomically

CHECKSUM_PREFIX = b"ml-coursework:"
BLANK_CHECKSUM = CHECKSUM_PREFIX + b"0" * 64
CHECKSUM = re.compile(CHECKSUM_PREFIX + rb"[0-9a-f]{64}")


def save_report(pdf: bytes, path: Path, title: str) -> Path:
    """Write `pdf` to the first replaceable one of `path`, name-2, name-3, …, and return that."""
    try:
        candidates = generate_numbered_paths(path)
        destination = next(each for each in candidates if _is_replaceable(each, title))
        write_atomically(destination, _insert_checksum(pdf, title))
    except OSError as error:
        hint = " Is it open in another program?" if isinstance(error, PermissionError) else ""
        raise UserError(f"Cannot write {path}: {error.strerror}.{hint}") from None
    return destination


def _insert_checksum(pdf: bytes, title: str) -> bytes:
    digest = hashlib.sha256(title.encode() + CHECKSUM.sub(BLANK_CHECKSUM, pdf)).hexdigest()
    return CHECKSUM.sub(CHECKSUM_PREFIX + digest.encode(), pdf)


def _is_replaceable(path: Path, title: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return not os.path.lexists(path)
    pdf = path.read_bytes()
    return bool(CHECKSUM.search(pdf)) and _insert_checksum(pdf, title) == pdf
