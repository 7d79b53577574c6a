"""From what the user names to files, and from each file to its parser."""

import bz2
import gzip
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import DataError, OptionError, notice
from ..support.text import quoted
from .delimited import read_delimited
from .examples import read_example
from .formats import is_libsvm, read_arff, read_parquet, read_workbook
from .spelling import tidy
from .table import Dialect, RawTable

MAX_FILE_BYTES = 4 << 30

Source = str | os.PathLike[str]

_COMPRESSION: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BINARY = dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook)
_BINARY |= dict.fromkeys((".parquet", ".pq"), read_parquet)
_SIGNATURES = {b"\x1f\x8b": ".gz", b"BZh91AY": ".bz2", b"\xfd7zXZ": ".xz", b"PAR1\x15": ".parquet"}
_SIGNATURES |= {b"PK\x03\x04": ".xlsx", b"\xd0\xcf\x11\xe0": ".xls"}
_LIBSVM = (".libsvm", ".svm", ".svmlight")
_DATA_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".log", ".dat", ".data", ".arff", *_LIBSVM, *_BINARY}
_UNREAD_SUFFIXES = (".json", ".jsonl", ".zip", ".tar", ".tgz", ".npy", ".npz", ".mat", ".h5", ".pkl", ".wav", ".cbor")


@dataclass(frozen=True)
class File:
    name: str
    """As the user would type it."""

    @property
    def suffix(self) -> str:
        """In lower case, and looking past that of the compression."""
        path = Path(self.name.lower())
        return Path(path.stem).suffix if path.suffix in _COMPRESSION else path.suffix

    @property
    def label(self) -> str:
        """The name up to the first dot, as Edge Impulse saves `label.id.csv`; but `0.5Hz` is one word."""
        return tidy(re.split(r"(?<!\d)\.|\.(?!\d+ ?(?:[%°]|[^\W\d_]{1,5}(?![^\W_])))", Path(self.name).name)[0])

    @property
    def folder(self) -> str:
        return os.path.dirname(os.path.abspath(self.name))

    def load(self, dialect: Dialect) -> RawTable | bytes:
        """LIBSVM comes back unparsed, since its files must be read together to agree on their columns."""
        if self.name.startswith("example:"):
            return read_example(self.name.removeprefix("example:"))
        with blaming(self.name):
            if self.suffix in _UNREAD_SUFFIXES:
                raise DataError(f"{self.suffix} files are not read. Use CSV, xlsx, Parquet, ARFF or LIBSVM.")
            if self.suffix in _BINARY:
                return _BINARY[self.suffix](self._content(), dialect)
            text = _plain_lines(dialect.decode(_unless_binary(self._content())).encode(), dialect)
            if self.suffix == ".arff" or re.match(rb"(?i)(?:\s|%.*\n)*+@relation\s", text):
                return read_arff(text, dialect)
            if self.suffix in _LIBSVM or is_libsvm(text):
                return text
            return read_delimited(text, dialect, is_log=self.suffix in (".log", ".txt"))

    def _content(self) -> bytes:
        too_large = DataError(f"it holds over {MAX_FILE_BYTES >> 30} GB, which is the limit. Use a part of its rows.")
        opener = _COMPRESSION.get(Path(self.name).suffix.lower(), open)
        blocks: list[bytes] = []
        try:
            if (size := 0 if self.name == "-" else os.path.getsize(self.name)) > MAX_FILE_BYTES:
                raise too_large
            with nullcontext(sys.stdin.buffer) if self.name == "-" else opener(self.name, "rb") as stream:
                # A plain file comes in one block; how much a stream holds is known only as it is read.
                while block := stream.read(max(size, 1 << 20)):
                    blocks.append(block)
                    if sum(map(len, blocks)) > MAX_FILE_BYTES:
                        raise too_large
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise DataError(f"{getattr(error, 'strerror', None) or f'it does not unpack ({error})'}.") from error
        if not blocks:
            raise DataError("it is empty.")
        return b"".join(blocks)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """The parsers' messages leave out the file's name."""
    try:
        yield
    except DataError as error:
        raise DataError(f"Cannot read {'standard input' if name == '-' else name}: {error}") from error


def _unless_binary(content: bytes) -> bytes:
    """A format is known by the file's name, and standard input has none."""
    for start, suffix in _SIGNATURES.items():
        if content.startswith(start):
            raise DataError(f"it looks like a {suffix} file, not text. Give it by a file name that ends in {suffix}.")
    return content


def _plain_lines(text: bytes, dialect: Dialect) -> bytes:
    if b"\0" in text:
        if 4 * text[:1000].count(0) > len(text[:1000]):
            raise dialect.not_text()
        text = text.replace(b"\0", b"")  # Loggers pad their last block, and pandas would end a cell there.
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text


def find_files(sources: Source | Iterable[Source]) -> list[File]:
    """In the order given, and each only once."""
    given = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    if not given or not all(isinstance(source, str | os.PathLike) for source in given):
        raise OptionError("read takes a path, a list of paths, '-' or an example such as 'example:digits'.")
    names: dict[str, str] = {}
    for source in (os.path.expanduser(os.fspath(source)) for source in given):
        for name in _files_under(source) if os.path.isdir(source) else [source]:
            names.setdefault(os.path.realpath(name), name)
    return [File(name) for name in names.values()]


def would_read(sources: Iterable[str], path: Path) -> bool:
    """Whether `path`, once written, would be among the files of `sources`."""
    real, is_data = path.resolve(), File(path.name).suffix in _DATA_SUFFIXES
    places = (Path(source).expanduser().resolve() for source in sources)
    return any(place == real or (is_data and place in real.parents) for place in places)


def _files_under(folder: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}.") from error

    found: list[str] = []
    skipped: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        for name in names:
            if not name.lower().startswith((".", "~$", "readme", "license", "licence")):
                path = os.path.join(parent, name)
                (found if File(name).suffix in _DATA_SUFFIXES and os.path.isfile(path) else skipped).append(path)
    if not found:
        raise DataError(f"Cannot read {folder}: it holds no data files ({' '.join(sorted(_DATA_SUFFIXES))}).")
    if skipped:
        notice(f"Skipped what is not named as a data file: {quoted(sorted(skipped))}.")
    # take2 comes before take10, as it was recorded.
    return sorted(found, key=lambda path: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.lower()), path))
