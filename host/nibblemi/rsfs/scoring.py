"""How well subsets of columns classify the held-out rows of one fold."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..evaluation.folds import Split
from ..evaluation.neighbours import classify
from ..evaluation.sampling import RowSampler
from .pool import dense


class Drawn(NamedTuple):
    train: NDArray[np.float32]
    labels: NDArray[np.int32]
    test: NDArray[np.float32]
    truth: NDArray[np.int32]


class Scorer:
    def __init__(
        self, labels: NDArray[np.int32], fold: Split, max_rows: int | None, estimator: Any, n_neighbors: int
    ) -> None:
        self.labels, self.estimator, self.n_neighbors = labels, estimator, n_neighbors
        share = max_rows / sum(map(len, fold)) if max_rows else 1
        self.train, self.test = (RowSampler(rows, labels, round(share * len(rows)), balanced=True) for rows in fold)

    def recalls(self, pool: Any, subsets: NDArray, rng: np.random.Generator) -> NDArray[np.float64]:
        """The unweighted average recall of each row of `subsets`, all on one draw of rows."""
        return self.recalls_on(self.draw(pool, rng), subsets, rng)

    def draw(self, pool: Any, rng: np.random.Generator) -> Drawn:
        train, test = self.train.draw(rng), self.test.draw(rng)
        return Drawn(dense(pool[train]), self.labels[train], dense(pool[test]), self.labels[test])

    def recalls_on(self, rows: Drawn, subsets: NDArray, rng: np.random.Generator) -> NDArray[np.float64]:
        train, labels, test, truth = rows
        if self.estimator is None:
            predictions = classify(train, labels, test, self.n_neighbors, balanced=True, subsets=subsets)
        else:
            predictions = self._by_estimator(train, labels, test, subsets, rng)
        return ((predictions == truth) / np.bincount(truth)[truth]).sum(axis=1) / len(self.test.classes)

    def _by_estimator(
        self, train: NDArray, labels: NDArray, test: NDArray, subsets: NDArray, rng: np.random.Generator
    ) -> NDArray:
        from sklearn.base import clone

        model = clone(self.estimator)
        unseeded = [name for name, value in model.get_params().items() if "random_state" in name and value is None]
        model.set_params(**dict.fromkeys(unseeded, int(rng.integers(2**31))))
        return np.array([clone(model).fit(train[:, subset], labels).predict(test[:, subset]) for subset in subsets])
