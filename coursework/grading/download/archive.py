"""Listing a download: a directory or a zip, with the zips inside it.

Nothing is extracted to disk, so the name of an entry cannot direct a write.
"""

import io
import json
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from coursework.errors import UserError

MEGABYTE = 10**6
MAX_NOTEBOOK_MEGABYTES = 50
MAX_ZIP_DEPTH = 3
MAX_PATH_DEPTH = 30
HIDDEN_PREFIXES = (".", "__MACOSX", "__pycache__")
NOTEBOOK_HEADER = re.compile(r'\W*"(cells|nbformat|nbformat_minor|metadata|worksheets)"')
ENCRYPTED_FLAG = 0x1
UTF8_NAME_FLAG = 0x800

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class ZipLimit:
    megabytes: int
    entry_count: int

    def check(self, size: int, entry_count: int) -> None:
        if size > self.megabytes * MEGABYTE:
            raise UserError(f"larger than {self.megabytes:,} MB when unpacked")
        if entry_count > self.entry_count:
            raise UserError(f"more than {self.entry_count:,} entries")


DOWNLOAD_LIMIT = ZipLimit(megabytes=2000, entry_count=20_000)
INNER_ZIP_LIMIT = ZipLimit(megabytes=200, entry_count=2000)


@dataclass(frozen=True)
class SubmittedFile:
    """The file at `path`, or the one reached from it through the zip entries in `members`."""

    name: str
    size: int
    path: Path
    members: tuple[ZipInfo, ...] = field(default=(), compare=False)

    def read_bytes(self) -> bytes:
        """Return the content, or raise a UserError with the cause."""
        with _translate_read_errors(), ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            for member in self.members:
                archive = stack.enter_context(ZipFile(stream))
                stream = stack.enter_context(_open_member(archive, member))
            return stream.read(self.size)


@dataclass(frozen=True)
class Entry:
    """A directory or file. A notebook has `content`; an unreadable notebook or zip, `error`."""

    name: str
    is_directory: bool = False
    file: SubmittedFile | None = None
    content: bytes | None = None
    error: str = ""


def generate_entries(root: Path, output_directory: Path) -> Iterator[Entry]:
    """Yield what `root` holds, except hidden files and `output_directory`.

    A zip inside it is listed as a directory. Names are POSIX paths relative to `root`.
    """
    root.stat()  # Raises FileNotFoundError with the path.
    root_path, output_path = root.resolve(), output_directory.resolve()
    if root_path.is_relative_to(output_path):
        raise UserError(f"--out {output_directory} holds the submissions. Use another directory")
    scanner = _Scanner()
    try:
        if root.is_dir():
            yield from scanner.scan_directory(root_path, output_path)
        elif _is_zip_name(root.name):
            with _translate_read_errors(), ZipFile(root) as archive:
                download = SubmittedFile("", root.stat().st_size, root_path)
                yield from scanner.scan_zip(archive, download, DOWNLOAD_LIMIT)
        else:
            yield from scanner.scan_path(root_path, root.name)
    except UserError as error:
        raise UserError(f"Cannot read {root}: {error}") from None


