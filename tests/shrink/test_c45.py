import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import parametrize_with_checks

from j48 import side_by_side
from nibblemi import C45Classifier, DataError, OptionError
from support import need, public_set


def table(*counted):
    """(X, y) from (times, values..., label) tuples."""
    frame = pd.DataFrame([row[1:] for row in counted for _ in range(row[0])])
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "missing"), [("wall_robot", 0), ("splice", 0.2), ("landsat", 0.2)])
def test_close_to_j48(name, missing):
    need("weka")
    X, y = public_set(name)
    (accuracy, leaves), (peer_accuracy, peer_leaves) = side_by_side(X[::3], y[::3], missing, folds=1)
    assert accuracy == pytest.approx(peer_accuracy, abs=0.02)
    assert leaves == pytest.approx(peer_leaves, rel=0.15)


def test_gain_ratio_prefers_two_branches_to_many_of_equal_gain():
    rows = np.arange(40)
    model = C45Classifier().fit(np.column_stack([rows // 5, rows // 20]), rows // 20)
    assert (model.used_features_.tolist(), model.n_leaves_) == ([1], 2)


def test_a_missing_value_is_spread_over_the_branches():
    model = C45Classifier().fit(*table((30, "a", "x"), (10, "b", "y"), (4, None, "y")))
    # Three of the four rows with a gap join "a", and one joins "b".
    expected = [[30 / 33, 3 / 33], [0, 1], [30 / 44, 14 / 44], [30 / 44, 14 / 44]]
    assert model.predict_proba([["a"], ["b"], [None], ["never seen"]]) == pytest.approx(np.array(expected), abs=1e-4)


def test_a_gap_is_unknown_even_if_training_had_none():
    model = C45Classifier().fit(*table((10, 0.0, "low"), (30, 1.0, "high")))
    assert model.predict([[np.nan], [-np.inf], [np.inf]]).tolist() == ["high", "low", "high"]


def test_pruning_removes_a_test_that_corrects_one_row():
    X, y = table((6, "a", "x"), (9, "b", "x"), (1, "c", "y"))
    assert C45Classifier(confidence=None).fit(X, y).n_leaves_ == 3
    assert C45Classifier().fit(X, y).n_leaves_ == 1


def test_sparse_matrix_and_pickle():
    X, y = public_set("spambase")
    model = pickle.loads(pickle.dumps(C45Classifier().fit(sparse.csr_array(X.to_numpy()), y)))
    assert np.array_equal(model.predict(X.to_numpy()), C45Classifier().fit(X, y).predict(X))


def test_the_most_bins_and_classes():
    x = np.repeat(np.arange(254.0), 4)[:, None]
    model = C45Classifier(bins=254).fit(np.vstack([x, [[np.nan]]]), [*x[:, 0].astype(int), 254])
    assert np.array_equal(model.predict(x), x[:, 0])


def test_bad_input():
    X = np.arange(600).reshape(-1, 1)
    for y, message in [(X[:, 0] / 7, "continuous"), (X[:, 0] // 2, "limit is 255"), ([0, 1], "one label for each")]:
        with pytest.raises(DataError, match=message):
            C45Classifier().fit(X, y)
    with pytest.raises(DataError, match="Thin its columns"):
        C45Classifier().fit(sparse.csr_array((600, 10**6)), X[:, 0] % 2)
    for parameters in ({"confidence": 0.9}, {"min_rows": 0}, {"bins": 1}, {"binning": "best"}, {"max_leaves": 0}):
        with pytest.raises(OptionError, match=next(iter(parameters))):
            C45Classifier(**parameters).fit(X, X[:, 0] % 2)


@parametrize_with_checks([C45Classifier(), C45Classifier(binary=True, bins=64, max_leaves=20)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
