"""Scores a set of features by training a model on their raw values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import OptionError
from ..evaluation.folds import Split
from ..evaluation.neighbours import classify, regress
from ..evaluation.sampling import RowSampler
from ..evaluation.scaling import Matrix, Scaler
from ..quantiser.values import MAX_CATEGORIES
from ..support.workers import ALONE
from .defaults import ESTIMATORS, NEIGHBOURS, NEIGHBOURS_TO_AVERAGE
from .problem import Problem

MOST_TRAINING_ROWS = 5_000
MOST_TEST_ROWS = 2_000


def regresses(estimator: Any, measured: bool) -> bool:
    """Whether it predicts a measured target's values, and not classes. Also refuses what cannot predict the target."""
    if isinstance(estimator, str) and estimator in ESTIMATORS:
        return measured
    from sklearn.base import BaseEstimator, is_regressor

    usable = isinstance(estimator, BaseEstimator) and hasattr(estimator, "predict")
    if not usable or (is_regressor(estimator) and not measured):
        kind = "regressor" if measured else "classifier"
        raise OptionError(f"estimator must be {', '.join(ESTIMATORS)} or a scikit-learn {kind}, not {estimator!r}.")
    return bool(is_regressor(estimator))


class FoldClassifier:
    """One fold's classifier, or its regressor for a measured target.

    A score is points won over points `possible`. A row has 1 point, won if its class is right. For R² it has its
    squared distance from the mean, and wins that less its squared error."""

    def __init__(self, problem: Problem, split: Split, estimator: Any, balanced: bool, capped: bool) -> None:
        labels, self._seed = problem.coded.labels, problem.options.seed
        self._estimator, self._balanced = estimator, balanced
        random = np.random.default_rng(self._seed)
        limits = (MOST_TRAINING_ROWS, MOST_TEST_ROWS) if capped else (len(labels), len(labels))
        train, test = (
            RowSampler(rows, labels, limit, balanced=balanced).draw(random)
            for rows, limit in zip(split, limits, strict=True)
        )
        self._regression = regresses(estimator, problem.values is not None)
        target: NDArray = problem.values if self._regression and problem.values is not None else labels
        self._known, self._truth = target[train], target[test]
        self._test_labels, self._classes = labels[test], len(problem.coded.classes)
        self._table = problem.table.take_rows(np.concatenate([train, test]))
        self._inputs: dict[int, NDArray] = {}
        self._points: dict[tuple[int, ...], NDArray[np.float64]] = {}
        self.possible = self._by_class(self._truth**2 if self._regression else np.ones(len(test)))

    def points(self, features: Iterable[int]) -> NDArray[np.float64]:
        """Won on the test rows, by class. They are remembered, since many settings pick the same features."""
        key = tuple(sorted(features))
        if key not in self._points:
            truth, guess = self._truth, self._predict(key)
            self._points[key] = self._by_class(truth**2 - (truth - guess) ** 2 if self._regression else truth == guess)
        return self._points[key]

    def _by_class(self, points: NDArray) -> NDArray[np.float64]:
        return np.bincount(self._test_labels, points, self._classes).astype(np.float64)

    def _predict(self, features: tuple[int, ...]) -> Any:
        known = self._known
        if not features or np.ptp(known) == 0:
            return known.mean() if self._regression else np.bincount(known).argmax()
        train, test = np.split(self._inputs_of(features), [len(known)])
        if self._estimator != "knn":
            return self._model().fit(train, known).predict(test)
        if self._regression:
            return regress(train, known, test, min(NEIGHBOURS_TO_AVERAGE, max(NEIGHBOURS, len(known) // 10)))
        return classify(train, known, test, NEIGHBOURS, balanced=self._balanced)[0]

    def _inputs_of(self, features: tuple[int, ...]) -> NDArray:
        """Training rows, then test rows. The user's own estimator gets them in their own units."""
        known = len(self._known)
        if new := [feature for feature in features if feature not in self._inputs]:
            # A data frame is far slower to read one column at a time.
            table = self._table.take(new)
            inputs = [_as_numbers(column, known) for part in table.parts(ALONE) for column in table.block(part).T]
            numbers = np.concatenate(inputs).T
            scaler = Scaler.fit(numbers[:known])
            ready = scaler.transform(numbers) if isinstance(self._estimator, str) else scaler.fill(numbers)
            self._inputs |= zip(new, np.split(ready.T, np.cumsum([*map(len, inputs)])[:-1]), strict=True)
        return np.concatenate([self._inputs[feature] for feature in features]).T

    def _model(self) -> Any:
        from sklearn import base, ensemble, linear_model, tree

        if not isinstance(self._estimator, str):
            return base.clone(self._estimator)
        seed, weight = self._seed, "balanced" if self._balanced else None
        if self._regression:
            return {
                "tree": tree.DecisionTreeRegressor(min_samples_leaf=NEIGHBOURS_TO_AVERAGE, random_state=seed),
                "forest": ensemble.RandomForestRegressor(30, min_samples_leaf=5, random_state=seed, n_jobs=1),
                "logistic": linear_model.Ridge(),
            }[self._estimator]
        return {
            "tree": tree.DecisionTreeClassifier(min_samples_leaf=2, class_weight=weight, random_state=seed),
            "forest": ensemble.RandomForestClassifier(30, class_weight=weight, random_state=seed, n_jobs=1),
            "logistic": linear_model.LogisticRegression(class_weight=weight, max_iter=500),
        }[self._estimator]


def _as_numbers(column: NDArray[Any], known: int) -> Matrix:
    """A row for each input that a column becomes. Only the first `known` values, the training rows', decide how."""
    if column.dtype == object:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        common = np.argsort(-np.bincount(codes[:known]), kind="stable")[:MAX_CATEGORIES]
        return (codes == common[:, None]).astype(np.float64)
    values = column.astype(np.float64)
    missing = np.isnan(values)
    return np.array([values, missing] if missing[:known].any() else [values])
