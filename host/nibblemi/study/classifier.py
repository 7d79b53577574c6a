"""Judges a set of features by training a classifier on their raw values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import OptionError
from ..evaluation.folds import Split
from ..evaluation.neighbours import classify
from ..evaluation.sampling import RowSampler
from ..evaluation.scaling import Matrix, Scaler
from ..quantiser.columns import Table
from ..quantiser.quantiser import MAX_CATEGORIES
from .defaults import ESTIMATORS

MOST_TRAINING_ROWS = 5_000
MOST_TEST_ROWS = 2_000

Labels = NDArray[np.uint8]


def describe(estimator: Any) -> str:
    """Also refuses what is no estimator."""
    if isinstance(estimator, str) and estimator in ESTIMATORS:
        return ESTIMATORS[estimator]
    from sklearn.base import BaseEstimator, is_regressor

    if not isinstance(estimator, BaseEstimator) or not hasattr(estimator, "predict") or is_regressor(estimator):
        raise OptionError(f"estimator must be {', '.join(ESTIMATORS)} or a scikit-learn classifier, not {estimator!r}.")
    return " ".join(repr(estimator).split())


class FoldClassifier:
    """One fold's classifier. It remembers its answers, since many settings pick the same features."""

    def __init__(self, table: Table, labels: Labels, split: Split, estimator: Any, seed: int, capped: bool) -> None:
        random = np.random.default_rng(seed)
        limits = (MOST_TRAINING_ROWS, MOST_TEST_ROWS) if capped else (table.rows, table.rows)
        train, test = (RowSampler(rows, labels, limit).draw(random) for rows, limit in zip(split, limits, strict=True))
        self.known, self.truth = labels[train], labels[test]
        self._table = table.take_rows(np.concatenate([train, test]))
        self._estimator, self._seed = estimator, seed
        self._inputs: dict[int, NDArray] = {}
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
            numbers = np.concatenate(inputs).T
            scaler = Scaler.fit(numbers[:known])
            ready = scaler.transform(numbers) if isinstance(self._estimator, str) else scaler.fill(numbers)
            self._inputs |= zip(new, np.split(ready.T, np.cumsum([*map(len, inputs)])[:-1]), strict=True)
        values = np.concatenate([self._inputs[feature] for feature in features]).T
        if self._estimator == "knn":
            return classify(values[:known], self.known, values[known:], 3)[0].astype(np.uint8)
        return _model(self._estimator, self._seed).fit(values[:known], self.known).predict(values[known:])


def _as_numbers(column: NDArray[Any], known: int) -> Matrix:
    """A row for each input that a column becomes. Only the first `known` values, the training rows', decide how."""
    if column.dtype == object:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        common = np.argsort(-np.bincount(codes[:known]), kind="stable")[:MAX_CATEGORIES]
        return (codes == common[:, None]).astype(np.float64)
    values = column.astype(np.float64)
    missing = np.isnan(values)
    return np.array([values, missing] if missing[:known].any() else [values])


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
