"""Nearest-neighbour prediction, in host/native/learners. Its answers are the same on every CPU.

Rows are standardised by `Scaler`. Of equally near training rows the earlier is nearer, so pass them shuffled."""

import numpy as np
from numpy.typing import NDArray

from .. import _learners


def classify(
    train: NDArray, labels: NDArray, test: NDArray, k: int, *, balanced: bool = False, subsets: NDArray | None = None
) -> NDArray[np.int32]:
    """The class that the `k` nearest rows vote for: a row of predictions for each subset of columns.

    By default there is one subset, of all columns. If `balanced`, a vote weighs one over its class's training rows. A
    tied vote goes to the nearest row.

    >>> classify(np.array([[0.0], [1.0]]), np.array([0, 1]), np.array([[0.9], [0.2]]), k=1).tolist()
    [[1, 0]]
    """
    nearest = _nearest_rows(train, test, k, subsets)
    class_rows = np.bincount(labels).astype(np.int64)
    predictions = np.empty(nearest.shape[:2], np.int32)
    divisors = class_rows if balanced else np.ones_like(class_rows)
    _learners.vote(nearest, np.ascontiguousarray(labels, np.int32), divisors, predictions)
    return predictions


def regress(train: NDArray, values: NDArray, test: NDArray, k: int) -> NDArray[np.float64]:
    """The mean of the `values` of the `k` nearest rows."""
    return values[_nearest_rows(train, test, k, None)[0]].mean(axis=1)


def _nearest_rows(train: NDArray, test: NDArray, k: int, subsets: NDArray | None) -> NDArray[np.int32]:
    """Subsets by test rows by k, the nearest first."""
    columns, k = train.shape[1], min(k, len(train))
    subsets = np.ascontiguousarray([np.arange(columns)] if subsets is None else subsets, np.int32)
    train, test = np.ascontiguousarray(train, np.float32), np.ascontiguousarray(test, np.float32)
    nearest = np.empty((len(subsets), len(test), k), np.int32)
    _learners.nearest_rows(train, test, subsets, nearest, columns, subsets.shape[1], k)
    return nearest
