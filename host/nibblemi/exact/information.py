"""Mutual information on its own, without a selection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import DataError
from ..options import MAX_LEVELS, Options
from ..quantiser.columns import Table
from ..quantiser.encoding import quantise, weighted_rows
from ..quantiser.target import encode_target, one_per_row, target_values
from ..quantiser.values import as_array
from ..support.workers import Workers
from .counts import Counts

# The matrix then takes 7.2 GB.
MAX_MATRIX_COLUMNS = 30_000


def mutual_information(
    X: Any,
    y: Any = None,
    *,
    given: Any = None,
    bins: int = Options.bins,
    binning: str | None = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
) -> Any:
    """I(X; y) in bits for each column of X, or a float if X has one dimension. Without `y`, the matrix of all pairs of
    columns, whose diagonal holds their entropies.

    `given`, one column or several, makes it conditional. X is binned as `rank` bins features; `y` and each column of
    `given` are read as `rank` reads a target.

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> mutual_information(X, [0, 1, 1, 0]).tolist()
    [0.0, 0.0]
    >>> mutual_information([0, 0, 1, 1], [0, 1, 1, 0], given=[0, 1, 0, 1])
    1.0
    """
    options = Options.of(bins=bins, binning=binning, n_jobs=n_jobs)
    table, single = _as_table(X)
    if y is None and table.width > MAX_MATRIX_COLUMNS:
        raise DataError(
            f"The matrix takes up to {MAX_MATRIX_COLUMNS:,} columns, not {table.width:,}. Did you mean to give y?"
        )
    conditions = [] if given is None else _columns(_as_table(given)[0])
    others = [one_per_row("given", column, table.rows) for column in conditions]
    others += [] if y is None else [target_values(y, table.rows)]
    table, others, weights = weighted_rows(table, others, sample_weight)

    def coded(values: NDArray, name: str) -> NDArray[np.uint8]:
        return encode_target(values, table.rows, bins, weights, name)[0]

    labels = None if y is None else coded(others.pop(), "y")
    classes = 1 if labels is None else int(labels.max()) + 1
    strata = np.zeros(table.rows, np.uint8)
    for values in others:
        strata = _combine(strata, coded(values, "A column of given"))
    with Workers(n_jobs, table.size * (table.width if y is None else 1)) as workers:
        quantiser, codes = quantise(table, labels, options, weights, workers)
        split = strata if others or labels is None else labels
        settings = {"weights": weights, "by_class": bool(others), "spare_levels": classes, "workers": workers}
        counts = Counts(codes, quantiser.levels, split, int(split.max()) + 1, **settings)  # type: ignore[arg-type]
        if labels is None:
            result = counts.matrix()
        elif others:
            counts.set_spare(labels)
            result = counts.information(counts.spare_column)
        else:
            result = counts.relevance()
    return result.item() if single else result


def _as_table(X: Any) -> tuple[Table, bool]:
    """Also whether it was a single column."""
    X = X if hasattr(X, "shape") else as_array(X)
    single = len(X.shape) == 1
    if single:
        X = X.to_frame() if hasattr(X, "to_frame") else np.asanyarray(X)[:, None]
    return Table(X).unless_empty(), single


def _columns(table: Table) -> list[NDArray]:
    return [table.column(j) for j in range(table.width)]


def _combine(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.uint8]:
    seen, combined = np.unique(first.astype(np.uint16) << 8 | second, return_inverse=True)
    if len(seen) > MAX_LEVELS:
        raise DataError(f"The columns of given make more than {MAX_LEVELS} combinations: use fewer, or fewer bins.")
    return combined.astype(np.uint8)
