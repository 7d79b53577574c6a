"""The columns that subsets are drawn from: row-major float32, or CSR if the data is sparse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..quantiser.columns import Table


def standardise(table: Table) -> tuple[Any, NDArray[np.intp]]:
    """The columns that vary, scaled to unit variance, and where they are in the table."""
    parts, varying = [], []
    for j in range(table.width):
        values = _standard_scores(table.column(j), keep_zeros=table.sparse)
        if values is not None:
            parts.append(sparse.csc_array(values[:, None]) if table.sparse else values)
            varying.append(j)
    if not parts:
        return np.empty((table.rows, 0), np.float32), np.empty(0, np.intp)
    return sparse.hstack(parts).tocsr() if table.sparse else np.ascontiguousarray(np.array(parts).T), np.array(varying)


def _standard_scores(column: NDArray, keep_zeros: bool) -> NDArray[np.float32] | None:
    """Text is numbered, infinity moves to the end of the range, and a gap takes the mean."""
    if column.dtype == object:
        present = np.not_equal(column, np.array(None))
        values = np.full(len(column), np.nan)
        values[present] = np.unique(column[present].astype(str), return_inverse=True)[1]
    else:
        values = column.astype(np.float64)
    finite = values[np.isfinite(values)]
    if not len(finite) or finite.min() == finite.max():
        return None
    # Dividing by the largest first keeps the squares of huge and of tiny values in range.
    values = np.clip(values, finite.min(), finite.max()) / np.abs(finite).max()
    gaps = np.isnan(values)
    mean = values[gaps] = values[~gaps].mean()
    # A column that is mostly zero is near enough centred as it is.
    centre = 0 if keep_zeros and 2 * np.count_nonzero(values) < len(values) else mean
    return ((values - centre) / values.std()).astype(np.float32)


def with_dummies(pool: Any, count: int, rng: np.random.Generator) -> Any:
    """Appends shuffled copies of real columns, which have their distributions and none of their meaning."""
    sources = np.resize(rng.permutation(pool.shape[1]), count)
    dummies = (rng.permutation(dense(pool[:, [source]])) for source in sources)
    if sparse.issparse(pool):
        return sparse.hstack([pool, *map(sparse.csr_array, dummies)]).tocsr()
    return np.hstack([pool, *dummies])


def columns(pool: Any, wanted: NDArray[np.intp]) -> Any:
    # Indexing would give a column-major array, whose rows are slow to take.
    return pool[:, wanted] if sparse.issparse(pool) else pool.take(wanted, axis=1)


def dense(block: Any) -> NDArray[np.float32]:
    return np.ascontiguousarray(block.toarray() if sparse.issparse(block) else block)
