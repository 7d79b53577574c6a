"""Where the bins of numeric columns end."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from ..support.workers import ALONE, PART, Workers
from .columns import Table, by_columns

FEW_VALUES = 32
"""Distinct values are counted up to this many."""
# The kernels read this many columns at a time from an array of bytes stored by rows. With few, transposing is quicker.
BYTES_AT_ONCE, FEWEST_READ_BY_ROWS = 64, 16


class Bins(NamedTuple):
    """A row or an entry for each column."""

    edges: NDArray[np.float64]
    """With room for the most edges."""
    counts: NDArray[np.uint8]
    """Of bins: 0 if every value is missing."""
    has_missing: NDArray[np.bool_]
    are_codes: NDArray[np.bool_]
    """Whether the values are bytes that equal their codes."""
    distinct: NDArray[np.uint8]
    """Of the values that are not missing; FEW_VALUES + 1 stands for more."""
    codes: NDArray[np.uint8]
    """The code of every row, if that was asked for; else empty."""

    @classmethod
    def blank(cls, columns: int, bins: int, codes: NDArray[np.uint8] | None = None) -> "Bins":
        return cls(
            np.empty((columns, bins - 1)),
            np.zeros(columns, np.uint8),
            np.zeros(columns, bool),
            np.zeros(columns, bool),
            np.zeros(columns, np.uint8),
            np.empty((columns, 0), np.uint8) if codes is None else codes.T,
        )

    def packed_edges(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The edges end to end, and where each column's start."""
        edges, starts = np.empty(self.edges.size), np.empty(len(self.edges) + 1, np.int64)
        used = _kernels.pack_edges(self.edges, self.counts, edges, starts)
        return edges[:used].copy(), starts

    def take(self, columns: slice | NDArray[np.intp]) -> "Bins":
        return Bins._make(field[columns] for field in self)

    def recode(self, block: Any, columns: slice) -> None:
        """Brings `codes` up to date, after those columns have been given other edges."""
        if self.codes.size:
            part = self.take(columns)
            _kernels.code(block[:, columns], *part.packed_edges(), part.counts, part.codes.T)


