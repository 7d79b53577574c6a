"""C4.5 as a scikit-learn classifier."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ..errors import DataError, OptionError
from ..evaluation.fitting import checked_table, feature_names, require_labels, supervised_tags
from ..options import MAX_LEVELS, Options
from ..support.checks import require_count, require_positive
from .bins import Bins, Codes
from .defaults import BINNING, BINS, CONFIDENCE, MIN_ROWS
from .growing import grow
from .header import header
from .model import Model

if TYPE_CHECKING:
    from ..data import Windowing


class C45Classifier(ClassifierMixin, BaseEstimator):
    """A C4.5 decision tree on binned columns. A missing value is spread over all the branches of its test.

    Parameters
    ----------
    bins, binning : how numeric columns are cut. A column with no more than `bins` distinct values is left as it is.
    binary : whether a test has two branches: a threshold at one of the bins' edges, or one category against the rest.
        Give it many bins. Otherwise a test has a branch for each bin.
    min_rows : the rows that at least two branches of a test must each receive.
    confidence : of error-based pruning, up to 0.5. Smaller prunes harder, and None not at all.
    max_leaves : the tree is then pruned to at most this many leaves, by cost-complexity pruning.

    Attributes
    ----------
    classes_, n_leaves_ : empty branches count as leaves.
    columns_ : those that it could choose from: all, unless `shrink` was given `only` or `drop`.
    used_features_ : the columns that the tree tests, in their original order.

    Examples
    --------
    >>> X = np.arange(40.0).reshape(-1, 1)
    >>> C45Classifier(bins=2).fit(X, ["low"] * 20 + ["high"] * 20).predict([[3], [33]]).tolist()
    ['low', 'high']
    """

    # For pickles that lack them.
    binary = False
    max_leaves: int | None = None

    def __init__(
        self,
        *,
        bins: int = BINS,
        binning: str = BINNING,
        binary: bool = False,
        min_rows: float = MIN_ROWS,
        confidence: float | None = CONFIDENCE,
        max_leaves: int | None = None,
    ) -> None:
        self.bins = bins
        self.binning = binning
        self.binary = binary
        self.min_rows = min_rows
        self.confidence = confidence
        self.max_leaves = max_leaves

    def fit(self, X: Any, y: Any) -> "C45Classifier":
        """`X` may hold text and missing values."""
        options = Options(bins=self.bins, binning=self.binning)
        require_positive("min_rows", self.min_rows)
        if self.confidence is not None:
            require_positive("confidence", self.confidence, 0.5)
        if self.max_leaves is not None:
            require_count("max_leaves", self.max_leaves)
        if self.binary not in (True, False):
            raise OptionError(f"binary must be True or False, not {self.binary!r}.")
        table = checked_table(self, X, fitting=True)
        classes, labels = class_labels(self, y, table.rows)
        bins = Bins.fit(table, labels, options.bins, options.binning)
        grown = grow(
            bins.codes(table),
            bins,
            labels,
            len(classes),
            binary=self.binary,
            min_rows=self.min_rows,
            confidence=self.confidence,
        )
        return self._adopt(Model.of(grown.tree(self.max_leaves), bins, table, range(table.width), classes))

    def _adopt(self, model: Model) -> "C45Classifier":
        self.columns_, self.classes_, self.bins_, self.tree_ = model.columns, model.classes, model.bins, model.tree
        self.n_leaves_, self.used_features_ = model.tree.leaves, model.columns[model.tree.tested]
        self._sample_faults = model.sample_faults
        return self

    def predict(self, X: Any) -> NDArray:
        """The class of each row."""
        codes = self._codes(X)
        return self.classes_[self.tree_.predict(codes)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Rows by `classes_`: the shares of the classes among the training rows of each row's leaves."""
        codes = self._codes(X)
        totals = self.tree_.totals(codes)
        return totals / totals.sum(axis=1, keepdims=True)

    def to_c(self, prefix: str = "model", samples: str = "float32", window: "Windowing | None" = None) -> str:
        """A C99 header that predicts as `predict` does, in integers, from "float32" or "int16" samples.

        With `window`, which is `Dataset.window`, it also computes the tree's features from a buffer of samples."""
        check_is_fitted(self)
        model = Model(self.tree_, self.bins_, self.columns_, feature_names(self), self.classes_, self._sample_faults)
        return header(model, prefix, samples, window)

    def _codes(self, X: Any) -> Codes:
        check_is_fitted(self)
        return self.bins_.codes(checked_table(self, X, fitting=False).take(self.columns_.tolist()))

    def __sklearn_tags__(self) -> Tags:
        return supervised_tags(super().__sklearn_tags__())


def classifier_of(model: Model, named: bool, keywords: dict[str, Any]) -> C45Classifier:
    """As if it had been fitted with these keywords; on a data frame, if the columns are `named`."""
    classifier = C45Classifier(**keywords)._adopt(model)
    classifier.n_features_in_ = len(model.names)
    if named:
        classifier.feature_names_in_ = np.array(model.names, object)
    return classifier


def class_labels(estimator: Any, y: Any, rows: int) -> tuple[NDArray, Codes]:
    """The classes as the caller spells them, sorted, and each row's position among them."""
    require_labels(estimator, y)
    try:
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
    except (ValueError, TypeError) as error:
        raise DataError(f"y must hold a class for every row. {error}") from error
    if len(y) != rows:
        raise DataError(f"y must hold one label for each of the {rows:,} rows of X, but it has {len(y):,}.")
    if len(classes) > MAX_LEVELS:
        raise DataError(f"The target has {len(classes):,} classes, and the limit is {MAX_LEVELS}.")
    return classes, labels.astype(np.uint8)
