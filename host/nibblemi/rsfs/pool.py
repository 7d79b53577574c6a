"""The columns that subsets are drawn from: row-major float32, or CSR if the data is sparse.

SciPy is slow to import, so dense data does without it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..evaluation.scaling import Matrix, Scaler
from ..quantiser.columns import Table
from ..support.workers import ALONE

# Values scaled at once: a block and its copies stay in the cache.
BLOCK = 2**17


def standardise(table: Table) -> tuple[Any, NDArray[np.intp]]:
    """The columns that vary, standardised, and where they are in the table."""
    blocks, varies = [], []
    for part in ALONE.parts(table.width, table.rows, BLOCK) if table.sparse else table.parts(ALONE, BLOCK):
        values = _as_numbers(table.block(part))
        scaler = Scaler.fit(values)
        scores = scaler.transform(values)
        if table.sparse:
            # A column that is mostly zero keeps its zeros, and is near enough centred as it is.
            mostly_zero = 2 * np.count_nonzero(values, axis=0) < table.rows
            scores -= mostly_zero * scaler.transform(np.zeros_like(values[:1]))
        blocks.append(_stored(scores[:, scaler.varies], table.sparse))
        varies.append(scaler.varies)
    return _joined(blocks), np.flatnonzero(np.concatenate(varies))


def _as_numbers(block: NDArray) -> Matrix:
    """A feature is one column of a subset, so text is numbered in sorted order."""
    if block.dtype != object:
        return block.astype(np.float64, order="F")
    present = np.not_equal(block, np.array(None))
    values = np.full(block.shape, np.nan)
    values[present] = np.unique(block[present].astype(str), return_inverse=True)[1]
    return values


def with_dummies(pool: Any, count: int, rng: np.random.Generator) -> Any:
    """Appends shuffled copies of real columns, which have their distributions and none of their meaning."""
    sources = np.resize(rng.permutation(pool.shape[1]), count)
    dummies = (rng.permutation(dense(pool[:, [source]])) for source in sources)
    return _joined([pool, *(_stored(dummy, _is_sparse(pool)) for dummy in dummies)])


def _is_sparse(block: Any) -> bool:
    return not isinstance(block, np.ndarray)


def _stored(block: NDArray, as_sparse: bool) -> Any:
    if not as_sparse:
        return block
    from scipy import sparse

    return sparse.csc_array(block)


def _joined(blocks: list[Any]) -> Any:
    if not _is_sparse(blocks[0]):
        return np.ascontiguousarray(np.hstack(blocks))
    from scipy import sparse

    return sparse.hstack(blocks).tocsr()


def columns(pool: Any, wanted: NDArray[np.intp]) -> Any:
    # Indexing would give a column-major array, whose rows are slow to take.
    return pool[:, wanted] if _is_sparse(pool) else pool.take(wanted, axis=1)


def dense(block: Any) -> NDArray[np.float32]:
    return np.ascontiguousarray(block.toarray() if _is_sparse(block) else block)