class _Scanner:
    """Keeps the totals of all zips, so that many small zips cannot exceed DOWNLOAD_LIMIT."""

    def __init__(self) -> None:
        self.unpacked_size = 0
        self.entry_count = 0

    def scan_directory(self, root: Path, output_directory: Path) -> Iterator[Entry]:
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root).as_posix()
            if not _is_hidden(name) and not path.is_relative_to(output_directory):
                yield from self.scan_path(path, name)

    def scan_path(self, path: Path, name: str) -> Iterator[Entry]:
        if path.is_dir():
            yield Entry(name, is_directory=True)
        elif path.is_symlink() or not path.is_file():
            yield _create_link_entry(name)
        else:
            file = SubmittedFile(name, path.stat().st_size, path)
            yield from self.scan_file(file, lambda: path.open("rb"))

    def scan_zip(self, archive: ZipFile, file: SubmittedFile, limit: ZipLimit) -> Iterator[Entry]:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        limit.check(size, len(members))
        self.unpacked_size += size
        self.entry_count += len(members)
        for member in sorted(members, key=lambda member: member.filename):
            member_name = _get_member_name(member)
            if not member_name or _is_hidden(member_name):
                continue
            name = f"{file.name}/{member_name}".lstrip("/")
            if member.filename.endswith(("/", "\\")):
                yield Entry(name, is_directory=True)
            elif stat.S_ISLNK(member.external_attr >> 16):
                yield _create_link_entry(name)
            else:
                inner = SubmittedFile(name, member.file_size, file.path, (*file.members, member))
                yield from self.scan_file(inner, partial(_open_member, archive, member))

    def scan_file(self, file: SubmittedFile, open_file: Opener) -> list[Entry]:
        try:
            with _translate_read_errors():
                if _is_zip_name(file.name):
                    entries = self.scan_inner_zip(file, open_file)
                else:
                    entries = [Entry(file.name, file=file, content=_read_notebook(file, open_file))]
        except UserError as error:
            entries = [Entry(file.name, error=str(error))]
        try:
            DOWNLOAD_LIMIT.check(self.unpacked_size, self.entry_count)
        except UserError as error:
            raise UserError(f"{error}, counting the zips in it up to {file.name!r}") from None
        return entries

    def scan_inner_zip(self, file: SubmittedFile, open_file: Opener) -> list[Entry]:
        if len(file.members) >= MAX_ZIP_DEPTH:
            raise UserError(f"zips nested more than {MAX_ZIP_DEPTH} deep")
        INNER_ZIP_LIMIT.check(file.size, entry_count=0)
        # Seeking backwards in a compressed stream would decompress it again.
        with open_file() as stream, ZipFile(io.BytesIO(stream.read(file.size))) as archive:
            entries = self.scan_zip(archive, file, INNER_ZIP_LIMIT)
            return [Entry(file.name, is_directory=True), *entries]


def _read_notebook(file: SubmittedFile, open_file: Opener) -> bytes | None:
    """Return the content of `file` if its suffix or its first JSON key is a notebook's."""
    if not _is_notebook_name(file.name):
        header = b""
        with suppress(UserError), _translate_read_errors(), open_file() as stream:
            header = stream.read(1000)
        if not NOTEBOOK_HEADER.match(header.decode(json.detect_encoding(header), "replace")):
            return None
    if file.size > MAX_NOTEBOOK_MEGABYTES * MEGABYTE:
        raise UserError(f"larger than {MAX_NOTEBOOK_MEGABYTES} MB")
    with open_file() as stream:
        return stream.read(file.size)


def _open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.flag_bits & ENCRYPTED_FLAG:
        raise UserError("encrypted")
    # zipfile bounds the decompressed size of a read for these two methods only.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UserError("compressed by a method other than deflate")
    return archive.open(member)


@contextmanager
def _translate_read_errors() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except OSError as error:
        raise UserError(error.strerror or str(error)) from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError):
        raise UserError("damaged zip") from None


def _get_member_name(member: ZipInfo) -> str:
    """Return the entry's name as a relative POSIX path with no `..`."""
    name = member.filename
    if not member.flag_bits & UTF8_NAME_FLAG:  # macOS writes UTF-8 without setting the flag.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    del parts[MAX_PATH_DEPTH:-1]
    return "/".join(parts)


def _create_link_entry(name: str) -> Entry:
    """A link is never followed, since it could lead to another student's work."""
    return Entry(name, error="only a link" if _is_notebook_name(name) else "")


def _is_hidden(name: str) -> bool:
    return any(part.startswith(HIDDEN_PREFIXES) for part in name.split("/"))


def _is_notebook_name(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def _is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")
