"""What the scikit-learn estimators share."""

from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data

from ..errors import DataError
from ..quantiser.columns import Table
from ..support.checks import require_count
from ..support.text import positional_names


def checked_table(estimator: Any, X: Any, *, fitting: bool) -> Table:
    """Records the columns when fitting, and insists on the same ones afterwards. Text and gaps are let through."""
    try:
        if hasattr(X, "columns") or isinstance(X, list | np.ma.MaskedArray):
            table = Table(X)
            validate_data(estimator, table.data, reset=fitting, skip_check_array=True)
        else:
            accepted = {"dtype": None, "accept_sparse": ["csr", "csc"], "ensure_all_finite": False}
            table = Table(validate_data(estimator, X, reset=fitting, **accepted))
    except ValueError as error:
        raise DataError(str(error)) from error
    return table.unless_empty()


class ColumnSelector(SelectorMixin):
    """scikit-learn's selector, for frames with a column of times too."""

    def transform(self, X: Any) -> Any:
        """The selected columns, in their original order."""
        try:
            return super().transform(X)
        except np.exceptions.DTypePromotionError:
            # scikit-learn wants one array of all the columns first, and NumPy has no type for times beside numbers.
            return X.iloc[:, self.get_support()].to_numpy()


def feature_names(estimator: Any) -> list[str]:
    """Of a fitted estimator's columns."""
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    return positional_names(estimator.n_features_in_)


def require_labels(estimator: Any, y: Any) -> None:
    if y is None:
        raise DataError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")


def seed_of(random_state: Any) -> int:
    """A number is its own seed; None or a RandomState gives a fresh one."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    return require_count("random_state", random_state, 0, 2**32 - 1)


def supervised_tags(tags: Tags, *, sparse: bool = True) -> Tags:
    """Of an estimator that needs labels, and takes the text and gaps that `checked_table` lets through."""
    tags.target_tags.required = tags.input_tags.allow_nan = tags.input_tags.string = True
    tags.input_tags.sparse = sparse
    if tags.transformer_tags:
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
    return tags
