"""Writing files so that a failed write leaves no partial file, and detecting their encoding."""

import itertools
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

# The candidates for `detect_encoding`. With all of its own, chardet takes most short Windows-1252
# tables for a DOS code page.
ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258
    big5 gb18030 cp932 cp949 euc-jp iso-2022-jp
    iso8859-2 iso8859-5 iso8859-7 koi8-r koi8-u cp866 mac-roman
""".split()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`. If the write fails, `path` is unchanged."""
    temporary_path = path.with_name(f".partial-{uuid.uuid4().hex}")
    try:
        with temporary_path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary_path.unlink(missing_ok=True)


def create_file(path: Path, content: bytes) -> bool:
    """Write `content` unless `path` exists. Return whether the file was created."""
    if os.path.lexists(path):
        return False
    write_atomically(path, content)
    return True


def detect_encoding(content: bytes) -> str | None:
    """Return the text encoding of `content`, or None if it is not text."""
    import chardet  # imported late, as most commands decode nothing

    detection = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=ENCODINGS)
    return detection["encoding"]


def generate_numbered_paths(path: Path) -> Iterator[Path]:
    """Yield name.ext, name-2.ext, name-3.ext, …"""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))


def find_unused_path(path: Path) -> Path:
    """Return the first of name.ext, name-2.ext, … that does not exist."""
    return next(path for path in generate_numbered_paths(path) if not os.path.lexists(path))
