"""A file, plain, compressed or in a zip archive, and its bytes."""

import bz2
import gzip
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any

from ..errors import DataError

MAX_BYTES = 4 << 30
"""Of a file that is held in memory, and of all that is unpacked in one reading."""
MAX_BATCHED_BYTES = 64 << 30

COMPRESSION: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_UNPACKING_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class File:
    name: str
    """As the user would type it. A file in an archive is named as if the archive were a folder."""
    path: str
    """What names its class and its group: `name`, with an archive's name in place of the archive."""
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None
    parts: dict[str, str] = field(default_factory=dict)
    """What a pattern, or a list of labels beside the file, calls it."""

    @property
    def title(self) -> str:
        return "standard input" if self.name == "-" else self.name

    @cached_property
    def compression(self) -> str | None:
        return next((suffix for suffix in COMPRESSION if self.name.lower().endswith(suffix)), None)

    @cached_property
    def suffix(self) -> str:
        """In lower case, and looking past that of the compression."""
        return os.path.splitext(self.name.lower().removesuffix(self.compression or ""))[1]

    @cached_property
    def folder(self) -> str:
        return os.path.dirname(os.path.abspath(self.path))

    @property
    def packed(self) -> bool:
        return bool(self.member or self.compression)

    @cached_property
    def size(self) -> int:
        """Before any `compression` is undone; 0 for a pipe."""
        if self.member:
            return self.member[1].file_size
        return 0 if self.name == "-" else os.path.getsize(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                if self.member:
                    stream = stack.enter_context(self.member[0].open(self.member[1]))
                else:
                    stream = sys.stdin.buffer if self.name == "-" else stack.enter_context(open(self.name, "rb"))
                yield stack.enter_context(COMPRESSION[self.compression](stream)) if self.compression else stream
        except _UNPACKING_ERRORS as error:
            raise DataError(f"{getattr(error, 'strerror', None) or f'it does not unpack ({error})'}.") from error


class Limits:
    """Reads files in blocks, and refuses those that are too large."""

    def __init__(self, batched: bool) -> None:
        self._plain_bytes = MAX_BATCHED_BYTES if batched else MAX_BYTES
        self._unpacked = 0

    def blocks(self, file: File, size: int) -> Iterator[bytes]:
        with file.open() as stream:
            require_size(file.size, self._plain_bytes)
            count, is_measured = 0, not file.compression
            # Asking a small file for a large block would cost more than reading it.
            while block := stream.read(min(size, file.size) if file.size and is_measured else size):
                count += len(block)
                self._unpacked += len(block) if file.packed else 0
                require_size(count, self._plain_bytes)
                require_size(self._unpacked)
                if not is_measured and count > max(size, 30 * file.size):
                    is_measured = True
                    with file.open() as again:  # Packed this tightly, it may be huge: find out before parsing it.
                        require_size(again.seek(MAX_BYTES + 1))
                yield block
        if not count:
            raise DataError("it is empty.")

    def content(self, file: File) -> bytes:
        with file.open():
            require_size(file.size)
        return b"".join(self.blocks(file, MAX_BYTES if file.size and not file.compression else 1 << 22))


def require_size(size: int, limit: int | None = None) -> None:
    limit = limit or MAX_BYTES
    if size > limit:
        raise DataError(f"it holds over {limit >> 30} GB, which is the limit. Use a part of it.")


def open_zip(source: str | IO[bytes], what: str = "zip archive") -> zipfile.ZipFile:
    """zipfile gives no more of a file than its listed size, so the list can be trusted."""
    try:
        archive = zipfile.ZipFile(source)
    except _UNPACKING_ERRORS as error:
        raise DataError(f"{getattr(error, 'strerror', None) or f'it is not a readable {what} ({error})'}.") from error
    require_size(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise DataError("it has a password. Unpack it first.")
    return archive


@contextmanager
def with_filename(title: str) -> Iterator[None]:
    """The formats' messages leave out the file's name."""
    try:
        yield
    except DataError as error:
        raise DataError(f"Cannot read {title}: {error}") from error
