"""Judges a set of features by training a classifier on their raw values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import OptionError
from ..evaluation.folds import Split
from ..quantiser.columns import Table
from ..quantiser.quantiser import MAX_CATEGORIES
from .defaults import ESTIMATORS

MOST_TRAINING_ROWS = 5_000
MOST_TEST_ROWS = 2_000

Matrix = NDArray[np.float64]
Labels = NDArray[np.uint8]


def describe(estimator: Any) -> str:
    """Also refuses what is no estimator."""
    if isinstance(estimator, str) and estimator in ESTIMATORS:
        return ESTIMATORS[estimator]
    from sklearn.base import BaseEstimator, is_regressor

    if not isinstance(estimator, BaseEstimator) or not hasattr(estimator, "predict") or is_regressor(estimator):
        raise OptionError(f"estimator must be {', '.join(ESTIMATORS)} or a scikit-learn classifier, not {estimator!r}.")
    return " ".join(repr(estimator).split())


class Judge:
    """One fold's classifier. It remembers its answers, since many settings pick the same features."""

    def __init__(self, table: Table, labels: Labels, split: Split, estimator: Any, seed: int, capped: bool) -> None:
        # Shuffled, so that a tie between neighbours does not go to the class that was recorded first.
        train, test = map(np.random.default_rng(seed).permutation, split)
        if capped:
            train, test = train[:MOST_TRAINING_ROWS], test[:MOST_TEST_ROWS]
        self.known, self.truth = labels[train], labels[test]
        self._table = table.take_rows(np.concatenate([train, test]))
        self._estimator, self._seed = estimator, seed
        self._inputs: dict[int, Matrix] = {}
        self._answers: dict[tuple[int, ...], Labels] = {}

    def predict(self, features: Iterable[int]) -> Labels:
        """For the test rows. With no features, that is the commonest class."""
        key = tuple(sorted(features))
        if key not in self._answers:
            self._answers[key] = self._predict(key)
        return self._answers[key]

    def _predict(self, features: tuple[int, ...]) -> Labels:
        known = len(self.known)
        if not features or np.ptp(self.known) == 0:
            return np.full(len(self.truth), np.bincount(self.known).argmax(), np.uint8)
        if new := [feature for feature in features if feature not in self._inputs]:
            inputs = [_as_numbers(self._table.block(slice(at, at + 1))[:, 0], known) for at in new]
            if isinstance(self._estimator, str):
                inputs = np.split(
                    _standardised(np.concatenate(inputs), known), np.cumsum([*map(len, inputs[:-1])], dtype=int)
                )
            self._inputs |= zip(new, inputs, strict=True)
        values = np.concatenate([self._inputs[feature] for feature in features]).T
        if self._estimator == "knn":
            return _vote_of_three(values[:known], self.known, values[known:])
        return _model(self._estimator, self._seed).fit(values[:known], self.known).predict(values[known:])


def _as_numbers(column: NDArray[Any], known: int) -> Matrix:
    """A row for each input that a column becomes. Only the first `known` values, the training rows', decide how."""
    if column.dtype == object:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        common = np.argsort(-np.bincount(codes[:known]), kind="stable")[:MAX_CATEGORIES]
        return (codes == common[:, None]).astype(np.float64)
    values = column.astype(np.float64)
    if np.isfinite(values).all():
        return values[None]
    finite = values[:known][np.isfinite(values[:known])]
    if not len(finite):
        return np.zeros((1, len(values)))
    filled = np.nan_to_num(values, nan=np.median(finite), posinf=finite.max(), neginf=finite.min())
    missing = np.isnan(values)
    return np.array([filled, missing] if missing[:known].any() else [filled])


def _standardised(inputs: Matrix, known: int) -> Matrix:
    """In steps of 2**-14 standard deviations: distances are then exact, and the same on every machine."""
    low, high = inputs[:, :known].min(1, keepdims=True), inputs[:, :known].max(1, keepdims=True)
    with np.errstate(over="ignore"):
        unit = np.clip((inputs / 2 - low / 2) / np.where(high > low, high / 2 - low / 2, np.inf), -1e3, 1e3)
    seen = unit[:, :known]
    # By its own deviation, a rare category would outweigh all other inputs.
    two_valued = ((seen == 0) | (seen == 1)).all(1, keepdims=True)
    scaled = (unit - seen.mean(1, keepdims=True)) / np.where(two_valued, 0.5, seen.std(1, keepdims=True))
    return np.round(np.clip(scaled, -256, 256) * 2**14) / 2**14


def _vote_of_three(train: Matrix, labels: Labels, test: Matrix) -> Labels:
    """Unlike scikit-learn's, its ties do not depend on the number of threads; and it is several times quicker."""
    points = np.vstack([-2 * train.T, np.einsum("ij,ij->i", train, train)])
    queries = np.hstack([test, np.ones((len(test), 1))])
    votes = np.empty((3, len(test)), np.uint8)
    # Narrow blocks of distances stay in the cache; wide data needs tall ones to multiply quickly.
    step = max(16, len(points) // 2, 2**16 // len(train))
    for start in range(0, len(test), step):
        distances = queries[start : start + step] @ points
        for vote in votes:
            nearest = distances.argmin(1)
            vote[start : start + step] = labels[nearest]
            distances[np.arange(len(nearest)), nearest] = np.inf
    return np.where(votes[1] == votes[2], votes[1], votes[0])


def _model(estimator: Any, seed: int) -> Any:
    from sklearn.base import clone
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.tree import DecisionTreeClassifier

    if not isinstance(estimator, str):
        return clone(estimator)
    return {
        "tree": DecisionTreeClassifier(min_samples_leaf=2, random_state=seed),
        "forest": RandomForestClassifier(30, random_state=seed, n_jobs=1),
        "logistic": LogisticRegression(max_iter=500),
    }[estimator]
