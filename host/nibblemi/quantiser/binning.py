"""Where the bins of numeric columns end."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _kernels
from .columns import by_columns
from .sparse import sorted_columns

# From this many rows a bin, partitioning beats sorting, where NumPy does it with vector instructions.
ROWS_TO_PARTITION = 5000
PARTITION_IS_VECTORISED = "avx2" in _kernels.instruction_sets()


class Bins(NamedTuple):
    """For each column: room for the most edges, how many bins there are, whether it has missing values, and whether
    its values are bytes that equal their codes."""

    edges: NDArray[np.float64]
    counts: NDArray[np.uint8]
    has_missing: NDArray[np.bool_]
    are_codes: NDArray[np.bool_]

    @classmethod
    def blank(cls, columns: int, bins: int) -> "Bins":
        return cls(np.empty((columns, bins - 1)), np.zeros(columns, np.uint8), *np.zeros((2, columns), bool))


def _cut_sorted(values: NDArray, starts: NDArray, running: NDArray | None, bins: int, equal_width: bool) -> Bins:
    found = Bins.blank(len(starts) - 1, bins)
    _kernels.cut_sorted(values, starts, running, bins, equal_width, found.edges, found.counts, found.has_missing)
    return found


def cut_block(block: NDArray, weights: NDArray | None, bins: int, equal_width: bool) -> Bins:
    """By equal frequency or equal width."""
    rows, width = block.shape
    if block.dtype == np.uint8 and weights is None:
        found = Bins.blank(width, bins)
        _kernels.cut_bytes(by_columns(block), bins, equal_width, found.edges, found.counts, found.are_codes)
        return found
    columns = np.empty((width, rows), np.promote_types(block.dtype, np.float32))
    # Some rows at a time, so that an array stored by rows is read from the cache.
    step = rows if block.strides[0] == block.itemsize else 512
    for first in range(0, rows, step):
        columns[:, first : first + step] = block[first : first + step].T
    if weights is None and not equal_width and rows >= ROWS_TO_PARTITION * bins and PARTITION_IS_VECTORISED:
        found = Bins.blank(width, bins)
        for j, column in enumerate(columns):
            if (neighbours := _untied_quantiles(column, bins)) is None:
                break
            found.edges[j], found.counts[j] = _edges_between(neighbours), bins
        else:
            return found
    running = None if weights is None else np.cumsum(weights[columns.argsort(axis=1)], dtype=np.int64)
    columns.sort(axis=1)
    return _cut_sorted(columns.ravel(), np.arange(width + 1, dtype=np.int64) * rows, running, bins, equal_width)


def _untied_quantiles(column: NDArray, bins: int) -> NDArray | None:
    """The values on both sides of each quantile, found by partitioning in place. None if only a sort can tell."""
    ends = [0, *((len(column) - 1) * nth // bins + 1 for nth in range(1, bins + 1))]
    if np.isnan(column.max()):
        return None
    neighbours, spans = np.empty((bins - 1, 2)), [(0, bins)]
    while spans:
        low, high = spans.pop()
        middle = (low + high) // 2
        column[ends[low] : ends[high]].partition(ends[middle] - ends[low])
        below, above = neighbours[middle - 1] = column[ends[low] : ends[middle]].max(), column[ends[middle]]
        if below == above:
            return None
        spans += [span for span in ((low, middle), (middle, high)) if span[1] - span[0] > 1]
    return neighbours


def _edges_between(neighbours: NDArray) -> NDArray[np.float64]:
    starts = np.arange(len(neighbours) + 1, dtype=np.int64) * 2
    return _cut_sorted(neighbours.ravel(), starts, None, 2, False).edges[:, 0]


def cut_sparse(matrix: Any, weights: NDArray | None, bins: int, equal_width: bool) -> Bins:
    return _cut_sorted(*sorted_columns(matrix, weights), bins, equal_width)


def mdl_edges(values: NDArray, labels: NDArray, weights: NDArray | None, bins: int) -> NDArray[np.float64] | None:
    """Fayyad and Irani's cuts, best first; None if there are no more distinct values than bins.

    The first cut is always made, since a column that varies must not collapse."""
    order = np.argsort(values)[: np.count_nonzero(values == values)]
    values, labels = values[order].astype(np.float64), labels[order]
    weights = np.ones(len(order)) if weights is None else weights[order].astype(np.float64)
    may_cut = values[:-1] < values[1:]
    if np.count_nonzero(may_cut) < bins:
        return None

    def candidate(start: int, stop: int) -> tuple[float, bool, int, int, int]:
        gain, worthwhile, cut = _best_cut(labels[start:stop], weights[start:stop], may_cut[start : stop - 1])
        return round(gain, 9), worthwhile, start, start + cut, stop

    cuts: list[int] = []
    candidates = [candidate(0, len(values))]
    while candidates and len(cuts) < bins - 1:
        candidates.sort()
        _, _, start, cut, stop = candidates.pop()
        cuts.append(cut)
        halves = (candidate(a, b) for a, b in ((start, cut), (cut, stop)) if values[a] < values[b - 1])
        candidates += [half for half in halves if half[1]]
    return _edges_between(values[np.sort(cuts)[:, None] + [-1, 0]])


def _n_log_n(counts: NDArray) -> NDArray:
    return counts * np.log2(np.maximum(counts, 1))


def _best_cut(labels: NDArray, weights: NDArray, may_cut: NDArray) -> tuple[float, bool, int]:
    """The bits that the best cut saves, whether they pay for describing it, and the rows to its left."""
    totals = np.bincount(labels, weights)
    by_class = np.argsort(labels, kind="stable")
    seen = np.empty(len(labels))
    seen[by_class] = np.cumsum(weights[by_class])
    seen -= (np.cumsum(totals) - totals)[labels]
    # Moving the cut past a row changes one class's count on each side, so no table of rows by classes is needed.
    unseen = totals[labels] - seen
    change = _n_log_n(seen) - _n_log_n(seen - weights) + _n_log_n(unseen) - _n_log_n(unseen + weights)
    left = np.cumsum(weights)
    remaining = np.where(may_cut, (_n_log_n(left) + _n_log_n(left[-1] - left) - np.cumsum(change))[:-1], np.inf)
    cut = 1 + int(np.argmax(remaining <= remaining.min() + 1e-12 * left[-1]))

    on_left = np.bincount(labels[:cut], weights[:cut], len(totals))
    sides = np.stack([totals, on_left, totals - on_left])
    rows, classes = sides.sum(axis=1), np.count_nonzero(sides, axis=1)
    bits = _n_log_n(rows) - _n_log_n(sides).sum(axis=1)
    cost = np.log2(rows[0] - 1) + np.log2(3.0 ** classes[0] - 2) + (classes * bits / rows) @ [-1, 1, 1]
    gain = bits @ [1, -1, -1]
    return float(gain), bool(gain > cost), cut
