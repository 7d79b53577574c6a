"""Features that only tell recordings apart, in rows that are recordings joined end to end but have no group names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..evaluation.folds import Rows
from .pool import dense

# Shuffled labels hardly ever stay the same for so many rows in every class.
SHORTEST_RECORDING = 20
SIGNIFICANCE = 0.05


def drifting(pool: Any, labels: NDArray[np.int32]) -> NDArray[np.bool_]:
    """A mask of the columns whose level moves between recordings, and no more between classes than within one.

    Such a column has one lucky or unlucky value for each recording, where a dummy has one for each row. So it is tested
    with a recording as the unit: by an analysis of variance of the recordings' means."""
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    lengths, run_labels = np.diff(starts, append=len(labels)), labels[starts]
    runs, classes = len(starts), int(labels.max()) + 1
    if runs == classes or np.median(lengths) < SHORTEST_RECORDING:
        return np.zeros(pool.shape[1], bool)
    from scipy.special import fdtri

    run_of_row = np.repeat(np.arange(runs), lengths)
    run_means = _means(pool, run_of_row)
    within_runs = np.average(_means(pool * pool, run_of_row) - run_means**2, axis=0, weights=lengths)
    class_means = _means(run_means, run_labels)[run_labels]
    between_runs = np.square(run_means - class_means).sum(axis=0) / (runs - classes)
    between_classes = np.square(class_means - run_means.mean(axis=0)).sum(axis=0) / (classes - 1)
    needed_ratio = fdtri(classes - 1, runs - classes, 1 - SIGNIFICANCE)
    return (between_runs > within_runs) & (between_classes < needed_ratio * between_runs)


def _means(values: Any, groups: Rows | NDArray[np.int32]) -> NDArray[np.float32]:
    """Groups by columns."""
    from scipy import sparse

    shares = (1 / np.bincount(groups)[groups]).astype(np.float32)
    return dense(sparse.csr_array((shares, (groups, np.arange(len(groups))))) @ values)
