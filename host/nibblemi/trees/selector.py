"""Value selection as an imbalanced-learn sampler."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._learners import UNKNOWN
from ..errors import DataError, OptionError
from ..evaluation.fitting import checked_table, seed_of, supervised_tags
from ..evaluation.folds import splits
from ..options import DEFAULT_FOLDS
from ..quantiser.columns import Table
from ..support.checks import require_choice
from ..support.progress import task
from .bins import Bins
from .classifier import class_labels
from .defaults import BINNING, BINS, METRICS, MIN_AR, VALUE_METHODS
from .recipes import Settings, draw_selection
from .trials import cross_validations, thinned, workers_for


class ValueSelector(BaseEstimator):
    """Removes, from training rows, values that say little about the class, so that a C4.5 tree grows smaller.

    Parameters
    ----------
    method : "p+vs" draws for each cell and then drops rows; "pvs" draws once for each distinct value.
    metric : "entropy" or "gain".
    eps : a value goes with probability min(1, weakness / eps). "auto" cross-validates a C45Classifier within the
        training rows, and takes the smallest tree that keeps `min_ar` of the accuracy, or removes nothing if none does.
    bins, binning : how numeric columns are cut into values. Give the classifier the same.
    cv, shuffle : the folds for "auto": a number, a splitter or (train, test) pairs. Leave `shuffle` off for recordings.
    n_jobs, random_state : as in scikit-learn.

    Attributes
    ----------
    eps_ : the eps used; infinity if nothing is removed.
    weakness_ : features by bins: the entropy of the class given the value, or 1 less its normalised gain.
    sample_indices_ : the rows that stay.
    support_ : a mask of the columns with any value left.

    Examples
    --------
    >>> X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> ValueSelector(method="pvs", eps=1).fit_resample(X, [0, 0, 1, 1])[0][0].tolist()
    [0.0, nan]
    """

    def __init__(
        self,
        *,
        method: str = VALUE_METHODS[0],
        metric: str = METRICS[0],
        eps: float | str = "auto",
        min_ar: float = MIN_AR,
        bins: int = BINS,
        binning: str = BINNING,
        cv: Any = DEFAULT_FOLDS,
        shuffle: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.metric = metric
        self.eps = eps
        self.min_ar = min_ar
        self.bins = bins
        self.binning = binning
        self.cv = cv
        self.shuffle = shuffle
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> "ValueSelector":
        """Sets the attributes alone."""
        self._select(X, y, groups)
        return self

    def fit_resample(self, X: Any, y: Any, groups: Any = None) -> tuple[Any, Any]:
        """The rows that stay, with NaN for each value removed, and their labels.

        Values keep their units and emptied columns their places, since the model will predict from untouched rows."""
        table, removed = self._select(X, y, groups)
        rows = self.sample_indices_
        if not len(rows):
            raise DataError(f"eps={self.eps_:g} removes every row. Raise it, or leave it at 'auto'.")
        kept = table.take_rows(rows)
        labels = y.iloc[rows] if hasattr(y, "iloc") else np.asarray(y)[rows]
        if not kept.frame:
            values = kept.data if kept.data.dtype.kind in "biuf" else kept.data.astype(object)
            return np.where(removed, np.nan, values), labels
        frame = kept.data if kept.pandas else kept.data.to_pandas()
        return frame.mask(removed), labels

    def _settings(self) -> Settings:
        require_choice("method", self.method, VALUE_METHODS)
        seed = seed_of(self.random_state)
        return Settings((self.method,), self.metric, self.eps, self.min_ar, self.bins, self.binning, seed, self.n_jobs)

    def _select(self, X: Any, y: Any, groups: Any) -> tuple[Table, NDArray[np.bool_]]:
        settings = self._settings()
        if not settings.automatic and (self.shuffle or self.cv != DEFAULT_FOLDS or groups is not None):
            raise OptionError("cv, shuffle and groups make the folds that choose eps, so they need eps='auto'.")
        table = checked_table(self, X, fitting=True)
        if table.sparse:
            raise DataError("ValueSelector cannot leave gaps in a sparse matrix: pass it dense, or use shrink().")
        classes, labels = class_labels(self, y, table.rows)
        if len(classes) == 1:
            raise DataError("The target has only one class, so there is nothing to predict.")
        self.eps_ = np.inf if settings.automatic else float(settings.eps)
        largest = int(np.bincount(labels).max())
        if settings.automatic and largest > 1:
            cv = min(int(self.cv), largest) if isinstance(self.cv, Integral) else self.cv
            folds = thinned(splits(classes[labels], cv, groups, self.shuffle, settings.seed), labels, settings)
            with task("Choosing eps"), workers_for(table, settings) as workers:
                [trials] = cross_validations(table, labels, len(classes), [folds], settings, workers)
                self.eps_ = trials.best().eps
        bins = Bins.fit(table, labels, settings.bins, settings.binning)
        selection = draw_selection(bins.codes(table), bins, labels, settings)
        self.sample_indices_, codes = selection.at(self.eps_)
        self.weakness_, self.support_ = selection.weakness, (codes != UNKNOWN).any(axis=0)
        return table, codes == UNKNOWN

    def __sklearn_tags__(self) -> Tags:
        tags = supervised_tags(super().__sklearn_tags__(), sparse=False)
        tags.estimator_type = "sampler"
        return tags
