"""Rows in memory, laid out for host/native/core/columns.c to count any one table from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core, _kernels
from ..exact.counts import Counts
from ..quantiser.columns import by_columns
from ..quantiser.encoding import Coded
from ..quantiser.sparse import SparseCodes
from ..support.workers import Workers
from .job import Job


class Columns(NamedTuple):
    """All that one thread counts from. column_pair.h and columns.c explain the fields."""

    rows: int
    labels: NDArray[np.uint8]
    codes: NDArray[np.uint8]
    commonest: bytes | None
    sampled: bool
    surprises: NDArray[np.uint32]
    known: int
    source: object = None
    starts: NDArray[np.int64] | None = None
    stored_rows: NDArray[np.uint32] | None = None
    usual: NDArray[np.uint8] | None = None
    block_classes: NDArray[np.uint8] | None = None
    dense: NDArray[np.uint8] | None = None


def columns_by_thread(coded: Coded, job: Job, workers: Workers) -> tuple[list[Columns], Counts]:
    """Of every row, or of those that the job's reservoir ends with."""
    leaves_rows_out = job.sampled and 0 < job.reservoir < len(coded.labels)
    codes: Any
    codes, labels = _reservoir(coded, job) if leaves_rows_out else (coded.codes, np.ascontiguousarray(coded.labels))
    rows, classes, sparse = len(labels), len(coded.classes), isinstance(codes, SparseCodes)
    codes = codes if sparse else by_columns(codes, workers)
    by_class = job.depth > 1 or (job.fit_margins and leaves_rows_out)
    counts = Counts(codes, coded.levels, labels, classes, by_class=by_class, workers=workers)

    stored = codes.listed.data if sparse else np.ascontiguousarray(codes.T)
    surprises = np.zeros(min(rows + 1, 2**16), np.uint32)
    shared = Columns(rows, labels, stored, job.commonest or None, job.sampled, surprises, len(surprises))
    if sparse:
        block_classes = np.zeros((rows // _core.BLOCK_ROWS + 1, classes), np.uint8)
        np.add.at(block_classes, (np.arange(rows) // _core.BLOCK_ROWS, labels), np.uint8(1))
        shared = shared._replace(
            starts=codes.listed.indptr.astype(np.int64),
            stored_rows=codes.listed.indices.astype(np.uint32),
            usual=codes.usual,
            block_classes=block_classes,
        )
    by_thread = [
        shared._replace(
            dense=np.empty(2 * rows * sparse, np.uint8), source=_kernels.table_source(counts.store, _core.MAX_CELLS)
        )
        for _ in range(workers.count)
    ]
    return by_thread, counts


def _reservoir(coded: Coded, job: Job) -> tuple[Any, NDArray[np.uint8]]:
    held = np.empty(job.reservoir, np.uint32)
    _core.fill_reservoir(held, len(held), len(coded.labels), job.seed)
    held.sort()
    codes: Any = coded.codes
    if isinstance(codes, SparseCodes):
        return SparseCodes(codes.listed[held].sorted_indices(), codes.usual), coded.labels[held]
    return codes[held], coded.labels[held]
