"""RSFS as a scikit-learn selector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..evaluation.fitting import ColumnSelector, checked_table, feature_names, require_labels, seed_of, supervised_tags
from ..options import DEFAULT_FOLDS, Columns
from . import defaults
from .selection import Settings, select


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
        parameters = self.get_params(deep=False)
        settings = Settings(seed=seed_of(parameters.pop("random_state")), **parameters)
        require_labels(self, y)
        found = select(checked_table(self, X, fitting=True), y, groups, settings)
        self.columns_, self.shortlist_, self.scores_ = found.columns, found.shortlist, found.scores
        self.relevance_, self.threshold_, self.agreement_ = found.relevance, found.threshold, found.agreement
        self.history_, self.n_iter_, self.n_folds_ = found.history, found.n_iter, found.n_folds
        return self

    def plot(self) -> Any:
        """A matplotlib Figure of the convergence and of the leading features."""
        from .plots import convergence

        check_is_fitted(self)
        names = feature_names(self)
        return convergence(self.history_, names, self.relevance_, self.columns_, self.threshold_, self.method)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.relevance_ > self.threshold_

    def __sklearn_tags__(self) -> Tags:
        return supervised_tags(super().__sklearn_tags__())
