"""Tests on tables of counts, shaped columns by levels by classes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Standard normal quantiles, for p = 0.01 and p = 0.000001.
LIKELY = 2.326
CERTAIN = 4.753


class Evidence(NamedTuple):
    """For each column, that its levels depend on the class."""

    g: NDArray[np.float64]
    """The G statistic: 2 N times the mutual information in nats."""
    pearson: NDArray[np.float64]
    levels: NDArray[np.float64]
    """Those that have rows."""
    df: NDArray[np.float64]

    @classmethod
    def of(cls, tables: NDArray) -> "Evidence":
        counts = tables.astype(np.float64)
        by_level, by_class = np.einsum("ijk->ij", counts), counts[0].sum(axis=0)
        rows = by_class.sum()
        # Of the count to what independence expects. An empty cell adds nothing, whatever its ratio.
        ratio = np.maximum(counts, 1) * rows / np.maximum(by_level[:, :, None] * by_class, 1)
        levels = np.sign(by_level).sum(axis=1)
        return cls(
            g=2 * np.einsum("ijk,ijk->i", counts, np.log(ratio)),
            pearson=np.einsum("ijk,ijk->i", counts, ratio) - rows,
            levels=levels,
            df=(levels - 1) * (np.count_nonzero(by_class) - 1),
        )

    def take(self, columns: Any) -> "Evidence":
        return Evidence(*(values[columns] for values in self))

    def exceeds(self, coarse: "Evidence", z: float) -> NDArray[np.bool_]:
        """Whether these levels tell more than fewer do. G is too hopeful on sparse tables, so Pearson must agree."""
        return (self.g - coarse.g > chi_squared(self.df - coarse.df, z)) & (self.pearson > chi_squared(self.df, z))


def chi_squared(df: Any, z: float) -> Any:
    """Wilson and Hilferty's approximation of the quantile that matches the normal one, `z`. It needs no SciPy."""
    df = np.maximum(df, 1)
    variance = 2 / (9 * df)
    return df * (1 - variance + z * np.sqrt(variance)) ** 3


def best_cuts(tables: NDArray, bins: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Where to cut each column's ordered levels into `bins` runs that tell most about the class, and the G that is
    lost by that. A cut is the first level of a run. Dynamic programming finds the least entropy within the runs."""
    columns, levels, classes = tables.shape
    before = np.zeros((levels + 1, classes, columns))
    before[1:] = tables.cumsum(axis=1).transpose(1, 2, 0)
    # For the levels below each end, in 1 to `bins` runs: the least entropy, and where the last run starts.
    least = np.full((levels + 1, bins, columns), np.inf)
    starts = np.zeros(least.shape, np.intp)
    uncut = np.zeros(columns)
    for end in range(1, levels + 1):
        runs = before[end] - before[:end]
        entropy = _n_log_n(runs.sum(axis=1)) - _n_log_n(runs).sum(axis=1)
        # Rounded, so that a tie goes the same way on every computer.
        totals = np.round(least[:end, :-1] + entropy[:, None], 6)
        least[end, 0], least[end, 1:], starts[end, 1:] = entropy[0], totals.min(axis=0), totals.argmin(axis=0)
        uncut += entropy[-1]
    cuts = [np.full(columns, levels)]
    for run in reversed(range(1, bins)):
        cuts.append(starts[cuts[-1], run, np.arange(columns)])
    return np.transpose(cuts[:0:-1]), 2 * (least[-1, -1] - uncut)


def _n_log_n(counts: NDArray) -> NDArray[np.float64]:
    return counts * np.log(np.maximum(counts, 1))
