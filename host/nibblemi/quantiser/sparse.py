"""The codes of a sparse matrix, which is never made dense as a whole."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class SparseCodes:
    """Indexing by rows, `codes[10:20]`, gives those rows as a dense array."""

    listed: Any
    """A CSC array of uint8: the codes of the stored values."""
    usual: NDArray[np.uint8]
    """Each column's code for 0, which all other rows have."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.listed.shape

    @property
    def size(self) -> int:
        return self.listed.nnz

    def __len__(self) -> int:
        return self.shape[0]

    @cached_property
    def _by_rows(self) -> Any:
        return self.listed.tocsr()

    def __getitem__(self, rows: Any) -> NDArray[np.uint8]:
        return _dense(self._by_rows[rows], self.usual)

    def columns(self, which: Any) -> NDArray[np.uint8]:
        return _dense(self.listed[:, which], self.usual[which])


def _dense(listed: Any, usual: NDArray[np.uint8]) -> NDArray[np.uint8]:
    entries = listed.tocoo()
    codes = np.tile(usual, (listed.shape[0], 1))
    codes[entries.row, entries.col] = entries.data
    return codes


def column_of_each(matrix: Any) -> NDArray[np.intp]:
    """For each stored value of a CSC matrix."""
    return np.repeat(np.arange(matrix.shape[1]), np.diff(matrix.indptr))


def sorted_columns(matrix: Any, weights: NDArray | None) -> tuple[NDArray, NDArray, NDArray]:
    """Up to 65,536 CSC columns, each sorted, with its zeros as one entry: values, starts and running weights."""
    rows, width = matrix.shape
    column = column_of_each(matrix)
    listed = np.ones(len(column), np.int64) if weights is None else weights[matrix.indices].astype(np.int64)
    zeros = (rows if weights is None else int(weights.sum())) - np.bincount(column, listed, width).astype(np.int64)
    with_zeros = np.flatnonzero(zeros)
    values = np.concatenate([matrix.data, np.zeros(len(with_zeros))], dtype=np.float64)
    order = np.argsort(values)
    order = order[np.argsort(np.concatenate([column, with_zeros]).astype(np.uint16)[order], kind="stable")]
    starts = np.concatenate([[0], np.cumsum(np.diff(matrix.indptr) + (zeros > 0))], dtype=np.int64)
    return values[order], starts, np.cumsum(np.concatenate([listed, zeros[with_zeros]])[order])


def code_sparse(matrix: Any, parts: list[slice], code: Callable[[NDArray, NDArray], NDArray[np.uint8]]) -> SparseCodes:
    """`code` takes values and the column of each."""
    width, starts = matrix.shape[1], matrix.indptr
    listed = np.empty(matrix.nnz, np.uint8)
    for part in parts:
        stored = slice(starts[part.start], starts[part.stop])
        listed[stored] = code(matrix.data[stored], column_of_each(matrix[:, part]) + part.start)
    return SparseCodes(
        type(matrix)((listed, matrix.indices, starts), matrix.shape), code(np.zeros(width), np.arange(width))
    )
