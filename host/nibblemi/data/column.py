"""A column of any length: chunks of cells, in memory or in a temporary file."""

import pickle
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from .batch import Cells, Words, joined

MEMORY_BYTES = 32 << 20
"""What a store that may use a temporary file holds in memory."""


class Store:
    """Keeps chunks. The temporary file has no name, and goes with the store."""

    def __init__(self, may_spill: bool) -> None:
        self._room = MEMORY_BYTES if may_spill else float("inf")
        self._file: IO[bytes] | None = None

    def put(self, cells: Cells) -> Cells | int:
        """Returns what `get` takes."""
        cells = cells if isinstance(cells, Words) else _narrowed(cells)
        self._room -= cells.nbytes
        if self._room >= 0:
            return cells
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            offset = self._file.seek(0, 2)
            pickle.dump(cells, self._file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise DataError(
                f"Data this large needs a temporary file ({error.strerror}). Set TMPDIR to a folder with more room."
            ) from error
        return offset

    def get(self, chunk: Cells | int) -> Cells:
        if not isinstance(chunk, int):
            return chunk
        assert self._file is not None
        self._file.seek(chunk)
        return pickle.load(self._file)


def _narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that holds each value exactly."""
    if len(numbers) < 256:
        return numbers
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in (np.int8, np.int16, np.float32):
            if _holds(dtype, numbers[:8]) and _holds(dtype, numbers):
                return numbers.astype(dtype)
    return numbers


def _holds(dtype: type, numbers: NDArray[Any]) -> bool:
    same = numbers.astype(dtype) == numbers
    return bool((same | (numbers != numbers) if dtype is np.float32 else same).all())


@dataclass(eq=False)
class Column:
    name: str
    store: Store
    bounds: list[int]
    """The first row of each chunk, and then the number of rows. A table's columns share this list."""
    chunks: dict[int, Cells | int] = field(default_factory=dict)
    """By batch. A batch that lacks the column has none."""
    named: bool = True
    declared: bool = False
    unfilled: bool = False
    categories: NDArray[Any] | None = None
    """Once they are read, the chunks hold positions in these, and -1 for a missing cell."""

    def chunk(self, i: int) -> Cells:
        if i in self.chunks:
            return self.store.get(self.chunks[i])
        return np.full(self.bounds[i + 1] - self.bounds[i], np.nan)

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

    def change(self, function: Callable[[Cells, int], Cells]) -> None:
        """`function` takes each chunk and its first row, and returns the chunk itself if it has nothing to change."""
        for i, cells in enumerate(self):
            if (changed := function(cells, self.bounds[i])) is not cells:
                self.chunks[i] = self.store.put(changed)

    def fill(self, values: NDArray[Any]) -> None:
        self.chunks = {i: self.store.put(values[start:stop]) for i, (start, stop) in enumerate(pairwise(self.bounds))}
