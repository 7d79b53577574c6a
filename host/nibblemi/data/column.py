"""A column of any length: chunks of cells, in memory or in a temporary file."""

import os
import pickle
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .batch import Cells, Words, joined

MEMORY_BYTES = 32 << 20
"""What a store that may use a temporary file holds in memory."""


class _Spilled(NamedTuple):
    """Where a chunk lies in the temporary file."""

    offset: int
    rows: int
    dtype: np.dtype[Any] | None
    """None for words, which are pickled."""


Chunk: TypeAlias = Cells | _Spilled


class Store:
    """Keeps chunks. The temporary file has no name, and goes with the store."""

    def __init__(self, may_spill: bool) -> None:
        self._room = MEMORY_BYTES if may_spill else float("inf")

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def put(self, cells: Cells) -> Chunk:
        cells = cells if isinstance(cells, Words) else _narrowed(cells)
        self._room -= cells.nbytes
        if self._room >= 0:
            return cells
        try:
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(pickle.dumps(cells) if isinstance(cells, Words) else np.ascontiguousarray(cells).data)
            self._file.flush()
        except OSError as error:
            raise DataError(
                f"Data this large needs a temporary file ({error.strerror}). Set TMPDIR to a folder with more room."
            ) from error
        return _Spilled(offset, len(cells), None if isinstance(cells, Words) else cells.dtype)

    def get(self, chunk: Chunk, rows: int | None = None) -> Cells:
        """All of it, or its first rows."""
        if isinstance(chunk, _Spilled):
            self._file.seek(chunk.offset)
            if chunk.dtype is not None:
                count = chunk.rows if rows is None else min(rows, chunk.rows)
                return np.frombuffer(self._file.read(count * chunk.dtype.itemsize), chunk.dtype)
            words: Words = pickle.load(self._file)
            chunk = words
        return chunk if rows is None else chunk[:rows]


def _narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that holds each value exactly."""
    if len(numbers) < 256:
        return numbers
    if numbers.dtype.kind in "iu":
        return numbers.astype(np.min_scalar_type(min(int(numbers.min()), -int(numbers.max()) - 1)), copy=False)
    # Most columns of decimals show in their first cells that no smaller type will do.
    if any(value * 1024 % 1 > 0 for value in numbers[:8].tolist()):
        return numbers
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in (np.int8, np.int16, np.float32):
            if np.array_equal(narrow := numbers.astype(dtype), numbers, equal_nan=dtype is np.float32):
                return narrow
    return numbers


@dataclass(eq=False)
class Column:
    name: str
    store: Store
    bounds: list[int]
    """The first row of each chunk, and then the number of rows. A table's columns share this list."""
    chunks: dict[int, Chunk] = field(default_factory=dict)
    """By batch. A batch that lacks the column has none."""
    named: bool = True
    declared: bool = False
    unfilled: bool = False
    categories: NDArray[Any] | None = None
    """Once they are read, the chunks hold positions in these, and -1 for a missing cell."""

    def chunk(self, i: int, rows: int | None = None) -> Cells:
        """All of it, or its first rows."""
        if i in self.chunks:
            return self.store.get(self.chunks[i], rows)
        return np.full(self.bounds[i + 1] - self.bounds[i], np.nan)[:rows]

    def __iter__(self) -> Iterator[Cells]:
        return map(self.chunk, range(len(self.bounds) - 1))

    def whole(self) -> Cells:
        return joined(list(self))

    def rows(self, start: int, stop: int) -> NDArray[Any]:
        """Of a column that has been read as numbers or categories."""
        first, last = bisect_right(self.bounds, start) - 1, bisect_right(self.bounds, stop - 1) - 1
        values = joined([self.chunk(i) for i in range(first, last + 1)])
        assert not isinstance(values, Words)
        return values[start - self.bounds[first] : stop - self.bounds[first]]

    def take(self, rows: NDArray[Any]) -> Cells:
        """The cells of a few rows, in any order."""
        places = np.searchsorted(self.bounds, rows, "right") - 1
        parts = [self.chunk(i)[rows[places == i] - self.bounds[i]] for i in np.unique(places).tolist()]
        return joined(parts)[np.argsort(np.argsort(places, kind="stable"))]

    def worded(self) -> Iterator[tuple[int, Words]]:
        """The chunks that are not all numbers, each with its position."""
        for i, chunk in self.chunks.items():
            is_spilled_numbers = isinstance(chunk, _Spilled) and chunk.dtype is not None
            if not is_spilled_numbers and isinstance(cells := self.store.get(chunk), Words):
                yield i, cells

    def fill(self, values: NDArray[Any]) -> None:
        self.chunks = {i: self.store.put(values[start:stop]) for i, (start, stop) in enumerate(pairwise(self.bounds))}