def column_runs(table: Table, workers: Workers) -> list[slice]:
    """Runs of columns to bin at a time. Those that must be copied to be read should fit the cache, and take whole cache
    lines from an array stored by rows; but together the copies must not outgrow the codes."""
    if table.holds_bytes:
        return workers.parts(table.width, table.rows, 8 * PART, BYTES_AT_ONCE if by_rows(table.data) else 1)
    if table.whole_rows:
        return workers.parts(table.width, table.rows, PART, min(64, -(-table.width // workers.count)))
    copied = min(max(2**17, 8 * table.rows), max(2**16, table.size // (8 * workers.count)))
    return table.parts(workers, PART if table.sparse else copied)


def by_rows(codes: NDArray[np.uint8]) -> bool:
    """Whether the kernels read these bytes as they lie, by rows."""
    return codes.strides[1] == 1 and codes.shape[1] >= FEWEST_READ_BY_ROWS


def readable_bytes(values: NDArray[np.uint8], bins: int, workers: Workers) -> NDArray[np.uint8]:
    """The same matrix, in the order that is quickest to bin: bytes that seem to be codes stay where they are."""
    if by_rows(values):
        seen = np.bincount(values[:16, :256].ravel())
        if len(seen) <= bins and seen.all():
            return values
    return by_columns(values, workers)


def cut_block(
    block: NDArray, weights: NDArray | None, bins: int, equal_width: bool, codes: NDArray[np.uint8] | None = None
) -> Bins:
    """By equal frequency or equal width. `weights` are whole numbers above 0, with a total under 2**55.

    It also fills `codes`, which has the block's shape and contiguous columns. That saves reading the block again."""
    found = Bins.blank(block.shape[1], bins, codes)
    if block.dtype == np.uint8 and not by_rows(block):
        block = by_columns(block)
    _kernels.cut(block, (bins, equal_width, _wide(weights), *found))
    return found


def cut_with_values(block: NDArray, weights: NDArray | None, bins: int, codes: NDArray[np.uint8]) -> tuple[Bins, Bins]:
    """`cut_block` by equal frequency, and from the same reading a bin for each value. The second result is filled only
    for the columns that have more than `bins` values, and at most FEW_VALUES."""
    found = Bins.blank(block.shape[1], bins, codes)
    by_value = Bins.blank(block.shape[1], FEW_VALUES, np.empty(block.shape, np.uint8, order="F"))
    _kernels.cut(block, (bins, False, _wide(weights), *found), (FEW_VALUES, False, None, *by_value))
    return found, by_value


def cut_sparse(matrix: Any, weights: NDArray | None, bins: int, equal_width: bool) -> Bins:
    """`cut_block` for a CSC matrix."""
    found = Bins.blank(matrix.shape[1], bins)
    total = matrix.shape[0] if weights is None else int(weights.sum(dtype=np.int64))
    _kernels.cut_sparse(_compressed(matrix), total, (bins, equal_width, _wide(weights), *found))
    return found


def cut_by_class(block: Any, found: Bins, labels: NDArray[np.uint8], weights: NDArray | None) -> None:
    """Gives Fayyad and Irani's edges to the columns of `found` that have more values than bins. `block` is an array,
    or a CSC matrix, of which a few columns at a time are made dense."""
    (rows, width), bins, classes = block.shape, found.edges.shape[1] + 1, int(labels.max()) + 1
    labels, weights = np.ascontiguousarray(labels), _wide(weights)
    for part in ALONE.parts(width, rows):
        values = block[:, part] if isinstance(block, np.ndarray) else block[:, part].toarray().astype(np.float64)
        _kernels.cut_by_class(values, (bins, False, weights, *found.take(part)), labels, classes)
        found.recode(block, part)


def code_stored(matrix: Any, edges: NDArray, starts: NDArray, missing: NDArray) -> tuple[NDArray, NDArray]:
    """For a CSC matrix, the code of each stored value, and each column's code for 0. Column j has the edges from
    starts[j] to starts[j + 1], and the code missing[j] for NaN."""
    listed, usual = np.empty(matrix.nnz, np.uint8), np.empty(matrix.shape[1], np.uint8)
    _kernels.code_sparse(_compressed(matrix), edges, starts, missing, listed, usual)
    return listed, usual


def class_tables(
    block: Any, found: Bins, labels: NDArray[np.uint8], classes: int, weights: NDArray | None
) -> NDArray[np.int64]:
    """The rows of each class in each bin, for an array or a CSC matrix: columns by bins by classes. The last row of a
    table is for NaN."""
    (rows, width), height = block.shape, found.edges.shape[1] + 2
    tables = np.zeros((width, height, classes), np.int64)
    labels, every_column = np.ascontiguousarray(labels, np.uint8), np.arange(width)
    rest = labels, _wide(weights), classes, tables.reshape(width, height * classes)
    if isinstance(block, np.ndarray):
        codes = found.codes
        if not codes.size:
            codes = np.empty((width, rows), np.uint8)
            values = by_columns(block) if block.dtype == np.uint8 else block
            _kernels.code(values, *found.packed_edges(), found.counts, codes.T)
        _kernels.class_tables(codes, np.arange(width + 1, dtype=np.int64) * rows, None, *rest)
    else:
        listed, usual = code_stored(block, *found.packed_edges(), found.counts)
        column_starts, stored_rows, _ = _compressed(block)
        _kernels.class_tables(listed, column_starts, stored_rows, *rest)
        class_rows = np.bincount(labels, weights, classes).astype(np.int64)
        tables[every_column, usual] += class_rows - np.einsum("ijk->ik", tables)
    missing = tables[every_column, found.counts]
    tables[every_column, found.counts] = 0
    tables[:, -1] = missing
    return tables


def _wide(weights: NDArray | None) -> NDArray[np.int64] | None:
    return None if weights is None else np.ascontiguousarray(weights, np.int64)


def _compressed(matrix: Any) -> tuple[NDArray, NDArray, NDArray]:
    values = np.ascontiguousarray(matrix.data, np.float64)
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), values
