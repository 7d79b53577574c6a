"""From the bytes of each file to batches of cells."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ...errors import DataError
from ...support import progress
from ..batch import Batch
from ..decisions import Log
from ..dialect import Dialect
from ..files import File, Limits, with_filename
from ..sources import LIBSVM, WORKBOOKS
from .arff import is_arff, read_arff
from .arrays import read_mat, read_numpy, read_parquet, read_wav
from .delimited import Delimited
from .examples import read_example
from .labview import is_labview, without_headers
from .libsvm import is_libsvm
from .records import is_document, read_document, read_records, record_kind
from .text import BLOCK_BYTES, first_lines, text_blocks, whole_text
from .workbook import read_workbook

_BINARY: dict[str, Callable[[bytes, Dialect, Log], Batch]] = dict.fromkeys(WORKBOOKS, read_workbook) | {
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".mat": read_mat,
    ".npy": read_numpy,
    ".npz": read_numpy,
    ".wav": read_wav,
}
_UNREAD = (".tar", ".tgz", ".7z", ".rar", ".zip", ".h5", ".hdf5", ".pkl", ".pickle", ".cbor", ".tdms")


class Formats:
    """Reads files, each in the format that its name or its first lines show."""

    def __init__(self, files: list[File], dialect: Dialect, log: Log, limits: Limits) -> None:
        self.files, self.dialect, self.log, self.limits = files, dialect, log, limits
        self.libsvm: list[bytes] = []
        """These files give no batches: they must be parsed together to agree on their columns."""
        self._delimited = Delimited(files)

    def batches(self) -> Iterator[Batch]:
        with progress.task("Reading", len(self.files) if len(self.files) > 1 else None) as advance:
            for number, file in enumerate(self.files):
                for batch in self._read(number, file, self.log.about(file.name)):
                    yield from self._delimited.parsed(everything=batch is not None)
                    if batch is not None:
                        batch.files[:] = number
                        yield batch
                advance(1)
        yield from self._delimited.parsed(everything=True)

    def _read(self, number: int, file: File, log: Log) -> Iterator[Batch | None]:
        """None stands for a block of delimited text, which may wait for others to be parsed with."""
        if file.name.startswith("example:"):
            yield read_example(file.name.removeprefix("example:"))
            return
        with with_filename(file.title):
            if file.suffix in _UNREAD:
                raise DataError(f"{file.suffix} files are not read here. Unpack it, or save it as CSV.")
            if file.suffix in _BINARY:
                yield _BINARY[file.suffix](self.limits.content(file), self.dialect, log)
            else:
                blocks = text_blocks(self.limits.blocks(file, BLOCK_BYTES), self.dialect.encoding, log)
                yield from self._read_text(number, file, blocks, log)

    def _read_text(self, number: int, file: File, rest: Iterator[str], log: Log) -> Iterator[Batch | None]:
        first, dialect = next(rest, ""), self.dialect
        blocks: Iterable[str] = chain([first], rest)
        is_log = file.suffix in (".log", ".txt")
        if is_labview(first):
            blocks, dialect = without_headers(first, rest, dialect)
            yield from self._delimited.add(number, blocks, dialect, log, is_log=False)
        elif self._delimited.knows(first):
            yield from self._delimited.add(number, blocks, dialect, log, is_log)
        elif file.suffix == ".arff" or is_arff(first):
            yield read_arff(whole_text(blocks))
        elif file.suffix in LIBSVM or is_libsvm(first_lines(first)):
            self.libsvm.append(whole_text(blocks).encode())
        elif is_document(first, file.suffix):
            yield read_document(whole_text(blocks), dialect, log)
        elif kind := record_kind(first, file.suffix):
            yield from read_records(blocks, kind, dialect, log)
        else:
            yield from self._delimited.add(number, blocks, dialect, log, is_log)
