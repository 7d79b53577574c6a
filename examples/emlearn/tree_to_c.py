"""scikit-learn's trees as C that takes the same branches."""

from copy import deepcopy

import emlearn
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier


def fit_tree(X: np.ndarray, y: np.ndarray) -> tuple[DecisionTreeClassifier, str]:
    """The tree, and a header that defines `model_predict`."""
    tree = DecisionTreeClassifier(max_depth=8, random_state=0).fit(X, y)
    # emlearn prints six decimals and tests `<`, where scikit-learn tests `<=`. Moving each threshold to just under a
    # float that prints exactly makes both send every value the same way.
    thresholds = tree.tree_.threshold
    thresholds[:] = np.nextafter(thresholds.round(6).astype(np.float32).astype(np.float64), -np.inf)
    # Its default is int16, which turns a split at 0.5 into `< 0`.
    return tree, emlearn.convert(tree, method="inline", dtype="float").save(name="model")


def int16_forest_to_c(forest: RandomForestClassifier, name: str, method: str = "inline") -> str:
    """For features that are int16, as `nibblemi train` writes them. The header defines NAME_predict."""
    forest = deepcopy(forest)
    for tree in forest.estimators_:
        # emlearn drops a threshold's fraction and tests `<`. For whole numbers, x <= t is x < floor(t) + 1.
        tree.tree_.threshold[:] = np.floor(tree.tree_.threshold) + 1
    return emlearn.convert(forest, method=method, dtype="int16_t").save(name=name)
