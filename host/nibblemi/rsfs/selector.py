"""RSFS as a scikit-learn selector."""

from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..errors import DataError, OptionError, notice
from ..evaluation.fitting import (
    ColumnSelector,
    checked_table,
    chosen_columns,
    feature_names,
    require_labels,
    seed_of,
    supervised_tags,
)
from ..evaluation.folds import splits
from ..options import DEFAULT_FOLDS, Columns, Options
from ..quantiser.target import encode_target
from ..support.checks import require_choice, require_count, require_positive
from ..support.text import listed
from . import defaults, search
from .drift import drifting
from .pool import standardise
from .scoring import Scorer
from .shortlist import MORE_ROWS, shortlist

MAX_FEATURES = 100_000


class RSFS(ColumnSelector, BaseEstimator):
    """Keeps the features that make random subsets classify better than dummy features do.

    Parameters
    ----------
    estimator : a classifier, or None for the built-in class-weighted kNN.
    method : "calibrated" keeps about 1 in `n_dummies` features of noise; "paper" keeps far more.
    n_neighbors : of the built-in kNN.
    cv : a number of folds, a splitter, or (train, test) pairs. "paper" searches on the first fold alone.
    shuffle : whether rows may be shuffled into folds. Leave it off for recordings.
    max_rows : the most rows in one iteration, drawn afresh from all of them; None for no limit.
    n_dummies : the number of dummy features.
    draws : "calibrated" only: how often each column is drawn in a round.
    cutoff, tol, max_iter : "paper" only: the probability to exceed, the stopping tolerance, and the cap on iterations.
    only, drop : columns to search alone, or to leave out, as for `rank`.
    n_jobs, random_state : as in scikit-learn. The result does not depend on `n_jobs`.

    Attributes
    ----------
    shortlist_ : the columns to use, best first: the shortest run of the best kept features whose cross-validated
        score is within 0.005 of the best. `get_support` and `transform` give all that are kept.
    scores_ : that score, the mean recall of the classes, for each number of the best features that was tried.
    relevance_, threshold_ : a feature is kept if its relevance exceeds the threshold. Relevance is the lead over the
        best dummy in average recall, or for "paper" a z-score.
    agreement_ : the share of folds in which each feature beat the dummies; None for "paper".
    columns_ : those that `only` and `drop` leave. The attributes above cover all columns; the others are never kept.
    history_ : (iterations, kept, pool) as the search went.
    n_iter_, n_folds_ : subsets scored, and folds used.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 8))
    >>> RSFS(draws=100).fit(X, X[:, 2] * X[:, 5] > 0).get_support(indices=True)
    array([2, 5])
    """

    # For pickles that lack them.
    shortlist_: NDArray[np.intp] | None = None
    scores_: dict[int, float] | None = None

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str = defaults.METHODS[0],
        n_neighbors: int = defaults.NEIGHBOURS,
        cv: Any = DEFAULT_FOLDS,
        shuffle: bool = False,
        max_rows: int | None = defaults.MAX_ROWS,
        n_dummies: int = defaults.DUMMIES,
        draws: int = defaults.DRAWS,
        cutoff: float = defaults.CUTOFF,
        tol: float = defaults.TOL,
        max_iter: int = defaults.MAX_ITER,
        only: Columns = None,
        drop: Columns = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.n_neighbors = n_neighbors
        self.cv = cv
        self.shuffle = shuffle
        self.max_rows = max_rows
        self.n_dummies = n_dummies
        self.draws = draws
        self.cutoff = cutoff
        self.tol = tol
        self.max_iter = max_iter
        self.only = only
        self.drop = drop
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> "RSFS":
        """With `groups`, a name for each row's recording, whole groups are held out."""
        self._check_parameters()
        require_labels(self, y)
        whole = checked_table(self, X, fitting=True)
        columns = chosen_columns(whole, self.only, self.drop)
        table = whole.take(columns)
        if table.width > MAX_FEATURES:
            raise DataError(f"RSFS takes up to {MAX_FEATURES:,} features, not {table.width:,}: thin them with rank().")
        labels = encode_target(y, table.rows, Options.bins)[0].astype(np.int32)
        seed = seed_of(self.random_state)
        paper = self.method == "paper"
        folds = splits(labels, self.cv, groups, self.shuffle, seed)[: self.draws]
        pool, varying = standardise(table)
        if not len(varying):
            raise DataError("Every feature is constant, so none can tell anything.")

        scorers = [Scorer(labels, fold, self.max_rows, self.estimator, self.n_neighbors) for fold in folds]
        rng = np.random.default_rng(seed)
        # The built-in kNN releases the interpreter lock; another classifier may not.
        with Parallel(self.n_jobs, prefer="threads" if self.estimator is None else None, return_as="generator") as jobs:
            if paper:
                found = search.paper(pool, scorers[0], rng, jobs, self.n_dummies, self.cutoff, self.tol, self.max_iter)
            else:
                found = search.calibrated(pool, scorers, rng, jobs, self.n_dummies, self.draws, groups is not None)
                if groups is None and not self.shuffle:
                    found = _without_drift(found, drifting(pool, labels), np.array(table.names())[varying])
            kept = np.argsort(-found.relevance, kind="stable")[: np.count_nonzero(found.relevance > found.threshold)]
            more_rows = self.max_rows and MORE_ROWS * self.max_rows
            scorers = [Scorer(labels, fold, more_rows, self.estimator, self.n_neighbors) for fold in folds]
            length, self.scores_ = shortlist(pool, kept, scorers, rng, jobs)

        def per_column(values: NDArray, if_constant: float) -> NDArray[np.float64]:
            result = np.full(whole.width, if_constant)
            result[self.columns_[varying]] = values
            return result

        self.columns_ = np.array(columns)
        self.shortlist_ = self.columns_[varying[kept[:length]]]
        self.relevance_ = per_column(found.relevance, min(found.relevance.min(), found.threshold))
        self.agreement_ = None if found.agreement is None else per_column(found.agreement, 0.0)
        self.threshold_, self.history_ = found.threshold, found.history
        self.n_iter_, self.n_folds_ = found.history[-1].iterations, 1 if paper else len(folds)
        return self

    def plot(self) -> Any:
        """A matplotlib Figure of the convergence and of the leading features."""
        from .plots import convergence

        check_is_fitted(self)
        leaders, names = self._leaders(), feature_names(self)
        unit = "z-score against the dummies" if self.method == "paper" else "lead over the best dummy"
        return convergence(self.history_, [names[j] for j in leaders], self.relevance_[leaders], self.threshold_, unit)

    def _leaders(self) -> NDArray[np.intp]:
        """The columns searched, the most relevant first."""
        return self.columns_[np.argsort(-self.relevance_[self.columns_], kind="stable")]

    def _check_parameters(self) -> None:
        require_choice("method", self.method, defaults.METHODS)
        require_count("n_neighbors", self.n_neighbors, 1, 1000)
        require_count("n_dummies", self.n_dummies, search.FEWEST_DUMMIES, MAX_FEATURES)
        require_count("draws", self.draws, 1)
        require_count("max_iter", self.max_iter, 1)
        if self.max_rows is not None:
            require_count("max_rows", self.max_rows, 20)
        require_positive("cutoff", self.cutoff, 0.999999)
        require_positive("tol", self.tol)
        Options(n_jobs=self.n_jobs)
        if self.estimator is not None and not hasattr(self.estimator, "predict"):
            raise OptionError(f"estimator must be a scikit-learn classifier or None, not {self.estimator!r}.")
        if self.estimator is not None and self.n_neighbors != defaults.NEIGHBOURS:
            raise OptionError("n_neighbors applies to the built-in kNN, so it has no effect with an estimator.")
        unused = ("draws",) if self.method == "paper" else ("cutoff", "tol", "max_iter")
        for name in unused:
            if getattr(self, name) != getattr(RSFS(), name):
                raise OptionError(f"{name} has no effect on the method {self.method!r}: leave it out.")

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.relevance_ > self.threshold_

    def __sklearn_tags__(self) -> Tags:
        return supervised_tags(super().__sklearn_tags__())


def _without_drift(found: search.Outcome, drifts: NDArray[np.bool_], names: NDArray) -> search.Outcome:
    refused = drifts & (found.relevance > found.threshold)
    if refused.any():
        notice(
            "The labels come in long runs, like recordings. These features change between the runs of one class about "
            f"as much as between classes, so they are not kept: {listed(names[refused])}."
        )
    return replace(found, relevance=np.where(refused, found.threshold, found.relevance))
