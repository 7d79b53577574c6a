"""How well subsets of columns classify the held-out rows of one fold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from .. import _learners
from ..evaluation.folds import Rows, Split
from .pool import dense


class Sample:
    """Draws at most `limit` of `rows`. The commonest classes give up rows first, since each class counts the same."""

    def __init__(self, rows: Rows, labels: NDArray[np.int32], limit: int) -> None:
        self.classes = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
        sizes = np.sort([len(members) for members in self.classes])
        in_smaller_classes = np.cumsum(sizes) - sizes
        self.per_class = max(1, int(((limit - in_smaller_classes) // np.arange(len(sizes), 0, -1)).max()))
        self.all = rows if len(rows) <= limit else None

    def draw(self, rng: np.random.Generator) -> Rows:
        """In random order, so that no class wins the ties between equally near rows."""
        if self.all is not None:
            return rng.permutation(self.all)
        drawn = [rng.choice(rows, min(len(rows), self.per_class), replace=False) for rows in self.classes]
        return rng.permutation(np.concatenate(drawn))


class Scorer:
    def __init__(
        self, labels: NDArray[np.int32], fold: Split, max_rows: int | None, estimator: Any, n_neighbors: int
    ) -> None:
        self.labels, self.estimator, self.n_neighbors = labels, estimator, n_neighbors
        share = max_rows / sum(map(len, fold)) if max_rows else 1
        self.train, self.test = (Sample(rows, labels, round(share * len(rows))) for rows in fold)

    def recalls(self, pool: Any, subsets: NDArray, rng: np.random.Generator) -> NDArray[np.float64]:
        """The unweighted average recall of each row of `subsets`, all on one draw of rows."""
        train, test = self.train.draw(rng), self.test.draw(rng)
        data = dense(pool[train]), self.labels[train], dense(pool[test]), np.ascontiguousarray(subsets, np.int32)
        predictions = self._by_neighbours(*data) if self.estimator is None else self._by_estimator(*data, rng)
        truth = self.labels[test]
        return ((predictions == truth) / np.bincount(truth)[truth]).sum(axis=1) / len(self.test.classes)

    def _by_neighbours(self, train: NDArray, labels: NDArray, test: NDArray, subsets: NDArray) -> NDArray:
        predictions = np.empty((len(subsets), len(test)), np.int32)
        sizes = train.shape[1], subsets.shape[1], int(labels.max()) + 1, min(self.n_neighbors, len(train))
        _learners.neighbours(train, labels, test, subsets, predictions, *sizes)
        return predictions

    def _by_estimator(
        self, train: NDArray, labels: NDArray, test: NDArray, subsets: NDArray, rng: np.random.Generator
    ) -> NDArray:
        model = clone(self.estimator)
        unseeded = [name for name, value in model.get_params().items() if "random_state" in name and value is None]
        model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        return np.array([clone(model).fit(train[:, subset], labels).predict(test[:, subset]) for subset in subsets])
